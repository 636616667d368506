import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import type { Overseer } from "../run/host.ts";

/** Where checked values go. A promise asks an awaiting loop to let timers and signals through. */
export interface Destination {
  add<Value>(
    write: (value: Value, out: ByteSink, limit: number) => void,
    value: Value,
    limit: number,
  ): void | Promise<void>;
}

export interface Pace {
  bytes: number;
  /** How long the first batch may wait. */
  firstMs: number;
}

/** The contract allows an event to wait for 100 ms. */
const BATCH_MS = 40;
/** A batch is as much as a pipe holds on Linux. */
const PIPE_PACE: Pace = { bytes: 64 * 1024, firstMs: BATCH_MS };

/** Gathers output until there is enough or it has waited long enough. One write for each line would cost more than the line. */
export class Batches implements Destination {
  readonly #deliver: (batch: Buffer) => void;
  readonly #overseer: Overseer | undefined;
  readonly #bytes: number;
  readonly #out = new ByteSink();
  #waitMs: number;
  /** Where the value that is being added begins. The watchdog can interrupt a writer that is halfway through it. */
  #writingAt: number | undefined;
  /** `flush` leaves it running: the watchdog may call that just as Node.js is about to fire it. */
  #timer: NodeJS.Timeout | undefined;
  #waiting = false;

  constructor(deliver: (batch: Buffer) => void, overseer: Overseer | undefined, pace: Pace = PIPE_PACE) {
    this.#deliver = deliver;
    this.#overseer = overseer;
    this.#bytes = pace.bytes;
    this.#waitMs = pace.firstMs;
  }

  add<Value>(
    write: (value: Value, out: ByteSink, limit: number) => void,
    value: Value,
    limit: number,
  ): void | Promise<void> {
    const out = this.#out;
    this.#writingAt = out.length;
    try {
      write(value, out, out.length + limit);
    } finally {
      this.#writingAt = undefined;
    }
    if (!this.#waiting) this.flushSoon();
    if (out.length < this.#bytes) return;
    this.#write();
    return new Promise(setImmediate);
  }

  protected flushSoon(): void {
    if (this.#waiting) return;
    this.#waiting = true;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.flush();
    }, this.#waitMs).unref();
    this.#waitMs = BATCH_MS;
    this.#overseer?.eventsWaiting(true);
  }

  protected get interrupted(): boolean {
    return this.#writingAt !== undefined;
  }

  #write(): void {
    this.#writingAt = 0;
    const batch = this.#out.view();
    this.#out.length = 0;
    try {
      if (batch.length > 0) this.#deliver(batch);
    } finally {
      this.#writingAt = undefined;
    }
  }

  flush(): void {
    if (this.interrupted) return;
    this.#waiting = false;
    this.#overseer?.eventsWaiting(false);
    this.#write();
  }

  /** Delivers the values that were written completely, and stops the timer. */
  close(): void {
    this.#out.length = this.#writingAt ?? this.#out.length;
    this.#writingAt = undefined;
    this.flush();
    clearTimeout(this.#timer);
  }
}
