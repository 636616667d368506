// What a command leaves in temporary folders and caches is thrown away. Its user must never believe that it is kept.
import { basename } from "node:path";
import { isWithin, pathFields, pathOf } from "../../foundations/disk/paths.ts";
import { stampOf } from "../../foundations/disk/stamps.ts";
import type { Leftover, StagedRun } from "../../foundations/sandbox/index.ts";
import { cachesInSandbox } from "../../foundations/sandbox/view.ts";
import type { FoundEntry, Listed } from "./changes.ts";
import type { ExecContext } from "./errors.ts";

const MOST_NAMED = 5;
/** Programs keep these in /tmp for their own use. */
const PROGRAM_CACHE = /\/(?:node-compile-cache|v8-compile-cache-\d+|hsperfdata_[^/]+)\//;

/** A move keeps both, even to another filesystem. */
const lookOf = ({ entry }: FoundEntry): string => `${entry.size} ${entry.mtimeMs}`;

type Move = [path: string, leftover: Leftover];

/** A deleted file whose bytes are among the leftovers. */
function plainMove(deleted: readonly Listed[], leftovers: readonly Leftover[]): Move | undefined {
  const looks = new Set(leftovers.map(lookOf));
  const alike = deleted.flatMap(({ change, before }) =>
    before && looks.has(lookOf(before)) ? { ...before, path: change.path } : [],
  );
  const deletedLooks = new Set(alike.map(lookOf));
  const keyOf = (found: FoundEntry): string => `${lookOf(found)} ${stampOf(found.at, "bytes")}`;
  const sources = new Map(alike.map((found) => [keyOf(found), found.path]));
  for (const leftover of leftovers) {
    const path = deletedLooks.has(lookOf(leftover)) ? sources.get(keyOf(leftover)) : undefined;
    if (path !== undefined) return [path, leftover];
  }
  return undefined;
}

/** A file that was edited on its way is known by the rename that `mv` tries first, or else by its name. */
function editedMove(deleted: readonly Listed[], { leftovers, crossings }: StagedRun): Move | undefined {
  const paths = new Map(deleted.map(({ change }) => [basename(pathOf("path", change)), change.path]));
  const byName = new Map(leftovers.map((leftover) => [basename(leftover.path), leftover]));
  const byFolder = new Map(leftovers.flatMap((leftover) => leftover.path.split("/").map((name) => [name, leftover])));
  for (const [from, to] of crossings?.toReversed() ?? Array.from(byName.keys(), (name) => [name, name] as const)) {
    const path = paths.get(from);
    const leftover = byName.get(to) ?? byFolder.get(to);
    if (path !== undefined && leftover) return [path, leftover];
  }
  return undefined;
}

/** Applying such a move would delete the file, which is not what its user asked for. */
export function refuseToDiscard(listed: readonly Listed[], staged: StagedRun, ctx: ExecContext): void {
  if (staged.leftovers.length === 0) return;
  const deleted = listed.filter(({ change }) => change.kind === "delete");
  const move = plainMove(deleted, staged.leftovers) ?? editedMove(deleted, staged);
  if (!move) return;
  const [path, leftover] = move;
  const message = "The command moved {path} to {to}, where it would be thrown away, so nothing was changed.";
  throw ctx.error("UNSAFE_CHANGE", message, {
    values: { path, ...pathFields("to", leftover.path) },
    hint: "To keep it, move it to a folder inside the root. To be rid of it, delete it: that can be undone.",
  });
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
