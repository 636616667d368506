// Reading and removing folders that a command has filled, whatever names and modes it gave them.
import { type BigIntStats, chmodSync, lstatSync, readdirSync, renameSync, rmdirSync, unlinkSync } from "node:fs";
import { decodePath, encodePath } from "./paths.ts";

/** Whatever has this name, with exact times. Links are not followed. */
export function exactEntry(path: string): BigIntStats | undefined {
  try {
    return lstatSync(encodePath(path), { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw error;
  }
}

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

/** Visits what is at a path, if anything is, and then everything under it. */
export function visitFrom(path: string, visit: (path: string, entry: BigIntStats) => void): void {
  const entry = exactEntry(path);
  if (entry) visit(path, entry);
  if (entry?.isDirectory()) visitUnder(path, visit);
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

/** Runs `work` while the owner has the rights in `bits` to an entry, as root always has. */
export function withRights<Result>(path: string, entry: BigIntStats, bits: number, work: () => Result): Result {
  const mode = Number(entry.mode) & 0o7777;
  if (entry.isSymbolicLink() || (mode & bits) === bits || process.getuid?.() === 0) return work();
  chmodSync(encodePath(path), mode | bits);
  try {
    return work();
  } finally {
    chmodSync(encodePath(path), mode);
  }
}

/** A folder can move to another only while it can be written, so its mode is lifted and then set to `mode`. */
export function renameEntry(from: string, to: string, mode: number | undefined): void {
  if (mode !== undefined) chmodSync(encodePath(from), mode | 0o200);
  renameSync(encodePath(from), encodePath(to));
  if (mode !== undefined) chmodSync(encodePath(to), mode);
}

/** The mode of a folder that cannot be written, for `renameEntry`. */
export const readOnlyMode = (entry: BigIntStats): number | undefined =>
  entry.isDirectory() && !(entry.mode & 0o200n) ? Number(entry.mode) & 0o7777 : undefined;
