import fs from "node:fs";
import { shared } from "./shared-state.ts";

const pause = (ms: number): unknown => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** Returns only when every byte is out, so that `process.exit` can cut nothing and a slow reader holds the run back. */
export function writeFully(fd: number, chunk: string | Uint8Array): void {
  const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
  shared.writing = true;
  try {
    for (let offset = 0, waitMs = 0.05; offset < bytes.length; ) {
      try {
        offset += fs.writeSync(fd, bytes, offset);
        waitMs = 0.05;
      } catch (error) {
        // Anything that touches `process.stdout` makes a pipe non-blocking.
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
        pause(waitMs);
        waitMs = Math.min(waitMs * 2, 20);
      }
    }
  } finally {
    shared.writing = false;
  }
}

/** It checks the kind of file first, so that a piped run never loads `tty`. */
export function isTerminal(fd: number): boolean {
  return fs.fstatSync(fd).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(fd);
}
