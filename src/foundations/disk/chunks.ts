import { closeSync, openSync, readSync } from "node:fs";

export const chunkBuffer = (): Buffer => Buffer.allocUnsafe(256 * 1024);

/** Reads a file of any size through `buffer`, so each chunk is overwritten by the next. */
export function* chunksOf(path: string | Buffer, buffer: Buffer): Generator<Buffer> {
  const descriptor = openSync(path, "r");
  try {
    for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer)) {
      yield buffer.subarray(0, size);
    }
  } finally {
    closeSync(descriptor);
  }
}
