import fs, { type Stats } from "node:fs";
import { encodePath } from "../../foundations/disk/paths.ts";
import { codeOf } from "./errors.ts";
import type { Stamp } from "./steps.ts";

const CHUNK = 1024 * 1024;

/** Whatever has this name, links not followed. */
export function entryAt(path: string): Stats | undefined {
  try {
    return fs.lstatSync(encodePath(path), { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export const isUnchanged = (entry: Stats | undefined, stamp: Stamp): entry is Stats =>
  entry?.isFile() === true && entry.size === stamp.size && entry.mtimeMs === stamp.mtimeMs;

/** A copy's time is rounded: to a microsecond by Node.js, to 10 ms by exFAT, to 2 s by FAT. */
export function looksCopied(entry: Stats, stamp: Stamp): boolean {
  const tolerance = entry.mtimeMs % 10 === 0 ? 2000 : 0.01;
  return entry.isFile() && entry.size === stamp.size && Math.abs(entry.mtimeMs - stamp.mtimeMs) < tolerance;
}

/** Whether two paths spell one name, as through a linked folder or in another letter case. Two hard links do not. */
export function isSameName(a: string, b: string): boolean {
  const real = (path: string): Buffer => fs.realpathSync.native(encodePath(path), "buffer");
  const [first, second] = [a, b].map((path) => fs.lstatSync(encodePath(path), { bigint: true }));
  return first?.ino === second?.ino && first?.dev === second?.dev && (first?.nlink === 1n || real(a).equals(real(b)));
}

/** Compares two files byte by byte, in bounded memory. */
export async function sameContent(a: string, b: string, signal?: AbortSignal): Promise<boolean> {
  const size = fs.statSync(encodePath(a)).size;
  if (size !== fs.statSync(encodePath(b)).size) return false;
  const descriptors: number[] = [];
  try {
    for (const path of [a, b]) descriptors.push(fs.openSync(encodePath(path), "r"));
    const buffers = descriptors.map(() => Buffer.allocUnsafe(Math.min(size, CHUNK)));
    for (let at = 0; at < size; ) {
      if (at > 0) await new Promise(setImmediate);
      signal?.throwIfAborted();
      const [left, right] = buffers as [Buffer, Buffer];
      const read = Math.min(...buffers.map((to, i) => fs.readSync(descriptors[i] as number, to, 0, to.length, at)));
      if (read === 0 || left.compare(right, 0, read, 0, read) !== 0) return false;
      at += read;
    }
    return true;
  } finally {
    for (const descriptor of descriptors) fs.closeSync(descriptor);
  }
}
