import { createHash } from "node:crypto";
import { readFileSync, realpathSync, renameSync } from "node:fs";
import * as v from "valibot";
import { about, type ErrorContext, FILE_ERRORS } from "../../../effects/files/errors.ts";
import { syncFolderOf } from "../../../effects/files/folders.ts";
import { entryAt } from "../../../effects/files/inspect.ts";
import { Preflight } from "../../../effects/files/preflight.ts";
import { clearStage, creating, prepare, stage, stageFor } from "../../../effects/files/stage.ts";
import { mutation } from "../../../index.ts";
import { BUNDLE_ERRORS, type Bundle, bundle } from "../../bundle/bundle.ts";
import { entryAndOut } from "../../bundle/defaults.ts";
import { executable, isBuilt } from "../../bundle/executable.ts";

/** The journal holds the bundle's digest and not its bytes, which can be made again. */
interface Step {
  entry: string;
  out: string;
  external: string[];
  digest: string;
  native: string | null;
  newFolders: number;
}

/** The bundle that the plan made, so that applying it in the same run need not make it again. */
let latest: Bundle | undefined;

const digestOf = (made: Bundle): string =>
  createHash("sha256")
    .update(JSON.stringify([made.chunks, made.notices, made.addon?.id]))
    .digest("hex");

/** Only an earlier build, or an empty file, may be replaced. Gives the number of folders to make. */
function checkDestination(out: string, ctx: ErrorContext): number {
  const preflight = new Preflight(ctx);
  if (!preflight.look(out, () => entryAt(out))) return preflight.destination(out).missing;
  const content = entryAt(out)?.isFile() && preflight.look(out, (exact) => readFileSync(exact));
  if (content && (content.length === 0 || isBuilt(content))) return preflight.folderOf(out).missing;
  throw ctx.error("FILE_EXISTS", "{path} exists, and is not an earlier build.", {
    ...about(out),
    hint: entryAt(out)?.isDirectory()
      ? "--out names a file, not a folder."
      : "Remove it, or name another file with --out.",
  });
}

function locate(entry: string, ctx: ErrorContext): string {
  const preflight = new Preflight(ctx);
  const real = preflight.look(entry, () => realpathSync(entry));
  if (!entryAt(real)?.isFile()) throw ctx.error("FILE_NOT_FOUND", "{path} is not a regular file.", about(entry));
  return real;
}

const path = (description: string): v.GenericSchema<string | undefined> =>
  v.optional(v.pipe(v.string(), v.minLength(1), v.description(description)));

export default mutation({
  summary: "Make a tool into one file that starts quickly and needs only Node.js",
  input: v.object({
    entry: path('The file that calls main(); by default the "source" or the "bin" of package.json'),
    out: path('The file to write; by default the "bin" of a package with a "source", or else dist/NAME.cjs'),
    external: v.optional(
      v.pipe(v.array(v.string()), v.description("A package to leave out, and find at run time")),
      [],
    ),
  }),
  positional: ["entry"],
  flags: { entry: { path: true }, out: { path: true } },
  output: v.object({
    entry: v.string(),
    out: v.string(),
    native: v.nullable(v.pipe(v.string(), v.description("The SQLite addon that it carries for a Node.js without one"))),
  }),
  errors: { ...FILE_ERRORS, ...BUNDLE_ERRORS },
  examples: [{ args: ["shelf.js", "--out", "dist/shelf.cjs"], summary: "Build shelf.js and all that it imports" }],
  repeatable: true,
  async step({ external, ...given }, ctx): Promise<Step> {
    const { entry, out } = entryAndOut(given);
    const real = locate(entry, ctx);
    if (isBuilt(readFileSync(real))) {
      throw ctx.error("INVALID_ARGUMENTS", "{path} is a built file. Name its source instead.", about(entry));
    }
    const newFolders = checkDestination(out, ctx);
    latest = await bundle(real, external, ctx);
    return { entry, out, external, digest: digestOf(latest), native: latest.addon?.id ?? null, newFolders };
  },
  async apply({ entry, out, external, digest, newFolders }, ctx) {
    const made = latest && digestOf(latest) === digest ? latest : await bundle(locate(entry, ctx), external, ctx);
    if (digestOf(made) !== digest) {
      throw ctx.error("FILE_CHANGED", "The sources of {path} have changed since the plan.", about(entry));
    }
    await creating(out, newFolders, ctx, async () => {
      clearStage(out, ctx);
      prepare(out, ctx);
      await stage(out, executable(made), { mode: 0o755 }, ctx);
      checkDestination(out, ctx);
      renameSync(stageFor(out, ctx), out);
    });
    syncFolderOf(out);
  },
  label: ({ entry, out }) => `build ${out} from ${entry}`,
  text: ({ dryRun, entry, out }, view) =>
    dryRun
      ? view.t("Would build {out} from {entry}.", { entry, out })
      : view.t("Built {out} from {entry}.", { entry, out }),
});
