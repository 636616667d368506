import * as v from "valibot";
import { query } from "../../../index.ts";
import { generateClient } from "../../typegen/module.ts";
import { toolCommandLine } from "../inputs.ts";
import { loadManifest, MANIFEST_ERRORS, refuseTwoSources } from "../manifest-source.ts";

export default query({
  summary: "Generate a typed TypeScript client for a tool",
  input: v.object({
    manifest: v.optional(v.pipe(v.string(), v.description("A lock file, a manifest or a saved --describe envelope"))),
    command: v.optional(toolCommandLine),
  }),
  positional: ["manifest", "command"],
  flags: { manifest: { path: true } },
  output: v.object({ source: v.pipe(v.string(), v.description("The module's text")) }),
  errors: MANIFEST_ERRORS,
  examples: [{ args: ["shelf-1.lock.json"], summary: "Write the module to stdout" }],
  async run({ manifest: file, command }, ctx) {
    refuseTwoSources({ file, command }, ctx);
    return { source: generateClient(await loadManifest({ file, command }, ctx)) };
  },
  text: ({ source }, view) => view.lines(source).join("\n"),
});
