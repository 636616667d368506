import { Chunks } from "./bytes.ts";

const NEWLINE = 0x0a;

/** Cuts a channel at `\n` bytes and nowhere else, and never holds more of one line than `maxBytes`. */
export class LineSplitter {
  /** A line passed the limit. */
  overflowed = false;
  readonly #open = new Chunks();
  readonly #maxBytes: number;
  readonly #longLine: "cut" | "stop";

  /** A longer line is `cut` to the limit, or it is dropped and the splitter `stop`s giving lines. */
  constructor(maxBytes: number, longLine: "cut" | "stop") {
    this.#maxBytes = maxBytes;
    this.#longLine = longLine;
  }

  /** The lines that `chunk` completes, as blocks of one or more lines that each end in `\n`. */
  push(chunk: Buffer): Buffer[] {
    const blocks: Buffer[] = [];
    // Within a piece no longer than the limit, only the line that began before it can be too long.
    for (let at = 0; at < chunk.length && !this.#stopped; at += this.#maxBytes) {
      const piece = chunk.subarray(at, at + this.#maxBytes);
      const first = piece.indexOf(NEWLINE);
      this.#extend(first < 0 ? piece : piece.subarray(0, first));
      if (first < 0 || this.#stopped) continue;
      this.#open.push(piece.subarray(first, first + 1));
      blocks.push(this.#open.take());
      const end = piece.lastIndexOf(NEWLINE) + 1;
      if (end > first + 1) blocks.push(piece.subarray(first + 1, end));
      this.#extend(piece.subarray(end));
    }
    return blocks;
  }

  /** What followed the last `\n`. */
  rest(): Buffer {
    return this.#open.take();
  }

  get #stopped(): boolean {
    return this.overflowed && this.#longLine === "stop";
  }

  #extend(bytes: Buffer): void {
    const room = this.#maxBytes - this.#open.length;
    if (bytes.length > room) this.overflowed = true;
    if (this.#stopped) this.#open.take();
    else if (room > 0) this.#open.push(bytes.subarray(0, room));
  }
}

/** For stderr, where the start of a long line is worth more than a refusal. */
export const logLines = (): LineSplitter => new LineSplitter(64 * 1024, "cut");

/** The lines of a block or of `rest()` as text, without their `\n` or `\r\n`. */
export function textLines(block: Buffer): string[] {
  const lines = block.toString().split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}
