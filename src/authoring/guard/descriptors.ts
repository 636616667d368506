const fs = process.getBuiltinModule("node:fs");

type Call = (...args: unknown[]) => unknown;

/**
 * Node.js's own native layer, under `fs` and `child_process`. A change there reaches references that were taken before
 * Sobre was imported, and loads no module. It is absent under the permission model.
 */
export function nativeLayer<Layer = Record<string, Call>>(name: string): Layer | undefined {
  const { noDeprecation } = process;
  try {
    if (!noDeprecation) process.noDeprecation = true;
    return (process as unknown as { binding(name: string): Layer }).binding(name);
  } catch {
    return undefined;
  } finally {
    if (!noDeprecation) process.noDeprecation = false;
  }
}

const pause = (ms: number): unknown => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** True while `writeFully` writes, which is the only output that is not stray. */
export let writingOwnOutput = false;

/** Returns only when every byte is out, so that `process.exit` can cut nothing and a slow reader holds the run back. */
export function writeFully(fd: number, chunk: string | Uint8Array): void {
  const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
  writingOwnOutput = true;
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
    writingOwnOutput = false;
  }
}

/** The look at the device comes first because it spares a piped run from loading `tty`. */
export function isTerminal(fd: number): boolean {
  return fs.fstatSync(fd).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(fd);
}
