// The changes that are never applied.
import type { BigIntStats } from "node:fs";
import type { Merge } from "../../effects/files/index.ts";
import { attributesOf } from "../../foundations/disk/attributes.ts";
import { isWithin, pathFields } from "../../foundations/disk/paths.ts";
import { exactEntry } from "../../foundations/disk/trees.ts";
import type { Difference } from "../../foundations/sandbox/index.ts";
import type { ExecContext } from "./errors.ts";

export interface Folders {
  root: string;
  tree: string;
  /** The entries of `tree` that have been looked at already. */
  staged: ReadonlyMap<string, BigIntStats | undefined>;
  hidden: readonly string[];
}

const SET_ID = 0o6000n;
const isAccessList = (attribute: string): boolean => attribute.startsWith("system.posix_acl_access=");

export function refuseUnsafe(
  merge: Merge,
  added: ReadonlyMap<string, { entry: BigIntStats }>,
  { root, hidden }: Folders,
  ctx: ExecContext,
): void {
  for (const [path, { entry }] of added) {
    const isPlain =
      entry.isDirectory() || entry.isSymbolicLink() || entry.isFIFO() || (entry.isFile() && !(entry.mode & SET_ID));
    if (isPlain) continue;
    const message = "The command made {path} a device, a socket or a set-uid or set-gid file, so nothing was changed.";
    throw ctx.error("UNSAFE_CHANGE", message, { values: pathFields("path", path) });
  }
  const inRoot = hidden.filter((path) => isWithin(path, root));
  for (const path of [...merge.remove, ...merge.rename.map(({ from }) => from)]) {
    if (!inRoot.some((secret) => isWithin(secret, `${root}/${path}`))) continue;
    const message = "The command moved {path}, which holds files that it may not see, so nothing was changed.";
    throw ctx.error("UNSAFE_CHANGE", message, { values: pathFields("path", path) });
  }
}

/** A step can give a folder that stays a new mode, owner and time, but nothing else. */
export function refuseFolderAttributes({ root, tree, staged }: Folders, ctx: ExecContext): void {
  for (const [path, entry] of staged) {
    const wanted = entry?.isDirectory() ? attributesOf(`${tree}/${path}`) : [];
    if (wanted.length === 0 || !exactEntry(`${root}/${path}`)?.isDirectory()) continue;
    const present = attributesOf(`${root}/${path}`);
    // An access list repeats the mode, so a new mode changes it too.
    const hasNewMode = entry?.mode !== exactEntry(`${root}/${path}`)?.mode;
    const followsMode = hasNewMode && present.some(isAccessList);
    if (wanted.every((one) => present.includes(one) || (followsMode && isAccessList(one)))) continue;
    const message = "The command set an extended attribute of the folder {path}, which cannot be applied.";
    throw ctx.error("UNSAFE_CHANGE", message, { values: pathFields("path", path || ".") });
  }
}

/** A copy belongs to the user, so the command could write to it whatever the real file's mode, and it would change hands. */
export function refuseOthersFiles(merge: Merge, differences: readonly Difference[], ctx: ExecContext): void {
  const user = BigInt(process.getuid?.() ?? 0);
  if (user === 0n) return;
  const replaced = new Set(merge.remove);
  const other = differences.find(({ path, before, inPlace }) => inPlace && replaced.has(path) && before?.uid !== user);
  if (!other) return;
  const message = "The command changed {path}, which belongs to another user, so nothing was changed.";
  throw ctx.error("UNSAFE_CHANGE", message, { values: pathFields("path", other.path) });
}
