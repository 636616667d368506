// An effect that waits for a person or is being applied, in the form in which it outlives a gateway.
import { digestJson } from "../../foundations/codec/digest.ts";
import type { ApprovalRequest, Input, Result } from "../client/types.ts";

/**
 * A plan that needs a person is `waiting`, and then `approved` or `denied`. One that the policy allows starts as
 * `running`. A job is `done` until its caller has heard how it ended, and `closed` after that.
 */
export type JobState = "waiting" | "approved" | "denied" | "running" | "done" | "closed";

/** How long a plan waits, an approval holds, and a result is kept. */
export const KEPT_MS = 86_400_000;

/** What a person is shown. */
export interface Review extends Pick<ApprovalRequest, "effect" | "plan" | "warnings" | "truncated" | "summary"> {
  /** Names this plan and no other: a new plan for the same call gets a new ticket. */
  ticket: string;
  folder: string;
  askedAt: number;
  /** Who approved or denied it. */
  decidedBy?: string;
}

/** What the store needs to know of a job, and of anything else that gateways keep beside their jobs. */
export interface Stored {
  id: string;
  state: string;
  caller: string;
  /** Changes with every write. It is undefined for what has never been stored. */
  revision?: number | undefined;
}

export interface Job extends Stored {
  /** The same call from the same caller has the same id, in every gateway. */
  id: string;
  state: JobState;
  /** The `identity` of the backend that can run it. */
  backend: string;
  operation: string;
  input: Input;
  operationId: string;
  planDigest: string;
  review?: Review | undefined;
  /** The gateway that took it last. */
  holder?: string;
  /** Asks its holder to stop. */
  cancelled?: boolean;
  result?: Result | undefined;
  /** An earlier job for the same operation had begun when it was stopped. */
  wasBegun?: boolean | undefined;
}

export interface JobStore {
  get<Row extends Stored = Job>(id: string): Promise<Row | undefined>;
  /** Oldest first. */
  list(state: JobState): Promise<Job[]>;
  count(state: JobState, caller: string): Promise<number>;
  /** Stores a job unless the stored one has changed since it was read, and gives it with its new revision. */
  put<Row extends Stored = Job>(row: NoInfer<Row>): Promise<Row | undefined>;
  /** Removes a job, unless it has changed since it was read. */
  remove(row: Stored): Promise<void>;
  /** Removes the jobs that were last written before a time, except those that are running. */
  expire(before: number): Promise<void>;
  /** This process's name as a holder. */
  holder(): Promise<string>;
  isAlive(holder: string): Promise<boolean>;
  close(): Promise<void>;
}

/** A denied job has no result until its denial is in the audit log. */
export const isDenied = ({ state, result }: Job): boolean =>
  result ? result.error?.code === "APPROVAL_DENIED" : state === "denied" || state === "closed";

export const PARTLY_DONE = "PARTLY_DONE: This operation was begun and then stopped, so a part of its plan may be done.";

/** Whether a gateway began the job's operation, and it has not come to an ending of its own. */
export function mayBePartlyDone({ holder, wasBegun, result }: Job): boolean {
  const wasStopped = !result || result.error?.code === "CANCELLED" || result.error?.code === "APPROVAL_DENIED";
  return (holder !== undefined || wasBegun === true) && wasStopped;
}

/** What an answer that the gateway makes up for a stopped job must tell its caller. */
export const partlyDoneOf = (job: Job): Partial<Result> =>
  mayBePartlyDone(job) ? { warnings: [PARTLY_DONE], meta: { operationId: job.operationId } } : {};

/** The same for the same values, whatever the order of their keys. */
export const identityOf = (...values: unknown[]): string => digestJson(values).slice(0, 24);

export const newTicket = (jobId: string): string => `${jobId}-${crypto.randomUUID().slice(0, 8)}`;
export const jobIdOf = (ticket: string): string => ticket.split("-")[0] as string;
