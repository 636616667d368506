import * as v from "valibot";
import { query } from "../../../index.ts";
import { LANGUAGES, sourceOf } from "../../typegen/source.ts";
import { toolCommandLine } from "../inputs.ts";
import { loadManifest, MANIFEST_ERRORS, refuseTwoSources } from "../manifest-source.ts";

export default query({
  summary: "Generate a typed client for a tool, in TypeScript, C#, Python or Go",
  input: v.object({
    manifest: v.optional(v.pipe(v.string(), v.description("A lock file, a manifest or a saved --describe envelope"))),
    command: v.optional(toolCommandLine),
    language: v.optional(v.pipe(v.picklist(LANGUAGES), v.description("The language of the client")), "typescript"),
  }),
  positional: ["manifest", "command"],
  flags: { manifest: { path: true } },
  output: v.object({ source: v.pipe(v.string(), v.description("The module's text")) }),
  errors: {
    ...MANIFEST_ERRORS,
    GENERATOR_MISSING: { exit: 3, retryable: false, summary: "The quicktype-core package is not installed" },
  },
  examples: [{ args: ["shelf-1.lock.json"], summary: "Write the module to stdout" }],
  async run({ manifest: file, command, language }, ctx) {
    refuseTwoSources({ file, command }, ctx);
    const source = await sourceOf(await loadManifest({ file, command }, ctx), language).catch((cause) => {
      if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
      throw ctx.error("GENERATOR_MISSING", "--language {language} needs the quicktype-core package.", {
        values: { language },
        hint: "Install it beside Sobre: npm install --save-dev quicktype-core",
        cause,
      });
    });
    return { source };
  },
  text: ({ source }, view) => view.lines(source).join("\n"),
});
