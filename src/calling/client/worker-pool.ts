import { availableParallelism } from "node:os";
import type { Launched, Launcher } from "./launch.ts";
import { type Offer, type Waiter, WaitingCalls } from "./waiting-calls.ts";
import { Worker, type WorkerSettings } from "./worker.ts";

/** Most calls end sooner than a process starts, so a call waits this long for a busy worker before it gets a new one. */
const WAIT_BEFORE_GROWING_MS = 25;
/**
 * A call is quick if it takes under `callMs`. The queue has stalled when no quick call has ended for `lastsMs`, or when
 * a call has waited for `queueMs`.
 */
const QUICK = { callMs: 3, lastsMs: 250, queueMs: 1000 };
/** Workers beyond the first are ended when they have not been needed for this long. */
const SPARE_MS = 60_000;
/** Calls this short are served sooner by one worker, many at a time, than by two that keep waking. */
const TINY_MS = 0.2;

/** The warm processes of one tool. Each serves one call at a time, so no handler can reach another's call. */
export class WorkerPool {
  readonly #settings: WorkerSettings;
  readonly #most: number;
  readonly #workers = new Set<Worker>();
  readonly #starting = new Set<Promise<void>>();
  readonly #waiting = new WaitingCalls();
  readonly #closing = new AbortController();
  readonly #trimming = setInterval(() => this.#trim(), SPARE_MS).unref();
  /** The most recently used is last, and is used first. */
  #idle: Worker[] = [];
  #fewestIdle = 0;
  /** When a quick call last ended. */
  #quickAt = 0;
  /** How long each of the latest calls took. */
  #paceMs = Number.POSITIVE_INFINITY;
  #latestOffer: Offer | undefined;
  #reviewing: NodeJS.Timeout | undefined;

  constructor(settings: WorkerSettings, most: number) {
    this.#settings = settings;
    this.#most = most;
  }

  readonly launch: Launcher = (argv, { stdin, onlyReads = false, settings: { signal, caller } }, output) =>
    new Promise<Launched>((begin, fail) => {
      const call = { args: argv.slice(1), stdin: stdin as string | undefined };
      const since = performance.now();
      this.#waiting.add({ since, call, output, signal, caller, onlyReads, offer: undefined, begin, fail });
      this.#handOut();
    });

  /** Starts one more worker. */
  grow(): void {
    const starting: Promise<void> = Worker.start(this.#settings, this.#closing.signal).then(
      (worker) => {
        this.#starting.delete(starting);
        // A tool's first calls are slow, and say nothing of the rest.
        if (this.#workers.size === 0) this.#quickAt = performance.now();
        this.#workers.add(worker);
        void worker.done.then(() => this.#release(worker));
        this.#release(worker);
      },
      (reason) => {
        this.#starting.delete(starting);
        this.#waiting.take()?.fail(reason);
        this.#handOut();
      },
    );
    this.#starting.add(starting);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    clearInterval(this.#trimming);
    this.#handOut();
    await Promise.all(this.#starting);
    await Promise.all([...this.#workers].map((worker) => worker.end()));
  }

  #release(worker: Worker): void {
    if (worker.idle) this.#idle.push(worker);
    else this.#workers.delete(worker);
    this.#handOut();
  }

  #handOut(): void {
    if (this.#closing.signal.aborted) this.#waiting.dismiss("all");
    while (this.#idle.length > 0 && !this.#isWorthWaiting()) {
      const worker = this.#idle.at(-1) as Worker;
      const waiter = worker.idle ? this.#waiting.take() : undefined;
      if (worker.idle && !waiter) break;
      this.#idle.pop();
      if (waiter) this.#give(worker, waiter);
    }
    this.#fewestIdle = Math.min(this.#fewestIdle, this.#idle.length);
    if (this.#waiting.count === 0) return;
    if (this.#workers.size + this.#starting.size === 0) this.grow();
    this.#reviewing ??= setTimeout(() => this.#review(), WAIT_BEFORE_GROWING_MS);
  }

  /** A worker has just been given tiny calls, and will be back for more. */
  #isWorthWaiting(): boolean {
    return this.#paceMs < TINY_MS && this.#latestOffer?.isOpen === true && performance.now() < this.#latestOffer.endsAt;
  }

  #give(worker: Worker, first: Waiter): void {
    // The offer holds as many calls as would fit in the time of one quick call.
    const offer = this.#waiting.offer(Math.floor(QUICK.callMs / this.#paceMs));
    const { until, waiters } = offer;
    this.#latestOffer = offer;
    const { args, stdin } = first.call;
    worker.send(waiters.length > 0 ? { args, stdin, offered: waiters.map(({ call }) => call), until } : first.call);

    const began = performance.now();
    let served = 0;
    const onEnd = (goesOn: boolean): void => {
      const next = waiters[served++];
      if (goesOn && next && this.#waiting.remove(next)) {
        next.begin(worker.follow(next.output, onEnd));
        return;
      }
      // The call that the worker has started was cancelled, or has gone to another.
      if (goesOn) void worker.end();
      offer.isOpen = false;
      const now = performance.now();
      this.#paceMs = (now - began) / served;
      if (this.#paceMs < QUICK.callMs) this.#quickAt = now;
      // A worker that is ending is released once it has gone.
      if (worker.idle) this.#release(worker);
      else this.#handOut();
    };
    first.begin(worker.follow(first.output, onEnd));
  }

  /** While calls wait, this looks for those that are cancelled, for late workers, and for the need of another. */
  #review(): void {
    const now = performance.now();
    // After a stall in this process, timers run before the workers' marks are read.
    setImmediate(() => {
      this.#reviewing = undefined;
      this.#waiting.dismiss("cancelled");
      this.#waiting.closeOffers(now);
      if (this.#needsAnother()) this.grow();
      this.#handOut();
    });
  }

  /** A queue of quick calls gains nothing from more than two processes, one working while the other is answered. */
  #needsAnother(): boolean {
    const { oldest, count } = this.#waiting;
    if (!oldest || this.#idle.length > 0) return false;
    const now = performance.now();
    const isStalled = now - this.#quickAt > QUICK.lastsMs || now - oldest.since > QUICK.queueMs;
    const hasRoom = this.#workers.size + this.#starting.size < (isStalled && this.#workers.size > 0 ? this.#most : 2);
    // More starts at once than there are processors would only slow the calls that are running.
    return hasRoom && this.#starting.size < Math.min(count, availableParallelism());
  }

  #trim(): void {
    const spare = Math.min(this.#fewestIdle, this.#workers.size - 1);
    for (const worker of this.#idle.splice(0, Math.max(0, spare))) void worker.end();
    this.#idle = this.#idle.filter((worker) => worker.idle);
    this.#fewestIdle = this.#idle.length;
  }
}
