// A tool learns of a key only when its operation begins. Until then, the gateway keeps the key for the plan that waits.
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import type { EffectSettings, PlannedCall } from "./effect-call.ts";
import { identityOf, type JobState, type JobStore, type Stored } from "./job.ts";

/** A claim is stored before its job, and holds this long without it. */
const QUEUEING_MS = 10_000;
const UNENDED: readonly JobState[] = ["waiting", "approved", "running"];

interface KeyClaim extends Stored {
  /** Stands for the command and its input. */
  request: string;
  job: string;
  /** The job's revision before it was queued. */
  jobRevision: number | undefined;
  at: number;
}

/** In the words of a tool's own refusal, so that a caller gets one answer before and after the first call has run. */
const reused = (id: string): Failure =>
  failure("OPERATION_ID_REUSED", "Operation {id} was given other input, or its input files have changed.", {
    values: { id },
    hint: "Use a new operationId for new work.",
  });

async function stillHolds(store: JobStore, claim: KeyClaim): Promise<boolean> {
  const job = await store.get(claim.job);
  if (job && UNENDED.includes(job.state)) return true;
  return job?.revision === claim.jobRevision && Date.now() - claim.at < QUEUEING_MS;
}

/** Throws if the call's key is kept for another request. Otherwise gives the claim to store, if the call has a key. */
export async function requireFreeKey(settings: EffectSettings, planned: PlannedCall): Promise<KeyClaim | undefined> {
  const { caller, ownKeys, jobs } = settings;
  const { call, earlier } = planned;
  const { offer, input, controls } = call.order;
  if (controls.operationId === undefined || settings.queueLength === 0) return undefined;
  const id = `key-${identityOf(ownKeys ? caller : null, offer.backend.identity, controls.operationId)}`;
  const request = identityOf(offer.command.operation, input);
  const found = await jobs.store.get<KeyClaim>(id);
  if (found && found.request !== request && (await stillHolds(jobs.store, found))) throw reused(controls.operationId);
  const row = { id, state: "noted", caller, revision: found?.revision };
  return { ...row, request, job: call.id, jobRevision: earlier?.revision, at: Date.now() };
}

/** Keeps the call's key for the plan that is about to be queued. Of several requests that race for it, one wins. */
export async function claimKey(settings: EffectSettings, planned: PlannedCall): Promise<void> {
  for (;;) {
    const claim = await requireFreeKey(settings, planned);
    if (!claim || (await settings.jobs.store.put<KeyClaim>(claim))) return;
  }
}
