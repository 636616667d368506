import fs from "node:fs";
import { replace } from "./capture.ts";

/** Keeps stdin from everything but the framework, so that a library that prompts fails at once instead of waiting. */
export function withholdStdin(onRead: () => void): void {
  let standIn: NodeJS.ReadableStream | undefined;
  const get = (): NodeJS.ReadableStream => {
    const { Readable } = process.getBuiltinModule("node:stream");
    const nothing = (): unknown => standIn;
    standIn ??= Object.assign(new Readable({ read: onRead }), {
      fd: 0,
      ref: nothing,
      unref: nothing,
      setRawMode: nothing,
    });
    return standIn;
  };
  replace(process, "stdin", { get });
}

/** Puts the null device on descriptor 0, for code that reads it by number: an open always takes the lowest free one. */
export function emptyDescriptorZero(): void {
  if (process.platform === "win32") return;
  fs.closeSync(0);
  fs.openSync("/dev/null", "r");
}
