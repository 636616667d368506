// The queue as a person sees it. No interface of a gateway leads here, so no caller can approve.
import { Failure, failure } from "../../foundations/contract/failure.ts";
import { type Job, type JobStore, jobIdOf, KEPT_MS, partlyDoneOf, type Review } from "./job.ts";

export const APPROVAL_NOT_FOUND = { exit: 3, retryable: false, summary: "No plan is waiting under that id" } as const;

/** A plan that waits for a person. */
export interface Approval extends Omit<Review, "ticket" | "decidedBy" | "askedAt"> {
  id: string;
  caller: string;
  operation: string;
  input: Record<string, unknown>;
  planDigest: string;
  askedAt: string;
}

const isWaiting = ({ state, review }: Job): boolean =>
  state === "waiting" && Date.now() - (review?.askedAt ?? 0) < KEPT_MS;

function approvalOf({ caller, operation, input, planDigest, review }: Job): Approval {
  const { ticket: id, askedAt, ...shown } = review as Review;
  return { id, caller, operation, input, planDigest, askedAt: new Date(askedAt).toISOString(), ...shown };
}

export class ApprovalQueue {
  readonly #store: JobStore;

  constructor(store: JobStore) {
    this.#store = store;
  }

  /** Oldest first. */
  async list(): Promise<Approval[]> {
    return (await this.#store.list("waiting")).filter(isWaiting).map(approvalOf);
  }

  async show(id: string): Promise<Approval> {
    return approvalOf(await this.#waiting(id));
  }

  /** Approves or denies exactly the plan that `show` gave for this id. `by` goes into the audit log. */
  async decide(id: string, decision: "approved" | "denied", by: string): Promise<void> {
    if (decision !== "approved" && decision !== "denied") {
      throw failure("INVALID_ARGUMENTS", 'The decision must be "approved" or "denied".');
    }
    for (;;) {
      const job = await this.#waiting(id);
      if (await this.#store.put({ ...job, state: decision, review: { ...(job.review as Review), decidedBy: by } }))
        return;
    }
  }

  /** Takes back an approval that no gateway is acting on. Its caller then hears that the plan was denied. */
  async withdraw(id: string, by: string): Promise<void> {
    for (;;) {
      const job = await this.#idle(id);
      if (await this.#store.put({ ...job, state: "denied", review: { ...(job.review as Review), decidedBy: by } }))
        return;
    }
  }

  /** The plan that `withdraw` would take back. Its one warning, if any, is that a part of it may be done. */
  async showApproved(id: string): Promise<Approval> {
    const job = await this.#idle(id);
    return { ...approvalOf(job), warnings: partlyDoneOf(job).warnings ?? [] };
  }

  close(): Promise<void> {
    return this.#store.close();
  }

  async #idle(id: string): Promise<Job> {
    const job = await this.#store.get(jobIdOf(id));
    if (job?.review?.ticket === id) {
      const wasLeft = job.state === "running" && !(await this.#store.isAlive(job.holder as string));
      if (job.state === "approved" || wasLeft) return job;
    }
    throw new Failure("APPROVAL_NOT_FOUND", APPROVAL_NOT_FOUND, "No approved plan is waiting for a gateway as {id}.", {
      values: { id: id.slice(0, 64) },
    });
  }

  async #waiting(id: string): Promise<Job> {
    const job = await this.#store.get(jobIdOf(id));
    if (job && isWaiting(job) && job.review?.ticket === id) return job;
    const isReplaced = job !== undefined && isWaiting(job);
    const message = isReplaced
      ? "The plan of {id} has changed since, and now waits as {now}."
      : "No plan is waiting as {id}. It may have been decided, or have expired.";
    throw new Failure("APPROVAL_NOT_FOUND", APPROVAL_NOT_FOUND, message, {
      values: { id: id.slice(0, 64), now: job?.review?.ticket ?? "" },
      hint: "See sobre approvals list, with the same SOBRE_STATE as the gateway.",
    });
  }
}
