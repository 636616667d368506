// Lets work outlast the caller's patience or connection, and lets the same call find it again.
import type { Attendance, GatewayAnswer, Order, Work } from "./order.ts";

/** How long an answer waits for a caller who is away. */
const KEPT_MS = 10 * 60_000;

/** `collected`: the answer has been heard or stored, so the same call is new work. It can still be looked up. */
type Presence = "attended" | "unattended" | "collected";

/** A signal costs as much to make as a small call does, so one that a read has finished with serves the next. */
const spareControllers: AbortController[] = [];
const NEVER_ABORTED = new AbortController().signal;

export class LongWork implements Work {
  presence: Presence = "unattended";
  answer: GatewayAnswer | undefined;
  /** How many effects its caller had applied when it began. */
  effectsBefore = 0;
  readonly done: Promise<GatewayAnswer>;
  readonly operation: string;
  readonly hasEffects: boolean;
  readonly onProgress: Work["onProgress"];
  #stop: AbortController | undefined = spareControllers.pop() ?? new AbortController();
  #attendance: Attendance | undefined;

  constructor(order: Order, hasEffects: boolean, perform: (work: Work) => Promise<GatewayAnswer>) {
    this.hasEffects = hasEffects;
    this.operation = order.offer.command.operation;
    this.onProgress = order.onProgress && ((completed, total) => this.#attendance?.onProgress?.(completed, total));
    this.done = perform(this).then((answer) => {
      this.answer = answer;
      if (!hasEffects && this.#stop && !this.signal.aborted) {
        spareControllers.push(this.#stop);
        this.#stop = undefined;
      }
      return answer;
    });
  }

  get signal(): AbortSignal {
    return this.#stop?.signal ?? NEVER_ABORTED;
  }

  cancel(): void {
    this.#stop?.abort();
  }

  isAttended(): boolean {
    return this.presence === "attended";
  }

  /** Gives the answer, or nothing if the caller has left or run out of patience first. */
  attend(attendance: Attendance, usualPatienceMs: number): Promise<GatewayAnswer | undefined> {
    const { signal, gone, patienceMs = usualPatienceMs } = attendance;
    this.presence = "attended";
    this.#attendance = attendance;
    return new Promise((resolve, reject) => {
      const leave = (presence: Presence): boolean => {
        if (this.#attendance !== attendance) return false;
        clearTimeout(timer);
        if (!(gone?.aborted && attendance.cancelsAfterDrop)) signal?.removeEventListener("abort", cancel);
        gone?.removeEventListener("abort", drop);
        this.presence = presence;
        this.#attendance = undefined;
        return true;
      };
      const cancel = (): void => this.cancel();
      const detach = (): void => void (leave("unattended") && resolve(undefined));
      const drop = this.hasEffects ? detach : cancel;
      const timer = patienceMs < 2 ** 31 ? setTimeout(detach, patienceMs).unref() : undefined;
      signal?.addEventListener("abort", cancel);
      gone?.addEventListener("abort", drop);
      if (gone?.aborted) drop();
      else if (signal?.aborted) cancel();
      this.done.then(
        (answer) => leave("collected") && resolve(answer),
        (error) => leave("collected") && reject(error),
      );
    });
  }
}

/** One caller's work that can be found by its id. */
export class Shelf {
  readonly #works = new Map<string, LongWork>();
  readonly #most: number;

  constructor(most: number) {
    this.#most = most;
  }

  get isEmpty(): boolean {
    return this.#works.size === 0;
  }

  get(id: string): LongWork | undefined {
    return this.#works.get(id);
  }

  keep(id: string, work: LongWork): void {
    this.#works.delete(id);
    this.#works.set(id, work);
    const forget = (): void => void (this.#works.get(id) === work && this.#works.delete(id));
    work.done.then((answer) => {
      if (work.presence !== "unattended") return forget();
      if (answer.isStored || work.signal.aborted) work.presence = "collected";
      setTimeout(forget, KEPT_MS).unref();
      for (const [old, { answer }] of this.#works) if (answer && this.#works.size > this.#most) this.#works.delete(old);
    }, forget);
  }
}
