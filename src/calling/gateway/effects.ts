// One caller's commands with effects: each is applied if it is approved, at most once, and is otherwise only planned.
import { setTimeout as sleep } from "node:timers/promises";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { cancellation, refused } from "../client/results.ts";
import type { Approve, CallOptions } from "../client/types.ts";
import { draftJob, type EffectCall, type EffectSettings, type PlannedCall } from "./effect-call.ts";
import { type Disapproval, hold, supersede } from "./holding.ts";
import { asReplay, type EffectSteps, Intents, NOT_A_RETRY } from "./intents.ts";
import { identityOf, isDenied, type Job, mayBePartlyDone, partlyDoneOf } from "./job.ts";
import { POLL_MS } from "./jobs.ts";
import { requireFreeKey } from "./key-claims.ts";
import type { GatewayAnswer } from "./order.ts";
import { isAboutOperations } from "./own-keys.ts";
import { denialOf, denied } from "./unapproved.ts";
import { resumable, stillRunning, wasSignalled, withoutKey } from "./unfinished.ts";

/** The tool of a gateway that has died holds its operation for a moment longer. */
const POLLS_FOR_A_DYING_TOOL = 50;
const LEFT_FOR_THE_NEXT = "This gateway is stopping, and the next one goes on with the work.";

/** What came of asking whether a plan may be applied. */
type Decision =
  | { is: "not-reached" }
  | { is: "replay" }
  | { is: "claimed"; job: Job }
  | { is: "unapproved"; planned: PlannedCall; verdict: Disapproval };

/** It leaves out the tool's command line, so that a retry is known even if that has been edited. */
const intentOf = ({ order: { offer, input } }: EffectCall, caller: string): string =>
  identityOf(caller, offer.backend.folder, offer.command.operation, input);

export class Effects {
  /** How many of this caller's calls may have changed something. */
  applied = 0;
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
      if (answer.error?.code === "AUDIT_FAILED") {
        // Nothing was done, so the job is tried again once the log can be written.
        this.#settings.jobs.release(job);
        return answer;
      }
      const isHeld = answer.error?.code === "OPERATION_IN_PROGRESS" && polls < POLLS_FOR_A_DYING_TOOL;
      if (!isHeld || work.signal.aborted) return this.#finish(job, answer, call);
      await sleep(POLL_MS);
    }
  }

  async #follow(call: EffectCall): Promise<GatewayAnswer> {
    const { jobs } = this.#settings;
    const { id, work } = call;
    let followedKey: string | undefined;
    for (;;) {
      const job = await jobs.store.get(id);
      const standing = job ? await jobs.standingOf(job) : "open";
      if (!job || standing === "open") return this.#begin(call, job, followedKey);
      if (standing === "ready") {
        const claimed = await jobs.claim(job, () => work.cancel());
        if (claimed) return this.#remembered(call, job, await this.carryOut(claimed, call));
      } else if (standing === "unheard") {
        if (!(await jobs.store.put({ ...job, state: "closed" }))) continue;
        return this.#collect(call, job, followedKey === undefined);
      } else {
        followedKey = job.operationId;
        await sleep(POLL_MS);
        if (!work.signal.aborted) continue;
        if (jobs.phase === "cut-off") return stillRunning(job.operation, id, job);
        return (await jobs.stop(id)) ?? refused(cancellation(), job.operation, partlyDoneOf(job));
      }
    }
  }

  /** Gives the ending of a job. It is a replay unless this call was waiting as the job ended. */
  async #collect(call: EffectCall, job: Job, isReplay: boolean): Promise<GatewayAnswer> {
    const { result } = job;
    if (!result || isDenied(job)) {
      Object.assign(call.facts, denialOf(job));
      return denied(job, call.order.offer.command.schemaVersion);
    }
    if (!isReplay || result.data === null) return this.#remembered(call, job, result);
    const now = await this.#rehearser(call)(job.operationId);
    if (now.error?.code === "OPERATION_UNDONE") return now;
    return this.#remembered(call, job, { ...result, meta: { ...result.meta, replayed: true } });
  }

  /** A model that repeats a call which went through the queue is answered as it would be for any other. */
  async #remembered(call: EffectCall, job: Job, answer: GatewayAnswer): Promise<GatewayAnswer> {
    const { order, work } = call;
    if (job.review && order.fromModel && order.controls.operationId === undefined) {
      const steps = { rehearse: this.#rehearser(call), signal: work.signal };
      // The result must go out even if the store is out of reach.
      await this.#intents.adopt(intentOf(call, job.caller), job.operationId, answer, steps).catch(() => {});
    }
    return answer;
  }

  #rehearser({ order: { offer, input }, work: { signal } }: EffectCall): EffectSteps["rehearse"] {
    return (operationId) => offer.backend.send(offer.command.path, input, { operationId, dryRun: true, signal });
  }

  async #begin(call: EffectCall, earlier: Job | undefined, followedKey: string | undefined): Promise<GatewayAnswer> {
    // If the job that this call waited for was cancelled, the call gets that result and does not start the work again.
    if (followedKey !== undefined && earlier?.result) return earlier.result;
    const given = call.order.controls.operationId ?? followedKey;
    const key = given ?? (await this.#unfinishedKey(call, earlier)) ?? call.own?.operationId;
    const attempt = async (operationId: string): Promise<{ answer: GatewayAnswer; wasApproved: boolean }> => {
      const outcome: { decision: Decision } = { decision: { is: "not-reached" } };
      const approve: Approve = async (request) => {
        outcome.decision = await this.#decide({ call, request, operationId, earlier });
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
        return { answer: await this.#finish(decision.job, answer, call), wasApproved: true };
      }
      if (decision.is !== "unapproved") return { answer, wasApproved: decision.is === "replay" };
      return { answer: await hold(this.#settings, decision.planned, decision.verdict), wasApproved: false };
    };
    if (key !== undefined) return (await attempt(key)).answer;
    const steps = { rehearse: this.#rehearser(call), attempt, signal: call.work.signal };
    return this.#intents.call(intentOf(call, this.#settings.caller), steps);
  }

  /** A call with no key goes on with the operation that its queued plan began, instead of running those steps again. */
  async #unfinishedKey(call: EffectCall, earlier: Job | undefined): Promise<string | undefined> {
    if (!earlier || !mayBePartlyDone(earlier)) return undefined;
    const { error, meta } = await this.#rehearser(call)(earlier.operationId);
    const isOver = meta?.replayed || NOT_A_RETRY.has(error?.code ?? "");
    return isOver ? undefined : earlier.operationId;
  }

  async #decide(planned: PlannedCall): Promise<Decision> {
    const { caller, policy, jobs } = this.#settings;
    const { call, request, operationId, earlier } = planned;
    const { order, work, facts, own } = call;
    facts.planDigest = request.planDigest;
    // A replay changes nothing, so nobody is asked twice.
    if (request.replayed) {
      facts.approval = "not-needed";
      return { is: "replay" };
    }
    await requireFreeKey(this.#settings, planned);
    // The summary of an undo is that of the steps which it reverses, so it says nothing of what will be deleted.
    const isAllowed = policy.allows(
      request.operation,
      isAboutOperations(order.offer.command) ? undefined : request.summary,
    );
    const verdict = isAllowed || (await order.person?.ask(request));
    if (verdict !== true) return { is: "unapproved", planned, verdict };

    if (work.signal.aborted) throw cancellation();
    Object.assign(facts, { approval: isAllowed ? "allowed" : "approved", operationId });
    if (own && earlier?.state === "waiting") await supersede(jobs.store, earlier);
    const draft = draftJob(caller, planned);
    const job = await jobs.claim(own ? { ...draft, id: own.id } : { ...draft, revision: earlier?.revision }, () =>
      work.cancel(),
    );
    if (job) return { is: "claimed", job };
    throw failure("OPERATION_IN_PROGRESS", "The same call is being applied already.");
  }

  #send({ order, work }: Omit<EffectCall, "id">, more: CallOptions): Promise<GatewayAnswer> {
    const { offer, input, controls, sink } = order;
    const { fields, schemaVersion } = controls;
    const options = { fields, schemaVersion, signal: work.signal, onProgress: work.onProgress, ...more };
    return offer.backend.send(offer.command.path, input, options, sink);
  }

  async #finish(job: Job, given: GatewayAnswer, call: Omit<EffectCall, "id">): Promise<GatewayAnswer> {
    const { jobs } = this.#settings;
    const { order, work, own } = call;
    if (!given.meta?.replayed && given.exitCode !== EXIT.precondition) {
      this.applied++;
      // The result must go out even if the store is out of reach.
      await this.#intents.noteEffect(job.operationId).catch(() => {});
    }
    const isFromOutside = wasSignalled(given) && !work.signal.aborted;
    // A service manager signals the gateway and its tools together, and a tool may hear first.
    if (isFromOutside) await sleep(POLL_MS);
    const isLeft = isFromOutside ? jobs.phase !== "serving" : wasSignalled(given) && jobs.phase === "cut-off";

    const advised = (answer: GatewayAnswer): GatewayAnswer =>
      job.id === own?.id ? withoutKey(answer, job.operationId) : answer;
    if (isLeft) {
      jobs.release(job);
      return advised(stillRunning(job.operation, job.id, job, LEFT_FOR_THE_NEXT));
    }
    const answer = advised(isFromOutside ? resumable(given) : given);
    const isStored = await jobs.finish(job, answer, order.offer.command.output, work.isAttended());
    return isStored ? { ...answer, isStored } : answer;
  }
}
