// The changes that are never applied.
import { accessSync, type BigIntStats, constants } from "node:fs";
import type { Merge } from "../../effects/files/index.ts";
import { attributesOf } from "../../foundations/disk/attributes.ts";
import { encodePath, isWithin, pathFields } from "../../foundations/disk/paths.ts";
import { exactEntry } from "../../foundations/disk/trees.ts";
import type { StagedRun } from "../../foundations/sandbox/index.ts";
import type { ExecContext } from "./errors.ts";

export interface Folders extends Pick<StagedRun, "tree" | "method" | "isOthers"> {
  root: string;
  /** The entries of `tree` that have been looked at already. */
  staged: ReadonlyMap<string, BigIntStats | undefined>;
  hidden: readonly string[];
}

type Entries = ReadonlyMap<string, { at: string; entry: BigIntStats }>;

export const SET_ID = 0o6000n;
const isAccessList = (attribute: string): boolean => attribute.startsWith("system.posix_acl_access=");

export function refuseUnsafe(merge: Merge, added: Entries, { root, hidden }: Folders, ctx: ExecContext): void {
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
export function refuseOthersFiles(added: Entries, { isOthers }: Folders, ctx: ExecContext): void {
  for (const [path, { entry }] of added) {
    if (!isOthers(entry)) continue;
    const message = "The command changed or moved {path}, which belongs to another user, so nothing was changed.";
    throw ctx.error("UNSAFE_CHANGE", message, { values: pathFields("path", path) });
  }
}

function canRead(path: string): boolean {
  try {
    accessSync(encodePath(path), constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** A copy of the root lacks what cannot be read, which would therefore be missing from a folder that has moved. */
export function refuseToLoseUnread(gone: Entries, added: Entries, { method }: Folders, ctx: ExecContext): void {
  if (method !== "copy" || ![...added.values()].some(({ entry }) => entry.isDirectory())) return;
  for (const [path, { at, entry }] of gone) {
    if (entry.isSymbolicLink() || canRead(at)) continue;
    const message = "The command moved or deleted {path}, which cannot be read, so nothing was changed.";
    throw ctx.error("UNSAFE_CHANGE", message, { values: pathFields("path", path) });
  }
}
