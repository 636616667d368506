// Files and folders of the state, which belong to the owner of the folder around them even under sudo.
import { existsSync, fchownSync, lchownSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { makeFolder } from "../operations/durable-folders.ts";

/** When root writes in another user's folder, the user who should own the new files. */
export function otherOwnerOf(folder: string): { uid: number; gid: number } | undefined {
  if (process.geteuid?.() !== 0) return undefined;
  const { uid, gid } = statSync(folder);
  return uid === 0 ? undefined : { uid, gid };
}

function giveAway(path: string, chown: (uid: number, gid: number) => void): void {
  const owner = otherOwnerOf(dirname(path));
  try {
    if (owner) chown(owner.uid, owner.gid);
  } catch (error) {
    // Some filesystems have no owners to change, and a container may not know this one.
    if (!["EPERM", "EINVAL", "ENOTSUP"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

export function makePrivateFolder(folder: string): void {
  if (existsSync(folder)) return;
  makePrivateFolder(dirname(folder));
  makeFolder(folder, { mode: 0o700 });
  giveAway(folder, (uid, gid) => lchownSync(folder, uid, gid));
}

/** Makes a new file, and gives its descriptor. */
export function makePrivateFile(path: string): number {
  const descriptor = openSync(path, "wx", 0o600);
  giveAway(path, (uid, gid) => fchownSync(descriptor, uid, gid));
  return descriptor;
}
