// Tells a model's retry from its new request. Models seldom name their requests, so recent ones are remembered.
import { type GatewayAnswer, warned } from "./order.ts";

const REMEMBERED_MS = 10 * 60_000;
/** The tool's way of saying that a call only looked like a retry: its files have changed, or it was undone. */
const NOT_A_RETRY = new Set(["OPERATION_ID_REUSED", "OPERATION_UNDONE"]);

/** How the last approved run of a request ended. */
type Stage =
  /** It was refused or its answer was lost, so it may not have begun. */
  | { is: "unsure" }
  /** It was cancelled, so the model heard nothing. */
  | { is: "unheard" }
  /** `planAfter` is what the same call would have planned just afterwards, if that could be learned. */
  | { is: "answered"; planAfter: string | undefined };

interface Intent {
  operationId: string;
  stage: Stage;
  /** How many effects had been applied when it ended. */
  effectsBefore: number;
  /** When it last did work. Asking again does not move this, or polling would keep it for ever. */
  since: number;
}

/** What a call turns out to be. */
type Meaning =
  | { is: "new" }
  /** It finishes the earlier operation, or fetches its result. */
  | { is: "retry"; of: Intent }
  /** Nothing shows whether it is meant again. Running could repeat work and replaying could claim work, so it gets the plan. */
  | { is: "doubtful"; of: Intent; plan: GatewayAnswer };

export interface EffectSteps {
  /** A dry run. Under an operation's id, it shows how that operation stands. */
  rehearse(operationId?: string): Promise<GatewayAnswer>;
  attempt(operationId: string): Promise<{ answer: GatewayAnswer; wasApproved: boolean }>;
  signal: AbortSignal;
}

/** A plan's digest, or the lasting reason why there is no plan. */
const markOf = ({ meta, error }: GatewayAnswer): string | undefined =>
  meta?.planDigest ?? (error?.retryable ? undefined : error?.code);

export const onlyPlan = (plan: GatewayAnswer, reason: string): GatewayAnswer =>
  plan.data === null && !plan.ok ? plan : warned(plan, `NOT_APPLIED: This is only the plan. ${reason}`);

export const asReplay = (answer: GatewayAnswer): GatewayAnswer =>
  warned(answer, "REPLAYED: This is the result of an earlier call. For anything new, give a new operationId.");

export class Intents {
  readonly #recent = new Map<string, Intent>();
  #effects = 0;

  /** Notes an effect. After it, an operation that has ended answers no later call: on, off, on must end as on. */
  noteEffect(): void {
    this.#effects++;
  }

  /** Carries out a call that has no operation id, at most once for each time that it is meant. */
  async call(identity: string, steps: EffectSteps): Promise<GatewayAnswer> {
    const meaning = await this.#meaningOf(identity, steps);
    if (meaning.is === "doubtful") {
      const choices = `For its result, give operationId ${meaning.of.operationId}. To run it again, give a new one.`;
      return onlyPlan(meaning.plan, `The same call has already run. ${choices}`);
    }
    const earlier = meaning.is === "retry" ? meaning.of : undefined;
    const operationId = earlier?.operationId ?? crypto.randomUUID();
    const { answer, wasApproved } = await steps.attempt(operationId);
    if (!wasApproved) return answer;

    const effectsBefore = this.#effects;
    const stage = await stageAfter(answer, steps);
    const since = answer.meta?.replayed && earlier ? earlier.since : Date.now();
    this.#recent.delete(identity);
    this.#recent.set(identity, { operationId, stage, effectsBefore, since });
    if (!earlier || earlier.stage.is === "unsure" || !answer.ok || answer.meta?.replayed) return answer;
    return warned(answer, "RESUMED: This finished the plan of an earlier call. Call again for anything new.");
  }

  async #meaningOf(identity: string, { rehearse }: EffectSteps): Promise<Meaning> {
    const isOld = ({ since }: Intent): boolean => Date.now() - since >= REMEMBERED_MS;
    for (const [oldest, intent] of this.#recent) if (!isOld(intent) || !this.#recent.delete(oldest)) break;
    const intent = this.#recent.get(identity);
    if (!intent || isOld(intent)) return { is: "new" };

    const { error, meta } = await rehearse(intent.operationId);
    if (NOT_A_RETRY.has(error?.code ?? "")) return { is: "new" };
    if (!meta?.replayed) return { is: "retry", of: intent };
    if (intent.effectsBefore !== this.#effects) return { is: "new" };
    if (intent.stage.is !== "answered") return { is: "retry", of: intent };

    const plan = await rehearse();
    const [before, now] = [intent.stage.planAfter, markOf(plan)];
    const hasMoved = before !== undefined && now !== undefined && now !== before;
    return hasMoved ? { is: "new" } : { is: "doubtful", of: intent, plan };
  }
}

async function stageAfter(answer: GatewayAnswer, { rehearse, signal }: EffectSteps): Promise<Stage> {
  if (signal.aborted) return { is: "unheard" };
  if (!answer.ok && answer.meta?.planDigest === undefined) return { is: "unsure" };
  const planAfter = markOf(await rehearse());
  return signal.aborted ? { is: "unheard" } : { is: "answered", planAfter };
}
