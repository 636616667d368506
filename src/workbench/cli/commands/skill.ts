import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { GENERATED, renderSkill } from "../../../calling/agents/skill.ts";
import { filePlan, fileSteps } from "../../../effects/files/index.ts";
import { mutation } from "../../../index.ts";
import { toolCommandLine } from "../inputs.ts";
import { loadManifest, MANIFEST_ERRORS, refuseTwoSources } from "../manifest-source.ts";

const isGenerated = (path: string): boolean => existsSync(path) && readFileSync(path, "utf8").includes(GENERATED);

/** Pages that an earlier run wrote for commands that are gone. */
function stalePages(folder: string, files: Map<string, string>): string[] {
  const references = join(folder, "references");
  return (existsSync(references) ? readdirSync(references, { withFileTypes: true }) : [])
    .filter((entry) => entry.isFile() && !files.has(`references/${entry.name}`))
    .map((entry) => join(references, entry.name))
    .filter(isGenerated)
    .sort();
}

export default mutation({
  ...fileSteps,
  summary: "Write an Agent Skill that teaches a model to use a tool",
  description: "It replaces the files of an earlier run, and no others.",
  input: v.object({
    manifest: v.optional(v.pipe(v.string(), v.description("A lock file or manifest, in place of a command line"))),
    command: v.optional(toolCommandLine, []),
    out: v.optional(v.pipe(v.string(), v.minLength(1), v.description("Where to put the skill's folder")), "skills"),
  }),
  positional: ["manifest", "command"],
  flags: { manifest: { path: true }, out: { path: true } },
  output: v.object({ name: v.string(), folder: v.string(), files: v.array(v.string()), removed: v.array(v.string()) }),
  errors: MANIFEST_ERRORS,
  examples: [{ args: ["--out", ".claude/skills", "--", "node", "shelf.js"], summary: "Write a skill for Claude Code" }],
  async plan({ manifest: file, command, out }, ctx) {
    refuseTwoSources({ file, command }, ctx);
    const manifest = await loadManifest({ file, command }, ctx);
    const { name, files } = renderSkill(manifest, command.length > 0 ? command : [manifest.name]);
    const folder = join(out, name);
    const plan = filePlan(ctx);
    const writes = [...files].map(([path, text]) =>
      plan.write(join(folder, path), text, { replace: isGenerated(join(folder, path)) }),
    );
    return {
      steps: [...writes, ...stalePages(folder, files).map((path) => plan.delete(path))],
      facts: { name, folder },
    };
  },
  result: ({ facts, done }) => ({
    ...facts,
    files: done.flatMap(({ step }) => (step.kind === "write" ? step.path : [])),
    removed: done.flatMap(({ step }) => (step.kind === "delete" ? step.path : [])),
  }),
  text: ({ files, removed }, view) =>
    view.tree([...files, ...removed.map((path) => ({ path, note: view.t("removed") }))]),
});
