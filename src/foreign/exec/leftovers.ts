// What a command leaves in temporary folders and caches is thrown away. Its user must never believe that it is kept.
import { isWithin, pathFields } from "../../foundations/disk/paths.ts";
import { stampOf } from "../../foundations/disk/stamps.ts";
import type { Leftover } from "../../foundations/sandbox/index.ts";
import { cachesInSandbox } from "../../foundations/sandbox/view.ts";
import type { FoundEntry, Listed } from "./changes.ts";
import type { ExecContext } from "./errors.ts";

const MOST_NAMED = 5;
/** Programs keep these in /tmp for their own use. */
const PROGRAM_CACHE = /\/(?:node-compile-cache|v8-compile-cache-\d+|hsperfdata_[^/]+)\//;

/** A move keeps both, even to another filesystem. */
const lookOf = ({ entry }: FoundEntry): string => `${entry.size} ${entry.mtimeMs}`;

/** Applying such a move would delete the file, which is not what its user asked for. */
export function refuseToDiscard(listed: readonly Listed[], leftovers: readonly Leftover[], ctx: ExecContext): void {
  const looks = new Set(leftovers.map(lookOf));
  const deleted = listed.flatMap(({ change, before }) =>
    change.kind === "delete" && before && looks.has(lookOf(before)) ? { ...before, path: change.path } : [],
  );
  const deletedLooks = new Set(deleted.map(lookOf));
  const keyOf = (found: FoundEntry): string => `${lookOf(found)} ${stampOf(found.at, "bytes")}`;
  const sources = new Map(deleted.map((found) => [keyOf(found), found.path]));
  for (const leftover of leftovers) {
    const path = deletedLooks.has(lookOf(leftover)) ? sources.get(keyOf(leftover)) : undefined;
    if (path === undefined) continue;
    const message = "The command moved {path} to {to}, where it would be thrown away, so nothing was changed.";
    throw ctx.error("UNSAFE_CHANGE", message, {
      values: { path, ...pathFields("to", leftover.path) },
      hint: "To keep it, move it to a folder inside the root. To be rid of it, delete it: that can be undone.",
    });
  }
}

/** Names the leftovers that may be missed. Those in a cache are rarely wanted, unless the root has lost something. */
export function discardedPaths(
  listed: readonly Listed[],
  leftovers: readonly Leftover[],
  ctx: ExecContext,
): string | undefined {
  const deletes = listed.some(({ change }) => change.kind === "delete");
  const { XDG_CACHE_HOME: cache, npm_config_cache: npm } = cachesInSandbox(ctx.env);
  const ignored = deletes ? [npm] : [npm, cache];
  const paths = leftovers
    .filter(({ path, entry }) => entry.size > 0n && !PROGRAM_CACHE.test(path))
    .map(({ path }) => pathFields("path", path).path)
    .filter((path) => !ignored.some((folder) => isWithin(path, folder)));
  if (paths.length === 0) return undefined;
  const named = paths.slice(0, MOST_NAMED).join(", ");
  return paths.length > MOST_NAMED ? `${named} and ${paths.length - MOST_NAMED} more` : named;
}
