// One short text for the state of a file, a link or a whole folder.
import { createHash, type Hash } from "node:crypto";
import { type BigIntStats, readlinkSync } from "node:fs";
import { chunkBuffer, chunksOf } from "./chunks.ts";
import { stagedIn } from "./git-index.ts";
import { encodePath } from "./paths.ts";
import { exactEntry, namesIn } from "./trees.ts";

/**
 * All cover names, types, modes and links. `look` adds sizes, times and owners, and `bytes` reads the files instead.
 * `index` is `bytes` for a file that may be git's index, under whatever name it has for the moment.
 */
export type StampKind = "look" | "bytes" | "index";

let buffer: Buffer | undefined;

function addContent(path: string, entry: BigIntStats, kind: StampKind, hash: Hash): void {
  if (entry.isSymbolicLink()) hash.update(readlinkSync(encodePath(path), "buffer"));
  else if (entry.isDirectory()) {
    for (const name of namesIn(path)) {
      const child = exactEntry(`${path}/${name}`);
      if (child) addEntry(`${path}/${name}`, child, kind, hash.update(encodePath(name)), name === "index");
    }
  } else if (entry.isFile() && kind !== "look") {
    buffer ??= chunkBuffer();
    for (const chunk of chunksOf(encodePath(path), buffer)) hash.update(chunk);
  }
}

function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES") throw error;
    return undefined;
  }
}

function addEntry(path: string, entry: BigIntStats, kind: StampKind, hash: Hash, mayBeIndex: boolean): void {
  const staged = mayBeIndex && entry.isFile() ? unlessUnreadable(() => stagedIn(encodePath(path))) : undefined;
  if (staged) hash.update(`\0${entry.mode} index\0`).update(staged);
  else {
    // Moving a read-only folder makes it writable for a moment.
    const mode = entry.isDirectory() ? entry.mode | 0o200n : entry.mode;
    hash.update(`\0${mode} ${entry.isFile() ? entry.size : ""}\0`);
    if (kind === "look") hash.update(`${entry.uid} ${entry.gid} ${entry.isFile() ? entry.mtimeNs / 1000n : ""}\0`);
    unlessUnreadable(() => addContent(path, entry, kind, hash));
  }
  hash.update("/");
}

/** Gives nothing if there is nothing at `path`. Links are not followed. */
export function stampOf(
  path: string,
  kind: StampKind,
  entry: BigIntStats | undefined = exactEntry(path),
): string | undefined {
  if (!entry) return undefined;
  const hash = createHash("sha256");
  addEntry(path, entry, kind, hash, kind === "index");
  return `${kind}:${hash.digest("base64url").slice(0, 27)}`;
}

/** Whether two regular files can be read, and hold the same bytes. */
export function haveSameBytes(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) =>
    unlessUnreadable(() => {
      const hash = createHash("sha256");
      addContent(path, exactEntry(path) as BigIntStats, "bytes", hash);
      return hash.digest("hex");
    }),
  );
  return first !== undefined && first === second;
}

export const kindOfStamp = (stamp: string): StampKind => stamp.slice(0, stamp.indexOf(":")) as StampKind;

export const hasStamp = (path: string, stamp: string): boolean => stampOf(path, kindOfStamp(stamp)) === stamp;
