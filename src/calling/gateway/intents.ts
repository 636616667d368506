// Tells a model's retry from its new request. Models seldom give an operation id, so recent calls are remembered.
import { failure } from "../../foundations/contract/failure.ts";
import type { JobStore, Stored } from "./job.ts";
import { type GatewayAnswer, warned } from "./order.ts";

const REMEMBERED_MS = 10 * 60_000;
/** The tool's way of saying that a call only looked like a retry: its files have changed, or it was undone. */
export const NOT_A_RETRY: ReadonlySet<string> = new Set(["OPERATION_ID_REUSED", "OPERATION_UNDONE"]);

/** How the last approved run of a request ended. */
type Stage =
  /** It is running, was refused or lost its answer, so it may not have begun. */
  | { is: "unsure" }
  /** It was cancelled, so the model heard nothing. */
  | { is: "unheard" }
  /** `planAfter` is what the same call would have planned just afterwards, if that could be learned. */
  | { is: "answered"; planAfter: string | undefined };

/** The operation with which a caller last changed anything. */
interface LastEffect extends Stored {
  operationId?: string;
}

interface Intent extends Stored {
  operationId: string;
  stage: Stage;
  /** The caller's last effect when this was stored. */
  lastEffect: string | undefined;
  /** When it last did work. Asking again does not move this, or polling would keep it for ever. */
  since: number;
}

/** What a call turns out to be. */
type Meaning =
  | { is: "new" }
  /** It finishes the earlier operation, or fetches its result. */
  | { is: "retry"; of: Intent }
  /** It could be either. Running it might repeat the work, and a replay might report work not done, so it gets the plan. */
  | { is: "doubtful"; of: Intent; plan: GatewayAnswer };

export interface EffectSteps {
  /** A dry run. Under an operation's id, it shows how that operation stands. */
  rehearse(operationId?: string): Promise<GatewayAnswer>;
  attempt(operationId: string): Promise<{ answer: GatewayAnswer; wasApproved: boolean }>;
  signal: AbortSignal;
}

type Rehearsal = Omit<EffectSteps, "attempt">;

/** A plan's digest, or the lasting reason why there is no plan. */
const markOf = ({ meta, error }: GatewayAnswer): string | undefined =>
  meta?.planDigest ?? (error?.retryable ? undefined : error?.code);

export const onlyPlan = (plan: GatewayAnswer, reason: string): GatewayAnswer =>
  plan.data === null && !plan.ok ? plan : warned(plan, `NOT_APPLIED: This is only the plan. ${reason}`);

export const asReplay = (answer: GatewayAnswer): GatewayAnswer =>
  warned(answer, "REPLAYED: This is the result of an earlier call. For anything new, give a new operationId.");

/** One caller's recent requests. They are kept in the store, so a retry may come to any gateway, or after a restart. */
export class Intents {
  readonly #store: JobStore;
  readonly #caller: string;
  readonly #lastEffectId: string;

  constructor(store: JobStore, caller: string) {
    this.#store = store;
    this.#caller = caller;
    this.#lastEffectId = `effect-${caller}`;
  }

  /** Notes an effect, after which no earlier operation is replayed. So the calls "on", "off", "on" end with it on. */
  async noteEffect(operationId: string): Promise<void> {
    // A caller that has always given operation ids has no such row, and needs none.
    for (let last = await this.#lastEffect(); last; last = await this.#lastEffect()) {
      if (await this.#store.put<LastEffect>({ ...last, operationId })) return;
    }
  }

  /** Carries out a call that has no operation id, at most once for each time that it is meant. */
  async call(identity: string, steps: EffectSteps): Promise<GatewayAnswer> {
    const id = `intent-${identity}`;
    const earlier = await this.#store.get<Intent>(id);
    const meaning = await this.#meaningOf(earlier, steps);
    if (meaning.is === "doubtful") {
      const choices = `For its result, give operationId ${meaning.of.operationId}. To run it again, give a new one.`;
      return onlyPlan(meaning.plan, `The same call has already run. ${choices}`);
    }
    const intent = meaning.is === "retry" ? meaning.of : await this.#begin(id, earlier, crypto.randomUUID());
    if (!intent) throw failure("OPERATION_IN_PROGRESS", "The same call has just been made.");

    const { answer, wasApproved } = await steps.attempt(intent.operationId);
    if (!wasApproved) {
      if (meaning.is === "new") await this.#takeBack(intent, earlier);
      return answer;
    }
    // The effect has happened, so its result must still go out. The intent already leads a retry to that result.
    await this.#end(intent, answer, steps).catch(() => {});
    if (intent.stage.is === "unsure" || !answer.ok || answer.meta?.replayed) return answer;
    return warned(answer, "RESUMED: This finished the plan of an earlier call. Call again for anything new.");
  }

  /** Remembers a request that ran from the queue, as if it had just run through `call`. */
  async adopt(identity: string, operationId: string, answer: GatewayAnswer, steps: Rehearsal): Promise<void> {
    const id = `intent-${identity}`;
    const intent = await this.#begin(id, await this.#store.get<Intent>(id), operationId);
    if (intent) await this.#end(intent, answer, steps);
  }

  #lastEffect(): Promise<LastEffect | undefined> {
    return this.#store.get<LastEffect>(this.#lastEffectId);
  }

  /** Stores a request before it runs, since this gateway may die while it runs. Gives nothing if another came first. */
  async #begin(id: string, earlier: Intent | undefined, operationId: string): Promise<Intent | undefined> {
    const row = { state: "noted", caller: this.#caller };
    const last = await this.#lastEffect();
    if (!last) await this.#store.put<LastEffect>({ ...row, id: this.#lastEffectId });
    const fresh = { operationId, lastEffect: last?.operationId, since: Date.now() };
    return this.#store.put<Intent>({ ...row, ...fresh, id, stage: { is: "unsure" }, revision: earlier?.revision });
  }

  async #takeBack(intent: Intent, earlier: Intent | undefined): Promise<void> {
    if (earlier) await this.#store.put<Intent>({ ...earlier, revision: intent.revision });
    else await this.#store.remove(intent);
  }

  async #end(intent: Intent, answer: GatewayAnswer, steps: Rehearsal): Promise<void> {
    const lastEffect = (await this.#lastEffect())?.operationId;
    const stage = await stageAfter(answer, steps);
    const since = answer.meta?.replayed ? intent.since : Date.now();
    await this.#store.put<Intent>({ ...intent, stage, lastEffect, since });
  }

  async #meaningOf(intent: Intent | undefined, { rehearse }: EffectSteps): Promise<Meaning> {
    if (!intent || Date.now() - intent.since >= REMEMBERED_MS) return { is: "new" };

    const { error, meta } = await rehearse(intent.operationId);
    if (NOT_A_RETRY.has(error?.code ?? "")) return { is: "new" };
    if (!meta?.replayed) return { is: "retry", of: intent };
    const last = (await this.#lastEffect())?.operationId;
    if (last !== intent.operationId && last !== intent.lastEffect) return { is: "new" };
    if (intent.stage.is !== "answered") return { is: "retry", of: intent };

    const plan = await rehearse();
    const before = intent.stage.planAfter;
    const now = markOf(plan);
    const hasMoved = before !== undefined && now !== undefined && now !== before;
    return hasMoved ? { is: "new" } : { is: "doubtful", of: intent, plan };
  }
}

async function stageAfter(answer: GatewayAnswer, { rehearse, signal }: Rehearsal): Promise<Stage> {
  if (signal.aborted) return { is: "unheard" };
  if (!answer.ok && answer.meta?.planDigest === undefined) return { is: "unsure" };
  const planAfter = markOf(await rehearse());
  return signal.aborted ? { is: "unheard" } : { is: "answered", planAfter };
}
