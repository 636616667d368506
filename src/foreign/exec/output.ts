import { Chunks, Tail } from "../../foundations/process/bytes.ts";

const HALF = 32 * 1024;

/** The start and the end of what a command writes on one channel. */
export class Excerpt {
  total = 0;
  readonly #head = new Chunks();
  readonly #tail = new Tail(HALF);

  push(chunk: Buffer): void {
    const room = Math.max(0, HALF - this.total);
    if (room > 0) this.#head.push(chunk.subarray(0, room));
    if (chunk.length > room) this.#tail.push(chunk.subarray(room));
    this.total += chunk.length;
  }

  text(): string {
    if (this.total <= 2 * HALF) return Buffer.concat([this.#head.take(), this.#tail.take()]).toString();
    return `${this.#head.take()}\n[${this.total - 2 * HALF} bytes left out]\n${this.#tail.text()}`;
  }
}
