import { closeSync, constants, openSync, readSync } from "node:fs";

export const chunkBuffer = (): Buffer => Buffer.allocUnsafe(256 * 1024);

/** A new access time is a write, which costs far more than reading a small file. Only the owner may do without it. */
function openUnnoticed(path: string | Buffer): number {
  try {
    return openSync(path, constants.O_RDONLY | (constants.O_NOATIME ?? 0));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EPERM") throw error;
    return openSync(path, "r");
  }
}

/** Reads a file of any size through `buffer`, so each chunk is overwritten by the next. */
export function* chunksOf(path: string | Buffer, buffer: Buffer): Generator<Buffer> {
  const descriptor = openUnnoticed(path);
  try {
    for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer)) {
      yield buffer.subarray(0, size);
    }
  } finally {
    closeSync(descriptor);
  }
}
