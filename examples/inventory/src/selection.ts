import { opendirSync } from "node:fs";
import type { Context } from "sobre";
import { pathFields } from "sobre/files";
import * as v from "valibot";
import type { Filter } from "./walk.ts";

const globs = (description: string) =>
  v.optional(
    v.pipe(v.array(v.pipe(v.string(), v.nonEmpty("A glob cannot be empty."))), v.description(description)),
    [],
  );

const input = v.object({
  dir: v.pipe(v.string(), v.nonEmpty("A path cannot be empty."), v.description("The folder to look in")),
  include: globs("Take only the files that match this glob, in the same letter case"),
  exclude: globs("Leave out the files and folders that match this glob"),
});

export const pathEntries = {
  path: v.string(),
  pathBytes: v.optional(v.pipe(v.string(), v.description("The exact path in base64, when it is not UTF-8"))),
};

/** What `scan` and `list` both declare. */
export const selection = {
  input,
  positional: ["dir"],
  flags: { dir: { path: true }, include: { short: "i" }, exclude: { short: "x" } },
  errors: {
    DIRECTORY_NOT_FOUND: { exit: 3, retryable: false, summary: "The folder does not exist" },
    NOT_A_DIRECTORY: { exit: 3, retryable: false, summary: "The path is not a folder" },
    DIRECTORY_UNREADABLE: { exit: 3, retryable: false, summary: "The folder cannot be opened" },
  },
  warnings: { UNREADABLE_FILE: v.object(pathEntries) },
} as const;

type SelectionContext = Pick<Context<keyof typeof selection.errors>, "error" | "fail" | "t">;

/** As in .gitignore, a glob without a slash matches a name at any depth, and one with a slash matches from the top. */
async function matcher(patterns: string[]): Promise<((path: string) => boolean) | undefined> {
  if (patterns.length === 0) return undefined;
  const { default: picomatch } = await import("picomatch");
  const anchored = patterns.map((pattern) => {
    const glob = pattern.replace(/(?<=.)\/$/, "");
    return glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`;
  });
  return picomatch(anchored, { dot: true, nonegate: true, flags: "s" });
}

/** Checks the folder, and gives the filter that the globs ask for. */
export async function select(
  { dir, include, exclude }: v.InferOutput<typeof input>,
  ctx: SelectionContext,
): Promise<Filter> {
  try {
    opendirSync(dir).closeSync();
  } catch (error) {
    const values = { dir, reason: (error as NodeJS.ErrnoException).code ?? "" };
    if (values.reason === "ENOENT") throw ctx.error("DIRECTORY_NOT_FOUND", "There is no folder {dir}.", { values });
    if (values.reason === "ENOTDIR") throw ctx.error("NOT_A_DIRECTORY", "{dir} is not a folder.", { values });
    throw ctx.error("DIRECTORY_UNREADABLE", "{dir} cannot be opened ({reason}).", { values });
  }
  return { include: await matcher(include), exclude: await matcher(exclude) };
}

export function reportUnreadable(ctx: SelectionContext, path: string, reason: string): void {
  const fields = pathFields("path", path);
  ctx.fail("UNREADABLE_FILE", ctx.t("{path} cannot be read ({reason}).", { path: fields.path, reason }), fields);
}
