import { type Failure, failure } from "../../foundations/contract/failure.ts";

export type Ending = { data: unknown; failure?: undefined } | { failure: Failure };

/** How long a stopped handler and then its clean-ups may take, together. */
export const GRACE_MS = 2000;

interface Hooks {
  /** Writes the ending. Called exactly once. */
  finish(ending: Ending): void;
  cleanUpFailed(thrown: unknown): void;
}

/** Decides when a run is over: when its work settles or is stopped, and its clean-ups have run or had their time. */
export class Lifetime {
  /** Set while a stop would reach the handler as a throw, so that its `finally` blocks are worth waiting for. */
  unwinds = false;
  /** The first ending wins. */
  #ending: Ending | undefined;
  #stopReason: Error | undefined;
  #finished = false;
  #deadline: number | undefined;
  readonly #began = Date.now();
  readonly #hooks: Hooks;
  readonly #cleanUps: (() => unknown)[] = [];
  readonly #timers: NodeJS.Timeout[] = [];
  #controller: AbortController | undefined;
  #closing = false;
  #graceEnds = Number.POSITIVE_INFINITY;

  constructor(hooks: Hooks) {
    this.#hooks = hooks;
  }

  /** The work has settled or been stopped. Its clean-ups may still be running. */
  get stopped(): boolean {
    return this.#ending !== undefined;
  }

  /** Why the work was stopped from outside. */
  get stopReason(): Error | undefined {
    return this.#stopReason;
  }

  get finished(): boolean {
    return this.#finished;
  }

  /** When the run must end, as `Date.now()` counts. */
  get deadline(): number | undefined {
    return this.#deadline;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#stopReason) this.#controller.abort(this.#stopReason);
    return this.#controller.signal;
  }

  /** Whether the handler can learn that it should stop. If it cannot, waiting for it gains nothing. */
  get listening(): boolean {
    return this.#controller !== undefined || this.unwinds;
  }

  get cleanUps(): number {
    return this.#cleanUps.length;
  }

  defer(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  after(ms: number, action: () => void): NodeJS.Timeout {
    // Node.js fires at once for a delay that does not fit in 32 bits, and warns of one below zero.
    const timer = setTimeout(action, Math.min(Math.max(ms, 0), 2 ** 31 - 1));
    this.#timers.push(timer);
    return timer;
  }

  /** The time counts from the start of the run. */
  setDeadline(ms: number): NodeJS.Timeout {
    this.#deadline = this.#began + ms;
    return this.after(this.#deadline - Date.now(), () => this.cancel(this.timedOut()));
  }

  timedOut(): Failure {
    const seconds = ((this.#deadline ?? 0) - this.#began) / 1000;
    return failure("TIMEOUT", "The run did not finish within {seconds} s.", {
      values: { seconds },
      hint: "Allow more time with --timeout.",
    });
  }

  cancel(reason: Failure): void {
    this.stop({ failure: reason }, reason);
  }

  /** Busy code keeps the deadline's timer from running. */
  cancelIfLate(): void {
    if (this.#deadline !== undefined && Date.now() >= this.#deadline) this.cancel(this.timedOut());
  }

  throwIfStopped(): void {
    if (this.#stopReason) throw this.#stopReason;
  }

  #beginGrace(): void {
    if (this.#graceEnds !== Number.POSITIVE_INFINITY) return;
    this.#graceEnds = Date.now() + GRACE_MS;
    this.after(GRACE_MS, () => this.finishNow());
  }

  stop(ending: Ending, reason: Error): void {
    if (this.#ending) return;
    this.#ending = ending;
    this.#stopReason = reason;
    this.#controller?.abort(reason);
    if (!this.listening) return void this.#close();
    this.#beginGrace();
    if (this.#cleanUps.length > 0) this.after(GRACE_MS / 2, () => this.#close());
  }

  settle(ending: Ending): void {
    this.#ending ??= ending;
    void this.#close();
  }

  async #close(): Promise<void> {
    if (this.#closing || this.#finished) return;
    this.#closing = true;
    if (this.#cleanUps.length > 0) this.#beginGrace();
    // The caller may be in the middle of an emit or a write, which must unwind first.
    await undefined;
    for (let cleanUp = this.#cleanUps.pop(); cleanUp; cleanUp = this.#cleanUps.pop()) {
      try {
        await cleanUp();
      } catch (thrown) {
        this.#hooks.cleanUpFailed(thrown);
      }
    }
    this.finishNow();
  }

  /** For a thread that is stuck, where no timer or promise will ever run. */
  finishIfOverdue(): void {
    const nothingToWaitFor = this.#stopReason && !this.listening && this.#cleanUps.length === 0;
    if (nothingToWaitFor || Date.now() > this.#graceEnds - (this.#closing ? 0 : GRACE_MS / 2)) this.finishNow();
  }

  /** Ends without waiting. Clean-ups that have not run are started, and get no further than their first `await`. */
  finishNow(): void {
    if (this.#finished || !this.#ending) return;
    for (let cleanUp = this.#cleanUps.pop(); cleanUp; cleanUp = this.#cleanUps.pop()) {
      try {
        Promise.resolve(cleanUp()).catch(() => {});
      } catch (thrown) {
        this.#hooks.cleanUpFailed(thrown);
      }
    }
    this.#finished = true;
    for (const timer of this.#timers) clearTimeout(timer);
    this.#hooks.finish(this.#ending);
  }
}
