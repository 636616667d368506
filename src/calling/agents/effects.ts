import type { Envelope } from "../../foundations/contract/envelope.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Approve } from "../client/types.ts";
import type { Backend, BackendOptions } from "./backend.ts";
import type { Entry } from "./catalog.ts";
import { type Intent, type Intents, identityOf } from "./retries.ts";

const warned = (envelope: Envelope, warning: string): Envelope => ({
  ...envelope,
  warnings: [warning, ...envelope.warnings].slice(0, LIMITS.warnings + 1),
});

/** The tool's way of saying that a call only looked like a retry: its files have changed, or it was undone. */
const NOT_A_RETRY = new Set(["OPERATION_ID_REUSED", "OPERATION_UNDONE"]);

/** A plan's digest, or the lasting reason why there is no plan. */
const markOf = ({ meta, error }: Envelope): string | undefined =>
  meta?.planDigest ?? (error?.retryable ? undefined : error?.code);

const onlyPlan = (plan: Envelope, reason: string): Envelope =>
  plan.data === null && !plan.ok ? plan : warned(plan, `NOT_APPLIED: This is only the plan. ${reason}`);

interface Request {
  intent: Intent;
  /** The call will only replay the intent's operation. */
  replays?: boolean;
  /** The call is answered with this plan, and applies nothing. */
  plan?: Envelope;
}

/** Tells a retry from a new request. `rehearse` is a dry run, which under an operation's id shows how that one stands. */
async function requestFor(
  intents: Intents,
  identity: string,
  operationId: string | undefined,
  rehearse: (operationId?: string) => Promise<Envelope>,
): Promise<Request> {
  const intent = intents.of(identity, operationId);
  const { approved, answered, superseded, planAfter } = intent;
  if (approved === undefined) return { intent };
  const { error, meta } = await rehearse(intent.operationId);
  const replays = meta?.replayed === true;
  if (operationId !== undefined) return { intent, replays };
  if (NOT_A_RETRY.has(error?.code ?? "") || (replays && superseded)) return { intent: intents.renew(identity, intent) };
  if (!replays || !answered) return { intent, replays };

  const plan = await rehearse();
  const mark = markOf(plan);
  const hasMoved = planAfter !== undefined && mark !== undefined && mark !== planAfter;
  // Otherwise the answer may have been lost, or the call may be meant again. Running it could do the work twice, and
  // replaying it could claim work that no plan shows to be missing, so only the plan is sure to be true.
  return hasMoved ? { intent: intents.renew(identity, intent) } : { intent, plan };
}

/** Calls a command with effects for a model: it is applied if approved, at most once, and is otherwise only planned. */
export async function callEffect(
  backend: Backend,
  intents: Intents,
  entry: Entry,
  input: Record<string, unknown>,
  options: BackendOptions,
): Promise<Envelope> {
  const { path, operation } = entry.command;
  const { operationId, signal } = options;
  if (options.dryRun) return backend.call(path, input, options);

  const rehearse = (id?: string): Promise<Envelope> =>
    backend.call(path, input, { operationId: id, dryRun: true, signal });
  const identity = identityOf(operation, input, operationId);
  const { intent, replays, plan } = await requestFor(intents, identity, operationId, rehearse);
  if (plan) {
    const choices = `For its result, give operationId ${intent.operationId}. To run it again, give a new one.`;
    return onlyPlan(plan, `The same call has already run. ${choices}`);
  }
  const resumes = intent.approved !== undefined && intent.answered !== undefined && !replays;
  const ask = entry.allowed ? (): boolean => true : options.approve;
  const approve: Approve = async (request) => {
    // A replay changes nothing, so nobody is asked twice.
    if (replays && intent.approved === request.planDigest) return true;
    if ((await ask?.(request)) !== true) return false;
    intent.approved = request.planDigest;
    return true;
  };
  intent.callsInFlight++;
  const result = await backend
    .call(path, input, { ...options, operationId: intent.operationId, approve: ask && approve })
    .finally(() => intent.callsInFlight--);

  if (result.error?.code === "CONFIRMATION_REQUIRED" && !ask) {
    return onlyPlan(await rehearse(operationId), `A person must approve it, or allow ${operation}.`);
  }
  if (intent.approved === undefined) return result;
  // A refusal says nothing of how the operation ended.
  const ran = result.ok || result.meta?.planDigest !== undefined;
  const replayed = result.meta?.replayed === true;
  if (!replayed) {
    intent.since = Date.now();
    intents.keep(identityOf(operation, input, intent.operationId), intent);
    if (ran || signal?.aborted) intents.supersedeAllBut(intent);
  }
  if (ran && operationId === undefined && !signal?.aborted && !(replayed && intent.planAfter)) {
    const mark = markOf(await rehearse());
    intent.planAfter = signal?.aborted ? undefined : mark;
  }
  if (ran || signal?.aborted) intent.answered = !signal?.aborted;
  if (replayed) {
    return warned(result, "REPLAYED: This is the result of an earlier call. For anything new, give a new operationId.");
  }
  return resumes && result.ok && operationId === undefined
    ? warned(result, "RESUMED: This finished the plan of an earlier call. Call again for anything new.")
    : result;
}
