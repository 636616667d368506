// A command may ignore a write that failed for want of room, and what it staged would then be cut short.
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import type { Failure } from "../contract/failure.ts";
import { isFullDisk } from "../disk/full.ts";
import { sandboxError } from "./errors.ts";

const LEAST_FREE = 512 * 1024;
const PROBE_BYTES = 16 * 1024;

export function usableBytes(folder: string): number {
  const { blocks, bavail, bfree, bsize, files, ffree } = statfsSync(folder);
  if (files > 0 && ffree === 0) return 0;
  return blocks === 0 ? Number.POSITIVE_INFINITY : (process.getuid?.() === 0 ? bfree : bavail) * bsize;
}

export const isFull = (folder: string): boolean => usableBytes(folder) < LEAST_FREE;

/** A quota does not show in the free space. */
function refusesWrites(folder: string): boolean {
  try {
    writeFileSync(`${folder}/probe`, Buffer.alloc(PROBE_BYTES, "probe"));
    return false;
  } catch (error) {
    if (isFullDisk(error)) return true;
    throw error;
  } finally {
    rmSync(`${folder}/probe`, { force: true });
  }
}

/** The room may have been freed again, so the command's own complaints count too, if the disk could have caused them. */
export function ranOutOfRoom(folder: string, errors: string, maxBytes: number): boolean {
  if (isFull(folder) || refusesWrites(folder) || /quota exceeded/i.test(errors)) return true;
  return /no space left on device/i.test(errors) && usableBytes(folder) < maxBytes;
}

export const noRoom = (): Failure =>
  sandboxError("STAGE_FAILED", "The disk of the cache folder is full or over its quota, so nothing was changed.", {
    hint: "Make room there, or move the cache folder with XDG_CACHE_HOME.",
  });
