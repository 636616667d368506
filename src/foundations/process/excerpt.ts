import { Chunks, Tail } from "./bytes.ts";

/** The start and the end of what a command writes on one channel. */
export class Excerpt {
  total = 0;
  readonly #head = new Chunks();
  readonly #tail: Tail;
  readonly #half: number;

  constructor(maxBytes: number = 64 * 1024) {
    this.#half = maxBytes / 2;
    this.#tail = new Tail(this.#half);
  }

  push(chunk: Buffer): void {
    const room = Math.max(0, this.#half - this.total);
    if (room > 0) this.#head.push(chunk.subarray(0, room));
    if (chunk.length > room) this.#tail.push(chunk.subarray(room));
    this.total += chunk.length;
  }

  text(): string {
    if (this.total <= 2 * this.#half) return Buffer.concat([this.#head.take(), this.#tail.take()]).toString();
    return `${this.#head.take()}\n[${this.total - 2 * this.#half} bytes left out]\n${this.#tail.text()}`;
  }
}
