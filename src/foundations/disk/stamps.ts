// One short text for the state of a file, a link or a whole folder.
import { createHash, type Hash } from "node:crypto";
import { type BigIntStats, closeSync, openSync, readlinkSync, readSync } from "node:fs";
import { encodePath } from "./paths.ts";
import { exactEntry, namesIn } from "./trees.ts";

/** Both cover names, types, modes and links. `look` adds sizes, times and owners; `bytes` reads the files instead. */
export type StampKind = "look" | "bytes";

let chunk: Buffer | undefined;

function addBytes(path: string, hash: Hash): void {
  chunk ??= Buffer.allocUnsafe(256 * 1024);
  const descriptor = openSync(encodePath(path), "r");
  try {
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk)) {
      hash.update(chunk.subarray(0, size));
    }
  } finally {
    closeSync(descriptor);
  }
}

function addEntry(path: string, entry: BigIntStats, kind: StampKind, hash: Hash): void {
  // Moving a read-only folder makes it writable for a moment.
  const mode = entry.isDirectory() ? entry.mode | 0o200n : entry.mode;
  hash.update(`\0${mode} ${entry.isFile() ? entry.size : ""}\0`);
  if (kind === "look") hash.update(`${entry.uid} ${entry.gid} ${entry.isFile() ? entry.mtimeNs / 1000n : ""}\0`);
  try {
    if (entry.isSymbolicLink()) hash.update(readlinkSync(encodePath(path), "buffer"));
    else if (entry.isFile() && kind === "bytes") addBytes(path, hash);
    else if (entry.isDirectory()) {
      for (const name of namesIn(path)) {
        const child = exactEntry(`${path}/${name}`);
        if (child) addEntry(`${path}/${name}`, child, kind, hash.update(encodePath(name)));
      }
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES") throw error;
  }
  hash.update("/");
}

/** Gives nothing if there is nothing at `path`. Links are not followed. */
export function stampOf(path: string, kind: StampKind): string | undefined {
  const entry = exactEntry(path);
  if (!entry) return undefined;
  const hash = createHash("sha256");
  addEntry(path, entry, kind, hash);
  return `${kind}:${hash.digest("base64url").slice(0, 27)}`;
}

export const kindOfStamp = (stamp: string): StampKind => (stamp.startsWith("bytes:") ? "bytes" : "look");

export const hasStamp = (path: string, stamp: string): boolean => stampOf(path, kindOfStamp(stamp)) === stamp;
