import type { Writable } from "node:stream";
import { nativeLayer, ON_NODE, streamsMayExist } from "./node-internals.ts";
import { type Receiver, shared } from "./shared-state.ts";

type Undo = () => void;

const STDOUT_PATHS: unknown[] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

export function replace<Owner extends object>(owner: Owner, key: keyof Owner, descriptor: PropertyDescriptor): Undo {
  const original = Object.getOwnPropertyDescriptor(owner, key);
  Object.defineProperty(owner, key, { configurable: true, enumerable: true, ...descriptor });
  return () => (original ? Object.defineProperty(owner, key, original) : delete owner[key]);
}

const bytesOf = (data: unknown, encoding?: unknown): Buffer =>
  ArrayBuffer.isView(data)
    ? Buffer.from(data.buffer, data.byteOffset, data.byteLength)
    : Buffer.from(data as string, (encoding || "utf8") as BufferEncoding);

/** The streams stay the same objects, so whoever already holds one is captured too. */
function captureStream(name: "stdout" | "stderr", receive: Receiver, undo: Undo[]): void {
  const original = Object.getOwnPropertyDescriptor(process, name);
  let stream: Writable | undefined;
  const get = (): Writable => {
    if (stream) return stream;
    stream = (original?.get?.call(process) ?? original?.value) as Writable;
    const write: Writable["_write"] = (chunk, encoding, done) => {
      receive(name === "stdout" ? 1 : 2, bytesOf(chunk, encoding));
      done();
    };
    undo.push(
      replace(stream, "_write", { value: write, writable: true }),
      replace(stream, "_writev", { value: null, writable: true }),
      replace(stream, "_final", { value: (done: () => void) => done(), writable: true }),
    );
    if (!ON_NODE) {
      // Bun's own `write` goes straight to the descriptor.
      const { write: value } = process.getBuiltinModule("node:stream").Writable.prototype;
      undo.push(replace(stream, "write", { value, writable: true }));
    }
    return stream;
  };
  undo.push(replace(process, name, { get }));
  // Creating a stream costs milliseconds, so it waits for its first use, unless one may be in use already.
  if (streamsMayExist()) get();
}

function captureFileWrites(receive: Receiver, undo: Undo[]): void {
  const fs = nativeLayer("fs");
  const writes: Record<string, (args: unknown[]) => Buffer> = {
    writeBuffer: ([, data, offset, length]) =>
      bytesOf(data)
        .subarray(Number(offset ?? 0))
        .subarray(0, (length ?? undefined) as number),
    writeString: ([, data, , encoding]) => bytesOf(data, encoding),
    writeBuffers: ([, parts]) => Buffer.concat((parts as unknown[]).map((part) => bytesOf(part))),
    writeFileUtf8: ([, data]) => bytesOf(data),
  };
  for (const [name, contentOf] of Object.entries(writes)) {
    const original = fs?.[name];
    if (!original) continue;
    const value = (...args: unknown[]): unknown => {
      const fd = STDOUT_PATHS.includes(args[0]) ? 1 : args[0];
      if (shared.writing || (fd !== 1 && fd !== 2)) return Reflect.apply(original, fs, args);
      const chunk = contentOf(args);
      receive(fd, chunk);
      const request = args.at(-1) as { oncomplete?(error: null, written: number): void } | undefined;
      if (request?.oncomplete) process.nextTick(() => request.oncomplete?.(null, chunk.length));
      return chunk.length;
    };
    undo.push(replace(fs, name, { value, writable: true }));
  }
}

/** Only Node.js prints the console through the streams. */
function captureConsole(undo: Undo[]): void {
  const streamed = new (process.getBuiltinModule("node:console").Console)(process.stdout, process.stderr);
  for (const [name, value] of Object.entries(streamed)) {
    if (typeof value === "function") undo.push(replace(console, name as keyof Console, { value, writable: true }));
  }
}

/** Sends every write to stdout and stderr to `receive` instead, until the result is called. */
export function captureOutput(receive: Receiver): Undo {
  const undo: Undo[] = [];
  captureStream("stdout", receive, undo);
  captureStream("stderr", receive, undo);
  captureFileWrites(receive, undo);
  if (!ON_NODE) captureConsole(undo);
  return () => {
    for (const step of undo.reverse()) step();
  };
}

/** Makes the paths that name stdout open stderr, for as long as the process lives. */
export function redirectStdoutPaths(): void {
  const fs = nativeLayer("fs");
  for (const name of ["open", "openFileHandle"]) {
    const original = fs?.[name];
    if (original)
      fs[name] = (path, ...rest) => original.call(fs, STDOUT_PATHS.includes(path) ? "/dev/stderr" : path, ...rest);
  }
}
