import { availableParallelism } from "node:os";
import type { Launched, Launcher } from "./launch.ts";
import { cancellation } from "./results.ts";
import { Worker, type WorkerSettings } from "./worker.ts";

/** Most calls end sooner than a process starts, so a call waits this long for a busy worker before it gets a new one. */
const WAIT_BEFORE_GROWING_MS = 25;
/** A call is quick within `callMs`. A queue has stalled when none has been for `lastsMs`, or one has waited `queueMs`. */
const QUICK = { callMs: 3, lastsMs: 250, queueMs: 1000 };
/** Workers beyond the first are ended when they have not been needed for this long. */
const SPARE_MS = 60_000;

interface Waiter {
  since: number;
  take(worker: Worker): void;
  fail(reason: unknown): void;
}

/** The warm processes of one tool. Each serves one call at a time, so no handler can reach another's call. */
export class WorkerPool {
  readonly #settings: WorkerSettings;
  readonly #most: number;
  readonly #workers = new Set<Worker>();
  readonly #starting = new Set<Promise<void>>();
  readonly #waiters: Waiter[] = [];
  readonly #closing = new AbortController();
  readonly #trimming = setInterval(() => this.#trim(), SPARE_MS).unref();
  /** The most recently used is last, and is used first. */
  #idle: Worker[] = [];
  #fewestIdle = 0;
  /** When a quick call last ended. */
  #quickAt = 0;
  #growing: NodeJS.Timeout | undefined;

  constructor(settings: WorkerSettings, most: number) {
    this.#settings = settings;
    this.#most = most;
  }

  readonly launch: Launcher = (argv, { stdin, settings: { signal } }, output) =>
    new Promise<Launched>((resolve, reject) => {
      const leave = (): void => {
        this.#waiters.splice(this.#waiters.indexOf(waiter), 1);
        reject(cancellation());
      };
      const waiter: Waiter = {
        since: performance.now(),
        take: (worker) => {
          signal?.removeEventListener("abort", leave);
          const call = worker.run(argv.slice(1), stdin as string | undefined, output);
          const began = performance.now();
          void call.done.then(() => {
            if (performance.now() - began < QUICK.callMs) this.#quickAt = began;
            this.#release(worker);
          });
          resolve(call);
        },
        fail(reason) {
          signal?.removeEventListener("abort", leave);
          reject(reason);
        },
      };
      this.#waiters.push(waiter);
      this.#handOut();
      if (this.#waiters.at(-1) === waiter) signal?.addEventListener("abort", leave);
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
        this.#waiters.shift()?.fail(reason);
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
    if (this.#closing.signal.aborted) for (const waiter of this.#waiters.splice(0)) waiter.fail(cancellation());
    while (this.#waiters.length > 0 && this.#idle.length > 0) {
      const worker = this.#idle.pop() as Worker;
      if (!worker.idle) continue;
      this.#waiters.shift()?.take(worker);
    }
    this.#fewestIdle = Math.min(this.#fewestIdle, this.#idle.length);
    if (this.#waiters.length === 0) return;
    if (this.#workers.size + this.#starting.size === 0) this.grow();
    this.#growing ??= this.#growIfStalled();
  }

  /** A queue of quick calls gains nothing from more than two processes, one working while the other is answered. */
  #growIfStalled(): NodeJS.Timeout {
    return setTimeout(() => {
      this.#growing = undefined;
      const now = performance.now();
      const size = this.#workers.size + this.#starting.size;
      const isStalled = now - this.#quickAt > QUICK.lastsMs || now - (this.#waiters[0]?.since ?? now) > QUICK.queueMs;
      const hasRoom = size < (isStalled && this.#workers.size > 0 ? this.#most : 2);
      // More starts at once than there are processors would only slow the calls that are running.
      if (hasRoom && this.#starting.size < Math.min(this.#waiters.length, availableParallelism())) this.grow();
      this.#handOut();
    }, WAIT_BEFORE_GROWING_MS);
  }

  #trim(): void {
    const spare = Math.min(this.#fewestIdle, this.#workers.size - 1);
    for (const worker of this.#idle.splice(0, Math.max(0, spare))) void worker.end();
    this.#idle = this.#idle.filter((worker) => worker.idle);
    this.#fewestIdle = this.#idle.length;
  }
}
