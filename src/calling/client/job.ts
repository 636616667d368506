import type { EventSink } from "./events.ts";
import type { Job, JobEvent, Result } from "./types.ts";

/** How much unread output may wait before the tool is held back. */
const WAITING_BYTES = 256 * 1024;
const DONE = { value: undefined, done: true } as const;

type Work = (sink: EventSink, signal: AbortSignal) => Promise<Result>;

/**
 * Events arrive in batches and leave one at a time. The iterator is written by hand because an async generator costs
 * more for each event than parsing it does.
 */
export class RunningJob implements Job, AsyncIterator<JobEvent> {
  #batch: JobEvent[] = [];
  #index = 0;
  #waiting: JobEvent[][] = [];
  #waitingBytes = 0;
  /** `dropped`: only the result was asked for, and there were too many events to keep. */
  #events: "unclaimed" | "claimed" | "dropped" | "left" = "unclaimed";
  #resultWanted = false;
  #finished = false;
  #wakeReaders: (() => void)[] = [];
  #wakeWriters: (() => void)[] = [];
  readonly #cancel = new AbortController();
  readonly #result: Promise<Result>;

  constructor(work: Work, signal: AbortSignal | undefined) {
    const leave = (): void => this.#leave("left");
    if (signal?.aborted) leave();
    signal?.addEventListener("abort", leave);
    this.#result = work((events, bytes) => this.#push(events, bytes), this.#cancel.signal);
    const finish = (): void => {
      signal?.removeEventListener("abort", leave);
      this.#finished = true;
      wake(this.#wakeReaders);
    };
    this.#result.then(finish, finish);
  }

  get result(): Promise<Result> {
    this.#resultWanted = true;
    queueMicrotask(() => this.#dropIfUnwanted());
    return this.#result;
  }

  [Symbol.asyncIterator](): this {
    if (this.#events === "dropped") {
      throw new Error("This job's events were dropped because only its result was awaited. Start the loop first.");
    }
    if (this.#events === "unclaimed") this.#events = "claimed";
    return this;
  }

  next(): Promise<IteratorResult<JobEvent>> {
    if (this.#index >= this.#batch.length) return this.#nextBatch();
    return Promise.resolve({ value: this.#batch[this.#index++] as JobEvent, done: false });
  }

  async return(): Promise<IteratorResult<JobEvent>> {
    this.#leave("left");
    await this.#result;
    return DONE;
  }

  async #nextBatch(): Promise<IteratorResult<JobEvent>> {
    while (this.#index >= this.#batch.length) {
      this.#batch = this.#waiting.shift() ?? [];
      this.#index = 0;
      if (this.#batch.length > 0) break;
      this.#waitingBytes = 0;
      wake(this.#wakeWriters);
      if (this.#finished) return this.#result.then(() => DONE);
      await new Promise<void>((resolve) => this.#wakeReaders.push(resolve));
    }
    return this.next();
  }

  #push(events: JobEvent[], bytes: number): Promise<void> | undefined {
    if (this.#events === "dropped" || this.#events === "left") return undefined;
    this.#waiting.push(events);
    this.#waitingBytes += bytes;
    wake(this.#wakeReaders);
    this.#dropIfUnwanted();
    return this.#waitingBytes > WAITING_BYTES ? new Promise((resolve) => this.#wakeWriters.push(resolve)) : undefined;
  }

  #dropIfUnwanted(): void {
    if (this.#resultWanted && this.#events === "unclaimed" && this.#waitingBytes > WAITING_BYTES) {
      this.#leave("dropped");
    }
  }

  #leave(how: "dropped" | "left"): void {
    this.#events = how;
    this.#batch = [];
    this.#waiting = [];
    this.#waitingBytes = 0;
    wake(this.#wakeWriters);
    if (how === "left") this.#cancel.abort();
  }
}

function wake(sleepers: (() => void)[]): void {
  for (const resolve of sleepers.splice(0)) resolve();
}
