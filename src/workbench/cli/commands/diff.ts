import * as v from "valibot";
import { query } from "../../../index.ts";
import { diffManifests } from "../../diff/manifest/diff.ts";
import { toolCommandLine } from "../inputs.ts";
import { loadManifest, MANIFEST_ERRORS, refuseTwoSources } from "../manifest-source.ts";

const finding = v.object({
  rule: v.string(),
  operation: v.string(),
  path: v.pipe(v.string(), v.description("Where in the command's manifest, such as output.files")),
  level: v.picklist(["breaking", "unknown", "safe"]),
  message: v.string(),
});

export default query({
  summary: "Find the changes between two manifests that could break a caller",
  description: "Each file may be a lock file, a bare manifest or the saved output of --describe --json.",
  input: v.object({
    old: v.pipe(v.string(), v.description("The manifest that callers rely on")),
    new: v.optional(v.pipe(v.string(), v.description("The manifest to judge"))),
    command: v.optional(toolCommandLine),
  }),
  positional: ["old", "new", "command"],
  flags: { old: { path: true }, new: { path: true } },
  output: v.object({
    findings: v.array(finding),
    blocked: v.pipe(v.array(v.string()), v.description("The operations that may break callers without a new version")),
  }),
  trusted: ["findings.rule"],
  errors: {
    ...MANIFEST_ERRORS,
    BREAKING_CHANGE: { exit: 4, retryable: false, report: true, summary: "A change could break a caller" },
  },
  examples: [{ args: ["shelf-1.lock.json", "shelf-2.lock.json"], summary: "Compare two releases" }],
  async run(input, ctx) {
    const source = { file: input.new, command: input.command };
    refuseTwoSources(source, ctx);
    const before = await loadManifest({ file: input.old }, ctx);
    const data = diffManifests(before, await loadManifest(source, ctx), ctx.t);
    if (data.blocked.length === 0) return data;
    const operations = data.blocked.slice(0, 5).join(", ") + (data.blocked.length > 5 ? ", …" : "");
    throw ctx.error("BREAKING_CHANGE", "Callers of {operations} could break.", {
      values: { operations },
      hint: "Undo the change or raise the command's schemaVersion. To accept it as it is, run sobre lock again.",
      data,
    });
  },
  text({ findings, blocked }, view) {
    if (findings.length === 0) return view.t("Nothing changed for callers.");
    const paint = { breaking: view.red, unknown: view.yellow, safe: view.green };
    const rows = new Map<string, string[][]>();
    for (const { operation, level, path, message } of findings) {
      if (!rows.has(operation)) rows.set(operation, []);
      rows.get(operation)?.push([paint[level](level), path, message]);
    }
    const isBlocked = new Set(blocked);
    const sections = [...rows].map(([operation, lines]) => {
      const title = view.bold(operation) + (isBlocked.has(operation) ? ` ${view.red(view.t("(blocked)"))}` : "");
      return `${title}\n${view.indent(view.table(lines, { cut: false }))}`;
    });
    return sections.join("\n\n");
  },
});
