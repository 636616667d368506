// One caller's commands with effects: each is applied if it is approved, at most once, and is otherwise only planned.
import { setTimeout as sleep } from "node:timers/promises";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { refusal } from "../client/errors.ts";
import { cancellation } from "../client/results.ts";
import type { ApprovalRequest, Approve, CallOptions } from "../client/types.ts";
import { asReplay, Intents } from "./intents.ts";
import { type Job, newTicket } from "./job.ts";
import { type Jobs, storable } from "./jobs.ts";
import type { GatewayAnswer, Logbook, Order, PersonVerdict, Work } from "./order.ts";
import { isAboutOperations } from "./own-keys.ts";
import type { Policy } from "./policy.ts";
import { asking, declined, denialOf, denied, howToApprove, nobodyToAsk, queued } from "./unapproved.ts";

const POLL_MS = 100;
/** The tool of a gateway that has died holds its operation for a moment longer. */
const POLLS_FOR_A_DYING_TOOL = 50;

export interface EffectSettings {
  caller: string;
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

/** What came of asking whether a plan may be applied. */
type Decision =
  | { is: "not-reached" }
  | { is: "replay" }
  | { is: "claimed"; job: Job }
  | { is: "unapproved"; request: ApprovalRequest; verdict: Exclude<PersonVerdict, true> | undefined };

/** Some steps may have run, and a program's same call with no key would run them again. */
function withoutKey(answer: GatewayAnswer, operationId: string): GatewayAnswer {
  if (!answer.error?.retryable || answer.exitCode === EXIT.precondition) return answer;
  const hint = `The call had no operation id, so do not repeat it as it was. To finish it, give ${operationId} as its id.`;
  return { ...answer, error: { ...answer.error, hint, retryable: false } } as GatewayAnswer;
}

/** Nothing was done if the audit log could not be written, and an approval outlasts a failure that is retryable. */
const keepingApproval = (answer: GatewayAnswer): GatewayAnswer =>
  answer.error?.code === "AUDIT_FAILED"
    ? ({ ...answer, error: { ...answer.error, retryable: true } } as GatewayAnswer)
    : answer;

export class Effects {
  readonly #settings: EffectSettings;
  readonly #intents: Intents;

  constructor(settings: EffectSettings) {
    this.#settings = settings;
    this.#intents = new Intents(settings.jobs.store, settings.caller);
  }

  async call(call: EffectCall): Promise<GatewayAnswer> {
    const answer = await this.#follow(call);
    return call.order.fromModel && answer.meta?.replayed ? asReplay(answer) : answer;
  }

  /** Applies a job that has been approved and claimed. */
  async carryOut(job: Job, call: Omit<EffectCall, "id">): Promise<GatewayAnswer> {
    const { facts, announce, work } = call;
    const { operationId, planDigest, review } = job;
    Object.assign(facts, { approval: review ? "approved" : "allowed", approver: review?.decidedBy, planDigest });
    facts.operationId = operationId;
    const approve: Approve = () => {
      announce();
      return true;
    };
    for (let polls = 0; ; polls++) {
      const answer = await this.#send(call, { operationId, approve, expectPlan: planDigest });
      const isHeld = answer.error?.code === "OPERATION_IN_PROGRESS" && polls < POLLS_FOR_A_DYING_TOOL;
      if (!isHeld || work.signal.aborted) return this.#finish(job, keepingApproval(answer), call);
      await sleep(POLL_MS);
    }
  }

  /** Gives back a claimed job that could not be started. */
  async release(job: Job, refusal: GatewayAnswer): Promise<void> {
    await this.#settings.jobs.finish(job, keepingApproval(refusal), {}, false);
  }

  async #follow(call: EffectCall): Promise<GatewayAnswer> {
    const { jobs } = this.#settings;
    const { id, order, work } = call;
    let followedKey: string | undefined;
    for (;;) {
      const job = await jobs.store.get(id);
      const standing = job ? await jobs.standingOf(job) : "open";
      if (!job || standing === "open") return this.#begin(call, job, followedKey);
      if (standing === "ready") {
        const claimed = await jobs.claim(job, () => work.cancel());
        if (claimed) return this.carryOut(claimed, call);
      } else if (standing === "unheard") {
        if (!(await jobs.store.put({ ...job, state: "closed" }))) continue;
        if (!job.result || job.result.error?.code === "APPROVAL_DENIED") Object.assign(call.facts, denialOf(job));
        if (!job.result) return denied(job, order.offer.command.schemaVersion);
        const hasRun = job.result.data !== null && followedKey === undefined;
        return hasRun ? { ...job.result, meta: { ...job.result.meta, replayed: true } } : job.result;
      } else {
        followedKey = job.operationId;
        await sleep(POLL_MS);
        if (!work.signal.aborted) continue;
        if (!jobs.handingOver) await jobs.cancel(id);
        throw cancellation();
      }
    }
  }

  async #begin(call: EffectCall, earlier: Job | undefined, followedKey: string | undefined): Promise<GatewayAnswer> {
    // If the job that this call waited for was cancelled, the call gets that result and does not start the work again.
    if (followedKey !== undefined && earlier?.result) return earlier.result;
    const key = call.order.controls.operationId ?? followedKey ?? call.own?.operationId;
    const attempt = async (operationId: string): Promise<{ answer: GatewayAnswer; wasApproved: boolean }> => {
      const outcome: { decision: Decision } = { decision: { is: "not-reached" } };
      const approve: Approve = async (request) => {
        outcome.decision = await this.#decide(call, request, operationId, earlier);
        if (outcome.decision.is === "claimed") call.announce();
        return outcome.decision.is !== "unapproved";
      };
      const expectPlan = call.order.controls.expectPlan ?? call.order.person?.repliesTo;
      // Some plans differ each time they are made, so the plan in the queue is kept for as long as it is still valid.
      const waiting = expectPlan === undefined && earlier?.state === "waiting" ? earlier.planDigest : undefined;
      let answer = await this.#send(call, { operationId, approve, expectPlan: expectPlan ?? waiting });
      const isStale = waiting && outcome.decision.is === "not-reached" && answer.error?.code === "PLAN_CHANGED";
      if (isStale) answer = await this.#send(call, { operationId, approve });
      const { decision } = outcome;
      if (decision.is === "claimed") {
        const ending = operationId === call.own?.operationId ? withoutKey(answer, operationId) : answer;
        return { answer: await this.#finish(decision.job, ending, call), wasApproved: true };
      }
      if (decision.is !== "unapproved") return { answer, wasApproved: decision.is === "replay" };
      return { answer: await this.#hold(call, decision, operationId, earlier), wasApproved: false };
    };
    if (key !== undefined) return (await attempt(key)).answer;
    const { offer, input } = call.order;
    const { signal } = call.work;
    const rehearse = (operationId?: string): Promise<GatewayAnswer> =>
      offer.backend.send(offer.command.path, input, { operationId, dryRun: true, signal });
    return this.#intents.call(call.id, { rehearse, attempt, signal });
  }

  async #decide(call: EffectCall, request: ApprovalRequest, key: string, earlier: Job | undefined): Promise<Decision> {
    const { policy, jobs } = this.#settings;
    const { order, work, facts, own } = call;
    facts.planDigest = request.planDigest;
    // A replay changes nothing, so nobody is asked twice.
    if (request.replayed) {
      facts.approval = "not-needed";
      return { is: "replay" };
    }
    // The summary of an undo is that of the steps which it reverses, so it says nothing of what will be deleted.
    const isAllowed = policy.allows(
      request.operation,
      isAboutOperations(order.offer.command) ? undefined : request.summary,
    );
    const verdict = isAllowed || (await order.person?.ask(request));
    if (verdict !== true) return { is: "unapproved", request, verdict };

    if (work.signal.aborted) throw cancellation();
    Object.assign(facts, { approval: isAllowed ? "allowed" : "approved", operationId: key });
    const draft = this.#draft(call, request, key);
    const job = await jobs.claim(own ? { ...draft, id: own.id } : { ...draft, revision: earlier?.revision }, () =>
      work.cancel(),
    );
    if (job) return { is: "claimed", job };
    throw failure("OPERATION_IN_PROGRESS", "The same call is being applied already.");
  }

  /** Answers for a plan that was not approved, and queues it if there is a queue. */
  async #hold(
    call: EffectCall,
    { request, verdict }: Extract<Decision, { is: "unapproved" }>,
    key: string,
    earlier: Job | undefined,
  ): Promise<GatewayAnswer> {
    const { order, facts } = call;
    const { schemaVersion } = order.offer.command;
    const hasQueue = this.#settings.queueLength > 0;
    facts.approval = verdict === false ? "denied" : verdict || hasQueue ? "pending" : "missing";
    if (verdict) return asking(request, schemaVersion, verdict.question);
    const tell = order.person?.tell;
    if (verdict === false && !tell) return declined(request, schemaVersion);
    const job = hasQueue ? await this.#enqueue(call, request, key, earlier) : undefined;
    if (!tell) return job ? queued(job, schemaVersion) : nobodyToAsk(request, schemaVersion);

    const way = job?.review
      ? howToApprove(job.review)
      : `To allow it, start the server with --allow ${request.operation}`;
    const advice = `If nobody was shown the plan of ${request.operation}, the host declined it by itself. ${way}`;
    tell(advice);
    return declined(request, schemaVersion, `Tell the user: ${advice}`);
  }

  async #enqueue(call: EffectCall, request: ApprovalRequest, key: string, earlier: Job | undefined): Promise<Job> {
    const { caller, jobs, queueLength } = this.#settings;
    const { backend, command } = call.order.offer;
    const isWaiting = earlier?.state === "waiting";
    if (isWaiting && earlier.planDigest === request.planDigest) return earlier;
    if (!isWaiting && (await jobs.store.count("waiting", caller)) >= queueLength) {
      const values = { limit: queueLength };
      throw refusal("TOO_MANY_REQUESTS", "{limit} plans are waiting for approval already.", { values });
    }
    const { effect, warnings, truncated, summary } = request;
    const shown = { effect, plan: storable(request.plan, command.output), warnings, truncated, summary };
    const review = { ...shown, ticket: newTicket(call.id), folder: backend.folder, askedAt: Date.now() };
    const job = await jobs.store.put({ ...this.#draft(call, request, key), review, revision: earlier?.revision });
    if (job) return job;
    throw failure("OPERATION_IN_PROGRESS", "The same call has just been queued or decided.");
  }

  #draft({ id, order }: EffectCall, { operation, planDigest }: ApprovalRequest, operationId: string): Job {
    const { caller } = this.#settings;
    const { input, offer } = order;
    return { id, state: "waiting", caller, backend: offer.backend.identity, operation, input, operationId, planDigest };
  }

  #send({ order, work }: Omit<EffectCall, "id">, more: CallOptions): Promise<GatewayAnswer> {
    const { offer, input, controls, sink } = order;
    const { fields, schemaVersion } = controls;
    const options = { fields, schemaVersion, signal: work.signal, onProgress: work.onProgress, ...more };
    return offer.backend.send(offer.command.path, input, options, sink);
  }

  async #finish(job: Job, answer: GatewayAnswer, { order, work }: Omit<EffectCall, "id">): Promise<GatewayAnswer> {
    const mayHaveChanged = !answer.meta?.replayed && answer.exitCode !== EXIT.precondition;
    // The result must go out even if the store is out of reach.
    if (mayHaveChanged) await this.#intents.noteEffect(job.operationId).catch(() => {});
    const isStored = await this.#settings.jobs.finish(job, answer, order.offer.command.output, work.isAttended());
    return isStored ? { ...answer, isStored } : answer;
  }
}
