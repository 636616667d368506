// What the user, and so a confined command, may do with the machine's files.
import { accessSync, constants, type Dirent, readdirSync, type Stats } from "node:fs";

/** Gives nothing for a folder that the user cannot list. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export function mayAccess(path: string, right: number): boolean {
  try {
    accessSync(path, right);
    return true;
  } catch {
    return false;
  }
}

/** The mode for a stand-in that the user owns, so that it allows them what the real entry does. */
export function modeOfStandIn(path: string, { mode, uid }: Stats): number {
  if (uid === process.getuid?.() || process.getuid?.() === 0) return mode & 0o1777;
  const rights = [constants.R_OK, constants.W_OK, constants.X_OK].filter((right) => mayAccess(path, right));
  return (mode & 0o1077) | (rights.reduce((sum, right) => sum | right, 0) << 6);
}
