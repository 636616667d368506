import * as v from "valibot";
import { filePlan, fileSteps } from "../../../effects/files/index.ts";
import { mutation } from "../../../index.ts";
import { toolCommandLine } from "../inputs.ts";
import { lockFileName, lockText } from "../lock-file.ts";
import { loadManifest, MANIFEST_ERRORS } from "../manifest-source.ts";

export default mutation({
  ...fileSteps,
  summary: "Save a tool's manifest to a file that can be reviewed and compared",
  input: v.object({
    out: v.optional(v.pipe(v.string(), v.minLength(1), v.description("The file to write; NAME.lock.json by default"))),
    command: toolCommandLine,
  }),
  positional: ["command"],
  flags: { out: { path: true } },
  output: v.object({ path: v.string(), name: v.string(), version: v.string(), commands: v.number() }),
  errors: MANIFEST_ERRORS,
  examples: [{ args: ["--", "node", "shelf.js"], summary: "Write shelf.lock.json" }],
  async plan({ out, command }, ctx) {
    if (!command[0]) throw ctx.error("INVALID_ARGUMENTS", "Give the tool's command line after --.");
    const manifest = await loadManifest({ command }, ctx);
    const path = out ?? lockFileName(manifest);
    return {
      steps: [filePlan(ctx).write(path, lockText(manifest), { replace: true })],
      facts: { path, name: manifest.name, version: manifest.version, commands: manifest.commands.length },
    };
  },
  text: ({ dryRun, ...values }, view) =>
    dryRun
      ? view.t("Would lock {name} {version} in {path}.", values)
      : view.t("Locked {name} {version} in {path}.", values),
});
