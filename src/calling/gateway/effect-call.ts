// One call of a command with effects, as the code that applies it and the code that queues it both see it.
import type { ApprovalRequest } from "../client/types.ts";
import { type Job, mayBePartlyDone } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import type { Logbook, Order, Work } from "./order.ts";
import type { Policy } from "./policy.ts";

export interface EffectSettings {
  caller: string;
  /** Its keys are apart from those of other callers. */
  ownKeys: boolean;
  policy: Policy;
  jobs: Jobs;
  /** How many plans may wait for a person. With none, there is no queue. */
  queueLength: number;
}

export interface EffectCall extends Logbook {
  order: Order;
  work: Work;
  /** The job that the same call has, if it has one. */
  id: string;
  /** The new job id and operation id for a program's call that gave no key. A call that has to queue uses `id` instead. */
  own?: { id: string; operationId: string } | undefined;
}

/** A call whose plan has been made. */
export interface PlannedCall {
  call: EffectCall;
  request: ApprovalRequest;
  operationId: string;
  /** The job that the same call left before. */
  earlier: Job | undefined;
}

export function draftJob(caller: string, { call, request, operationId, earlier }: PlannedCall): Job {
  const { input, offer } = call.order;
  const { operation, planDigest } = request;
  const backend = offer.backend.identity;
  const wasBegun = earlier?.operationId === operationId && mayBePartlyDone(earlier);
  return { id: call.id, state: "waiting", caller, backend, operation, input, operationId, planDigest, wasBegun };
}
