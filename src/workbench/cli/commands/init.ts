import { isAbsolute, join, relative } from "node:path";
import * as v from "valibot";
import { filePlan, fileSteps } from "../../../effects/files/index.ts";
import { commandLine } from "../../../foundations/reference/shell-words.ts";
import { mutation } from "../../../index.ts";
import { nameFor, projectFiles } from "../new-project.ts";

/** The step that writes a large file has its real path. */
const asGiven = (path: string, dir: string): string =>
  isAbsolute(path) && !isAbsolute(dir) ? relative(".", path) : path;

export default mutation({
  ...fileSteps,
  summary: "Create a project with two commands, tests, a lock file and CI",
  input: v.object({
    dir: v.pipe(v.string(), v.minLength(1), v.description("The project's folder, which also names the tool")),
  }),
  positional: ["dir"],
  flags: { dir: { path: true } },
  paths: ["dir"],
  output: v.object({ dir: v.string(), name: v.string(), files: v.array(v.string()) }),
  examples: [{ args: ["notes"], summary: "Create a tool called notes in ./notes" }],
  plan({ dir }, ctx) {
    const name = nameFor(dir);
    const files = filePlan(ctx);
    const steps = projectFiles(name).map(([path, content]) => files.write(join(dir, path), content));
    return { steps, facts: { dir, name } };
  },
  result: ({ facts, done }) => ({
    ...facts,
    files: done.flatMap(({ step }) => (step.kind === "write" ? asGiven(step.path, facts.dir) : [])),
  }),
  text({ dryRun, dir, name, files }, view) {
    const tree = view.tree(files);
    if (dryRun) return `${view.t("Would create {name}:", { name })}\n${tree}`;
    const cd = relative(".", dir) ? `${commandLine(["cd", dir])}\n` : "";
    const next = view.indent(`${cd}npm install\nnpm test`);
    return `${view.t("Created {name}:", { name })}\n${tree}\n\n${view.t("Next:")}\n${next}`;
  },
});
