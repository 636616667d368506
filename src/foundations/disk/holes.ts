// A sparse file has holes: runs of zeros that take no room. Node.js fills them when it copies, so a copy may not fit
// where its original did.
import fs, { type BigIntStats, type Stats } from "node:fs";
import { chunkBuffer, chunksOf } from "./chunks.ts";

type Entry = Pick<Stats | BigIntStats, "size" | "blocks">;

const BLOCK = 4096;
const ZEROS = Buffer.alloc(BLOCK);
/** Above this size, starting `cp` costs less than reading the holes. */
const MOST_READ = 64 * 2 ** 20;

/** Windows does not always count blocks, and makes no holes unless it is asked to. */
export const hasHoles = ({ size, blocks }: Entry): boolean =>
  process.platform !== "win32" && Number(blocks) * 512 < Number(size);

/** The room that a copy of the file needs. */
export const bytesToCopy = (entry: Entry): number =>
  hasHoles(entry) ? Number(entry.blocks) * 512 : Number(entry.size);

/** Adds `chunk` to a file that has `length` bytes so far, with a hole for each block of zeros. Gives its new length. */
export function appendWithHoles(descriptor: number, chunk: Buffer, length: number): number {
  let start = 0;
  function writeUpTo(end: number): void {
    while (start < end) start += fs.writeSync(descriptor, chunk, start, end - start, length + start);
  }
  for (let at = 0; at < chunk.length; at += BLOCK) {
    const end = Math.min(at + BLOCK, chunk.length);
    if (ZEROS.compare(chunk, at, end, 0, end - at) !== 0) continue;
    writeUpTo(at);
    start = end;
  }
  writeUpTo(chunk.length);
  fs.ftruncateSync(descriptor, length + chunk.length);
  return length + chunk.length;
}

/** Node.js cannot ask where the holes are, and GNU's `cp` can. Gives false if it is missing or fails. */
function copiedByProgram(from: string | Buffer, target: number): boolean {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const source = fs.openSync(from, "r");
  const args = ["--sparse=always", "/proc/self/fd/0", "/proc/self/fd/1"];
  const { status } = spawnSync("cp", args, { stdio: [source, target, "ignore"] });
  fs.closeSync(source);
  return status === 0;
}

/** Copies a file's bytes and mode, and keeps its holes. */
export function copyFile(from: string | Buffer, to: string | Buffer): void {
  const entry = fs.statSync(from);
  if (!hasHoles(entry)) {
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    return;
  }
  const target = fs.openSync(to, "w", 0o600);
  try {
    if (process.platform !== "linux" || entry.size <= MOST_READ || !copiedByProgram(from, target)) {
      fs.ftruncateSync(target, 0);
      let length = 0;
      for (const chunk of chunksOf(from, chunkBuffer())) length = appendWithHoles(target, chunk, length);
    }
    if (fs.fstatSync(target).mode !== entry.mode) setMode(target, entry.mode);
  } catch (error) {
    // An error on a descriptor names no file, and callers tell from the name which disk is full.
    throw Object.assign(error as Error, { dest: to.toString() });
  } finally {
    fs.closeSync(target);
  }
}

function setMode(descriptor: number, mode: number): void {
  try {
    fs.fchmodSync(descriptor, mode & 0o7777);
  } catch (error) {
    // FAT has no modes.
    if ((error as NodeJS.ErrnoException).code !== "EPERM") throw error;
  }
}
