import { availableParallelism } from "node:os";
import type { WorkerCall } from "../../foundations/contract/worker.ts";
import type { Launched, Launcher, OutputListeners } from "./launch.ts";
import { cancellation } from "./results.ts";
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
/**
 * Waking a process costs more than a small call does, so a worker is offered some waiting reads to go on with. The offer
 * lasts for `ms`, and what the worker has not started by then goes to another.
 */
const OFFER = { ms: 10, calls: 32, inputLength: 4096 };

/** Calls this short are served sooner by one worker, many at a time, than by two that keep waking. */
const TINY_MS = 0.2;

/** Waiting calls that are kept for one worker, until it declines them or is late. */
interface Offer {
  isOpen: boolean;
  until: number;
  waiters: Waiter[];
}

interface Waiter {
  since: number;
  call: WorkerCall;
  output: OutputListeners;
  mayBeOffered: boolean;
  offer: Offer | undefined;
  begin(call: Launched): void;
  fail(reason: unknown): void;
}

/** The warm processes of one tool. Each serves one call at a time, so no handler can reach another's call. */
export class WorkerPool {
  readonly #settings: WorkerSettings;
  readonly #most: number;
  readonly #workers = new Set<Worker>();
  readonly #starting = new Set<Promise<void>>();
  /** The oldest is first. */
  readonly #waiters = new Set<Waiter>();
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

  readonly launch: Launcher = (argv, { stdin, onlyReads, settings: { signal } }, output) =>
    new Promise<Launched>((resolve, reject) => {
      const leave = (): void => {
        if (this.#waiters.delete(waiter)) reject(cancellation());
      };
      const waiter: Waiter = {
        since: performance.now(),
        call: { args: argv.slice(1), stdin: stdin as string | undefined },
        output,
        // An offered call is started again if its worker has to be ended, which is safe only for a read.
        mayBeOffered: onlyReads === true && (stdin?.length ?? 0) <= OFFER.inputLength,
        offer: undefined,
        begin(call) {
          signal?.removeEventListener("abort", leave);
          resolve(call);
        },
        fail(reason) {
          signal?.removeEventListener("abort", leave);
          reject(reason);
        },
      };
      this.#waiters.add(waiter);
      this.#handOut();
      if (this.#waiters.has(waiter)) signal?.addEventListener("abort", leave);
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
        this.#takeWaiter()?.fail(reason);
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

  /** The oldest call that is not being kept for a worker. */
  #takeWaiter(): Waiter | undefined {
    for (const waiter of this.#waiters) {
      if (waiter.offer?.isOpen) continue;
      this.#waiters.delete(waiter);
      return waiter;
    }
    return undefined;
  }

  #handOut(): void {
    if (this.#closing.signal.aborted) {
      for (const waiter of this.#waiters) waiter.fail(cancellation());
      this.#waiters.clear();
    }
    while (this.#idle.length > 0 && !this.#isWorthWaiting()) {
      const worker = this.#idle.at(-1) as Worker;
      const waiter = worker.idle ? this.#takeWaiter() : undefined;
      if (worker.idle && !waiter) break;
      this.#idle.pop();
      if (waiter) this.#give(worker, waiter);
    }
    this.#fewestIdle = Math.min(this.#fewestIdle, this.#idle.length);
    if (this.#waiters.size === 0) return;
    if (this.#workers.size + this.#starting.size === 0) this.grow();
    this.#reviewing ??= setTimeout(() => this.#review(), WAIT_BEFORE_GROWING_MS);
  }

  /** A worker has just been given tiny calls, and will be back for more. */
  #isWorthWaiting(): boolean {
    return this.#paceMs < TINY_MS && this.#latestOffer?.isOpen === true && Date.now() < this.#latestOffer.until;
  }

  /** As many waiting reads as one worker could serve in the time of a quick call. */
  #makeOffer(): Offer {
    const offer: Offer = { isOpen: true, until: Date.now() + OFFER.ms, waiters: [] };
    const most = Math.min(OFFER.calls, Math.floor(QUICK.callMs / this.#paceMs));
    for (const waiter of this.#waiters) {
      if (waiter.offer?.isOpen) continue;
      if (offer.waiters.length >= most || !waiter.mayBeOffered) break;
      waiter.offer = offer;
      offer.waiters.push(waiter);
    }
    return offer;
  }

  #give(worker: Worker, first: Waiter): void {
    const offer = this.#makeOffer();
    const { until, waiters } = offer;
    this.#latestOffer = offer;
    const { args, stdin } = first.call;
    worker.send(waiters.length > 0 ? { args, stdin, offered: waiters.map(({ call }) => call), until } : first.call);

    const began = performance.now();
    let served = 0;
    const onEnd = (goesOn: boolean): void => {
      const next = waiters[served++];
      if (goesOn && next && this.#waiters.delete(next)) {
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

  /** Calls are waiting, so this looks for offers that have run out and for the need of another worker. */
  #review(): void {
    const overdue = Date.now() - OFFER.ms;
    // After a stall in this process, timers run before the workers' marks are read.
    setImmediate(() => {
      this.#reviewing = undefined;
      for (const { offer } of this.#waiters) if (offer && offer.until < overdue) offer.isOpen = false;
      if (this.#needsAnother()) this.grow();
      this.#handOut();
    });
  }

  /** A queue of quick calls gains nothing from more than two processes, one working while the other is answered. */
  #needsAnother(): boolean {
    const [oldest] = this.#waiters;
    if (!oldest || this.#idle.length > 0) return false;
    const now = performance.now();
    const isStalled = now - this.#quickAt > QUICK.lastsMs || now - oldest.since > QUICK.queueMs;
    const hasRoom = this.#workers.size + this.#starting.size < (isStalled && this.#workers.size > 0 ? this.#most : 2);
    // More starts at once than there are processors would only slow the calls that are running.
    return hasRoom && this.#starting.size < Math.min(this.#waiters.size, availableParallelism());
  }

  #trim(): void {
    const spare = Math.min(this.#fewestIdle, this.#workers.size - 1);
    for (const worker of this.#idle.splice(0, Math.max(0, spare))) void worker.end();
    this.#idle = this.#idle.filter((worker) => worker.idle);
    this.#fewestIdle = this.#idle.length;
  }
}
