import { TooLargeError } from "./errors.ts";

/** Bytes kept free past `room`, so that a constant can be stored eight bytes at a time. */
const SLACK = 8;

/** A buffer that grows. Rewind it by setting `length`. */
export class ByteSink {
  bytes!: Buffer;
  length = 0;
  /** The rest is for the writer: the same memory for wide stores, how much of it may be used, and when to give up. */
  words!: DataView;
  room = 0;
  limit = Number.POSITIVE_INFINITY;

  /** The default is small enough to come from the pool that Node.js keeps for buffers. */
  constructor(capacity = 1024) {
    this.#allocate(capacity);
  }

  text(utf8: string): void {
    this.#reserve(Buffer.byteLength(utf8));
    this.length += this.bytes.write(utf8, this.length);
  }

  append(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  /** The bytes written, valid until the next write. */
  view(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Makes room for `more` bytes after the first `used`, unless those are already past the limit. */
  grow(used: number, more: number): void {
    if (used > this.limit) throw new TooLargeError();
    const old = this.bytes;
    this.#allocate(Math.max(used + more, this.room * 2));
    old.copy(this.bytes, 0, 0, used);
  }

  #reserve(more: number): void {
    this.limit = Number.POSITIVE_INFINITY;
    if (this.length + more > this.room) this.grow(this.length, more);
  }

  #allocate(room: number): void {
    this.bytes = Buffer.allocUnsafe(room + SLACK);
    this.words = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
    this.room = room;
  }
}
