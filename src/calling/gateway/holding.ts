// What becomes of a plan that is not approved: it goes into the queue, if there is one.
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import { refusal } from "../client/errors.ts";
import { refused } from "../client/results.ts";
import { draftJob, type EffectSettings, type PlannedCall } from "./effect-call.ts";
import { isDenied, type Job, type JobStore, newTicket, PARTLY_DONE } from "./job.ts";
import { storable } from "./jobs.ts";
import { claimKey } from "./key-claims.ts";
import type { GatewayAnswer, PersonVerdict } from "./order.ts";
import { asking, declined, denialOf, denied, howToApprove, nobodyToAsk, queued } from "./unapproved.ts";

/** It is undefined if there was nobody to ask. */
export type Disapproval = Exclude<PersonVerdict, true> | undefined;

const lostRace = (): Failure => failure("OPERATION_IN_PROGRESS", "The same call has just been queued or decided.");

async function enqueue(settings: EffectSettings, planned: PlannedCall): Promise<Job> {
  const { caller, jobs, queueLength } = settings;
  const { call, request, earlier } = planned;
  const { backend, command } = call.order.offer;
  const isWaiting = earlier?.state === "waiting";
  if (isWaiting && earlier.planDigest === request.planDigest) return earlier;
  if (!isWaiting && (await jobs.store.count("waiting", caller)) >= queueLength) {
    const values = { limit: queueLength };
    throw refusal("TOO_MANY_REQUESTS", "{limit} plans are waiting for approval already.", { values });
  }
  const { effect, truncated, summary } = request;
  const draft = draftJob(caller, planned);
  const warnings = draft.wasBegun ? [PARTLY_DONE, ...request.warnings] : request.warnings;
  const shown = { effect, plan: storable(request.plan, command.output), warnings, truncated, summary };
  const review = { ...shown, ticket: newTicket(call.id), folder: backend.folder, askedAt: Date.now() };
  await claimKey(settings, planned);
  const job = await jobs.store.put({ ...draft, review, revision: earlier?.revision });
  if (!job) throw lostRace();
  return job;
}

export async function hold(
  settings: EffectSettings,
  planned: PlannedCall,
  verdict: Disapproval,
): Promise<GatewayAnswer> {
  const { call, request, earlier } = planned;
  const { order, facts } = call;
  const { schemaVersion } = order.offer.command;
  const hasQueue = settings.queueLength > 0;
  facts.approval = verdict === false ? "denied" : verdict || hasQueue ? "pending" : "missing";
  if (verdict) return asking(request, schemaVersion, verdict.question);
  if (earlier && isDenied(earlier) && earlier.planDigest === request.planDigest) {
    Object.assign(facts, denialOf(earlier));
    return denied(earlier, schemaVersion);
  }
  const tell = order.person?.tell;
  if (verdict === false && !tell) return declined(request, schemaVersion);
  const job = hasQueue ? await enqueue(settings, planned) : undefined;
  if (!tell) return job ? queued(job, schemaVersion, order.controls.operationId) : nobodyToAsk(request, schemaVersion);

  const way = job?.review
    ? howToApprove(job.review)
    : `To allow it, start the server with --allow ${request.operation}`;
  const advice = `If nobody was shown the plan of ${request.operation}, the host declined it by itself. ${way}`;
  tell(advice);
  return declined(request, schemaVersion, `Tell the user: ${advice}`);
}

/** Takes a plan out of the queue because its call is running as another job. Approving it would repeat the effect. */
export async function supersede(store: JobStore, waiting: Job): Promise<void> {
  const result = refused(refusal("CANCELLED", "The same call has since run without waiting."), waiting.operation);
  if (!(await store.put({ ...waiting, state: "closed", result, wasBegun: false }))) throw lostRace();
}
