import fs from "node:fs";
import { dirname } from "node:path";

// Windows and some network filesystems cannot sync a folder, and nobody can sync one that they may not read.
const CANNOT_SYNC = ["EINVAL", "ENOTSUP", "EISDIR", "EPERM", "EACCES", "EBADF"];

/** Makes the names in a folder, and the absence of others, survive a power cut. */
export function syncFolder(folder: string | Buffer): void {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(folder, "r");
    fs.fsyncSync(descriptor);
  } catch (error) {
    if (!CANNOT_SYNC.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

interface FolderOptions {
  mode?: number;
  /** Gives the bytes of a path that may not be UTF-8. */
  encode?: (path: string) => string | Buffer;
}

/** Makes a folder and those missing above it, so that each new name survives a power cut. */
export function makeFolder(folder: string, options: FolderOptions): void {
  const { mode = 0o777, encode = (path) => path } = options;
  const parent = dirname(folder);
  if (parent === folder || fs.existsSync(encode(folder))) return;
  makeFolder(parent, options);
  fs.mkdirSync(encode(folder), { recursive: true, mode });
  syncFolder(encode(parent));
}
