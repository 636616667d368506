// A program's bytes as text.

import { isUtf8 } from "node:buffer";
import { failure } from "../../foundations/contract/failure.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { Chunks } from "../../foundations/process/bytes.ts";

/** One or more whole characters of UTF-8, or else one byte, in a text that has a character for each byte. */
const HIGH_BYTES = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Spells each byte that is not UTF-8 as `\xNN`, so that different names never look the same. */
export function spelled(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(HIGH_BYTES, (run) => {
    const piece = Buffer.from(run, "latin1");
    return isUtf8(piece) ? piece.toString() : piece.toString("hex").replace(/../g, "\\x$&");
  });
}

export function requireRoom(bytes: number, program: string): void {
  if (bytes <= LIMITS.outputBytes) return;
  throw failure("OUTPUT_TOO_LARGE", "{program} wrote more than {limit} bytes in one piece.", {
    values: { program, limit: LIMITS.outputBytes },
  });
}

/** Cuts output into blocks that end at a separator, so that no character and no line is split. */
export class Blocks {
  readonly #open = new Chunks();
  readonly #separator: string | undefined;
  readonly #program: string;

  /** Without a separator, the whole output is one block. */
  constructor(separator: string | undefined, program: string) {
    this.#separator = separator;
    this.#program = program;
  }

  push(chunk: Buffer): Buffer | undefined {
    const found = this.#separator === undefined ? -1 : chunk.lastIndexOf(this.#separator);
    this.#open.push(found < 0 ? chunk : chunk.subarray(0, found + 1));
    requireRoom(this.#open.length, this.#program);
    if (found < 0) return undefined;
    const block = this.#open.take();
    this.#open.push(chunk.subarray(found + 1));
    return block;
  }

  rest(): Buffer {
    return this.#open.take();
  }
}
