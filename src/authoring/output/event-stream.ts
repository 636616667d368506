import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { encodeJson } from "../../foundations/codec/writer.ts";
import type { ProgressEvent } from "../../foundations/contract/events.ts";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import type { Overseer } from "../run/host.ts";
import type { Stdout } from "./stdout.ts";

type Outcome = { exit: number; envelope: ByteSink };

/** A pipe's capacity on Linux. */
const BATCH_BYTES = 64 * 1024;
/** Well inside the contract's 100 ms, and the rate limit for `progress` too. */
const BATCH_MS = 40;

export function terminalEvent({ exit, envelope }: Outcome, completed: number, failed: number): Buffer {
  const finished = exit === EXIT.ok || exit === EXIT.partial;
  const head = finished ? `{"type":"completed","completed":${completed},"failed":${failed},` : '{"type":"failed",';
  return Buffer.concat([Buffer.from(`${head}"result":`), envelope.view(), Buffer.from("}\n")]);
}

/** The lines of `--format ndjson`, gathered into batches because one write per line would cost more than the line. */
export class EventStream {
  readonly #stdout: Stdout;
  readonly #overseer: Overseer | undefined;
  readonly #out = new ByteSink(2 * BATCH_BYTES);
  /** The length of the whole lines. The watchdog can interrupt a writer that is halfway through the next one. */
  #whole = 0;
  #timer: NodeJS.Timeout | undefined;
  #progress: ProgressEvent | undefined;
  #latest: ProgressEvent | undefined;

  constructor(stdout: Stdout, overseer: Overseer | undefined) {
    this.#stdout = stdout;
    this.#overseer = overseer;
  }

  /** After a full batch it gives a promise, so that an awaiting loop lets timers and signals through. */
  line<Value>(
    write: (value: Value, out: ByteSink, limit: number) => void,
    value: Value,
    limit: number,
  ): void | Promise<void> {
    const out = this.#out;
    this.#whole = -1 - out.length;
    try {
      write(value, out, out.length + limit);
    } finally {
      this.#whole = out.length;
    }
    if (!this.#timer) this.#flushSoon();
    if (out.length < BATCH_BYTES) return;
    this.#write();
    return new Promise(setImmediate);
  }

  event(event: object): void {
    this.line((text, out) => out.text(text), `${encodeJson(event)}\n`, Number.POSITIVE_INFINITY);
  }

  progress(completed: number, total: number | undefined): void {
    if (this.#latest?.completed === completed && this.#latest.total === total) return;
    const event: ProgressEvent =
      total === undefined ? { type: "progress", completed } : { type: "progress", completed, total };
    if (this.#latest) this.#progress = event;
    else this.event(event);
    this.#latest = event;
    if (!this.#timer) this.#flushSoon();
  }

  #flushSoon(): void {
    this.#timer = setTimeout(() => this.flush(), BATCH_MS).unref();
    this.#overseer?.eventsWaiting(true);
  }

  #write(): void {
    const batch = this.#out.view();
    this.#out.length = this.#whole = 0;
    this.#stdout.write(batch);
  }

  flush(): void {
    if (this.#whole < 0) return;
    const progress = this.#progress;
    this.#progress = undefined;
    if (progress) this.event(progress);
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#overseer?.eventsWaiting(false);
    if (this.#out.length > 0) this.#write();
  }

  end(outcome: Outcome, completed: number, failed: number): void {
    if (this.#whole < 0) this.#out.length = this.#whole = -1 - this.#whole;
    this.flush();
    this.#stdout.write(terminalEvent(outcome, completed, failed));
  }
}
