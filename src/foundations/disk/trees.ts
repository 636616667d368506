// Reading and removing folders that a command has filled, whatever names and modes it gave them.
import { type BigIntStats, chmodSync, lstatSync, readdirSync, rmdirSync, unlinkSync } from "node:fs";
import { decodePath, encodePath } from "./paths.ts";

export const exactEntry = (path: string): BigIntStats | undefined =>
  lstatSync(encodePath(path), { bigint: true, throwIfNoEntry: false });

export const namesIn = (folder: string): string[] => readdirSync(encodePath(folder), "buffer").map(decodePath).sort();

/** Visits everything under a folder that can be read, each folder before what it holds. */
export function visitUnder(folder: string, visit: (path: string, entry: BigIntStats) => void): void {
  try {
    for (const name of namesIn(folder)) {
      const path = `${folder}/${name}`;
      const entry = exactEntry(path);
      if (entry) visit(path, entry);
      if (entry?.isDirectory()) visitUnder(path, visit);
    }
  } catch (error) {
    if (!["EACCES", "ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

/** Unlike `rm`, it also removes folders whose modes shut their owner out. */
export function removeTree(path: string): void {
  const entry = exactEntry(path);
  if (entry?.isDirectory()) {
    if ((entry.mode & 0o700n) !== 0o700n) chmodSync(encodePath(path), 0o700);
    for (const name of namesIn(path)) removeTree(`${path}/${name}`);
    rmdirSync(encodePath(path));
  } else if (entry) unlinkSync(encodePath(path));
}
