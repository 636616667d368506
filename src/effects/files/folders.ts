import fs from "node:fs";
import { dirname } from "node:path";
import { encodePath } from "../../foundations/disk/paths.ts";
import { makeFolder, syncFolder } from "../operations/durable-folders.ts";

/** Makes the name `path`, or its absence, survive a power cut. */
export const syncFolderOf = (path: string): void => syncFolder(encodePath(dirname(path)));

export const makeFoldersAbove = (path: string): void => makeFolder(dirname(path), { encode: encodePath });

function existingFoldersAbove(path: string, count: number): string[] {
  const folder = dirname(path);
  if (count === 0) return [];
  return [...(fs.existsSync(encodePath(folder)) ? [folder] : []), ...existingFoldersAbove(folder, count - 1)];
}

/** Stops at the first folder that holds anything, which `rmdir` itself decides. */
export function removeFoldersAbove(path: string, count: number, boundary: (name: string) => void): void {
  for (const folder of existingFoldersAbove(path, count)) {
    try {
      fs.rmdirSync(encodePath(folder));
    } catch {
      return;
    }
    boundary("folder removed");
  }
}

export function hasEmptyFolderAbove(path: string, count: number): boolean {
  const [nearest] = existingFoldersAbove(path, count);
  if (nearest === undefined) return false;
  const listing = fs.opendirSync(encodePath(nearest), { bufferSize: 1 });
  try {
    return listing.readSync() === null;
  } finally {
    listing.closeSync();
  }
}
