// Git's index lists what is staged, and also caches each file's inode and times. Even `git status` rewrites that cache,
// and editors run it all the time. So an index counts as changed only if its list has. The layout is in gitformat-index(5).
import { readFileSync } from "node:fs";
import { chunksOf } from "./chunks.ts";

const HEADER = 12;
/** Offsets in an entry. The rest of its first 40 bytes is the cache. */
const MODE = 24;
const OBJECT_NAME = 40;
const HAS_MORE_FLAGS = 0x40;
/** SHA-1 and SHA-256. The file does not say which one its repository uses. */
const HASH_LENGTHS = [20, 32];

export const isGitIndexPath = (path: string): boolean => /\.git\/(?:.*\/)?index$/.test(path);

/** Gives nothing if the entry is cut short. */
function endOfEntry(index: Buffer, start: number, hashLength: number): number | undefined {
  const version = index.readUInt32BE(4);
  const flags = start + OBJECT_NAME + hashLength;
  let name = flags + ((index[flags] ?? 0) & HAS_MORE_FLAGS ? 4 : 2);
  // Version 4 starts a name with a number, all of whose bytes but the last have the high bit set.
  if (version === 4) while ((index[name++] ?? 0) & 0x80);
  const end = index.indexOf(0, name) + 1;
  if (end === 0) return undefined;
  return version === 4 ? end : start + Math.ceil((end - start) / 8) * 8;
}

function listOf(index: Buffer, hashLength: number): Buffer | undefined {
  const parts: Buffer[] = [];
  const checksum = index.length - hashLength;
  let at = HEADER;
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const end = endOfEntry(index, at, hashLength);
    if (end === undefined) return undefined;
    parts.push(index.subarray(at + MODE, at + MODE + 4), index.subarray(at + OBJECT_NAME, end));
    at = end;
  }
  while (at + 8 <= checksum) {
    const end = at + 8 + index.readUInt32BE(at + 4);
    // An extension whose name starts with a capital is one that git can do without.
    if (!/[A-Z]/.test(index.toString("latin1", at, at + 1))) parts.push(index.subarray(at, end));
    at = end;
  }
  return at === checksum ? Buffer.concat(parts) : undefined;
}

/** What an index holds, less its caches. Gives nothing for any other file. */
export function stagedIn(path: string | Buffer): Buffer | undefined {
  const [header] = chunksOf(path, Buffer.alloc(HEADER));
  if (header?.length !== HEADER || header.toString("latin1", 0, 4) !== "DIRC") return undefined;
  if (![2, 3, 4].includes(header.readUInt32BE(4))) return undefined;
  const index = readFileSync(path);
  for (const hashLength of HASH_LENGTHS) {
    const list = listOf(index, hashLength);
    if (list) return list;
  }
  return undefined;
}
