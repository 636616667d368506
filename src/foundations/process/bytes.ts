/** Chunks smaller than this are joined, so that a program writing a byte at a time does not cost an object a byte. */
const SMALL_CHUNK = 4096;

/** Bytes gathered from a pipe. */
export class Chunks {
  length = 0;
  protected parts: Buffer[] = [];

  push(chunk: Buffer): void {
    const last = this.parts.at(-1);
    if (last && last.length + chunk.length < SMALL_CHUNK) this.parts.splice(-1, 1, Buffer.concat([last, chunk]));
    else this.parts.push(chunk);
    this.length += chunk.length;
  }

  /** Gives everything, and starts again. */
  take(): Buffer {
    const bytes = this.parts.length === 1 ? (this.parts[0] as Buffer) : Buffer.concat(this.parts);
    this.parts = [];
    this.length = 0;
    return bytes;
  }
}

/** The last bytes of a channel, however much passes through it. */
export class Tail extends Chunks {
  readonly #maxBytes: number;

  constructor(maxBytes: number = 64 * 1024) {
    super();
    this.#maxBytes = maxBytes;
  }

  override push(chunk: Buffer): void {
    super.push(chunk);
    while (this.length - (this.parts[0]?.length ?? 0) > this.#maxBytes) this.length -= this.parts.shift()?.length ?? 0;
  }

  text(): string {
    const bytes = Buffer.concat(this.parts);
    let start = Math.max(0, bytes.length - this.#maxBytes);
    // The cut may fall inside a character.
    while (start > 0 && ((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
    return bytes.toString("utf8", start);
  }
}
