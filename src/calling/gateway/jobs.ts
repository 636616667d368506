// Claims, finishes and cancels the jobs that one gateway applies.
import { setTimeout as sleep } from "node:timers/promises";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { withoutRevealed } from "../../foundations/contract/revealed.ts";
import { placeOf } from "../../foundations/schema/place.ts";
import { withoutSecrets } from "../../foundations/schema/values.ts";
import { cancellation, refused } from "../client/results.ts";
import type { Result } from "../client/types.ts";
import { boundedEnvelope } from "./bounded-envelope.ts";
import { type Job, type JobStore, partlyDoneOf } from "./job.ts";

const STORED_RESULT_BYTES = 1024 * 1024;
export const POLL_MS = 100;
/** Another gateway hears of a cancellation within a second, and its tool then has two to stop. */
const POLLS_FOR_STOPPING = 50;

/** What a call must do about the job that has its id. */
export type Standing =
  /** A living gateway is applying it. */
  | "underway"
  /** It is approved, and nobody is applying it. */
  | "ready"
  /** It has ended, or was denied, and its caller has not heard. */
  | "unheard"
  /** It is waiting or closed, so the call plans afresh. */
  | "open";

export const storable = (data: unknown, output: JsonSchema): unknown =>
  withoutSecrets(data, placeOf(output), "[redacted]");

export class Jobs {
  readonly store: JobStore;
  /**
   * Once the gateway is stopping, a job that is interrupted is left for the next one to finish. Where jobs do not outlive
   * the gateway, there is no next one, and this stays at `serving`.
   */
  phase: "serving" | "draining" | "cut-off" = "serving";
  readonly #held = new Map<string, () => void>();

  constructor(store: JobStore) {
    this.store = store;
  }

  async standingOf({ id, state, holder, review, result }: Job): Promise<Standing> {
    if (state === "running") {
      if (this.#held.has(id)) return "underway";
      const isElsewhere = (await this.store.isAlive(holder as string)) && holder !== (await this.store.holder());
      return isElsewhere ? "underway" : "ready";
    }
    if (state === "done" || state === "denied") return "unheard";
    // An approval covers its one operation until that has ended for good.
    return state === "approved" || (state === "closed" && review && result?.error?.retryable) ? "ready" : "open";
  }

  /** Takes a job, unless another call came first. `cancel` is how its work is stopped. */
  async claim(job: Job, cancel: () => void): Promise<Job | undefined> {
    if (this.#held.has(job.id)) return undefined;
    this.#held.set(job.id, cancel);
    let claimed: Job | undefined;
    try {
      claimed = await this.store.put({
        ...job,
        state: "running",
        holder: await this.store.holder(),
        result: undefined,
      });
      return claimed;
    } finally {
      if (!claimed) this.#held.delete(job.id);
    }
  }

  /** Gives up a claimed job as it is, for a later sweep to take. */
  release({ id }: Job): void {
    this.#held.delete(id);
  }

  /** Records how a claimed job ended, and tells whether the store now keeps that for a caller who is away. */
  async finish(claimed: Job, result: Result, output: JsonSchema, isHeard: boolean): Promise<boolean> {
    const wasCancelled = result.error?.code === "CANCELLED" && !result.error.retryable;
    try {
      const job = await this.store.get(claimed.id);
      if (!job || job.holder !== claimed.holder) return false;
      if (isHeard && !job.review && !job.cancelled) return await this.store.remove(job).then(() => false);
      const masked = withoutRevealed({ ...result, data: storable(result.data, output) });
      const bounded = boundedEnvelope(masked, output, STORED_RESULT_BYTES);
      const stored = { ...bounded, exitCode: result.exitCode, stderr: "" } as Result;
      const state = isHeard || wasCancelled ? "closed" : "done";
      return (await this.store.put({ ...job, state, cancelled: false, result: stored }))?.state === "done";
    } catch {
      // The effect has happened, so its result must still go out. The job stays running, and is replayed later.
      return false;
    } finally {
      this.#held.delete(claimed.id);
    }
  }

  /** Stops a job in whichever gateway it is, or takes it out of the queue. */
  async cancel(id: string): Promise<void> {
    for (let job = await this.store.get(id); job; job = await this.store.get(id)) {
      if (job.result || job.state === "denied") return;
      const ended = { state: "closed", result: refused(cancellation(), job.operation, partlyDoneOf(job)) } as const;
      const change = (await this.standingOf(job)) === "underway" ? { cancelled: true } : ended;
      if (await this.store.put({ ...job, ...change })) return this.#held.get(id)?.();
    }
  }

  /** Cancels a job, waits for it to stop, and gives its result if it has one by then. */
  async stop(id: string): Promise<Result | undefined> {
    await this.cancel(id);
    for (let polls = 0; ; polls++) {
      const job = await this.store.get(id);
      if (job?.state !== "running" || polls === POLLS_FOR_STOPPING) return job?.result;
      await sleep(POLL_MS);
    }
  }

  /** Passes on the cancellations that other gateways have stored, and gives the jobs that need a gateway. */
  async sweep(): Promise<Job[]> {
    const ready = await this.store.list("approved");
    for (const job of await this.store.list("running")) {
      if (job.cancelled) await this.cancel(job.id);
      else if ((await this.standingOf(job)) === "ready") ready.push(job);
    }
    return ready;
  }
}
