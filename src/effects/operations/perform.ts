// A command with effects, from its key to its result.
import { randomUUID } from "node:crypto";
import { failure } from "../../foundations/contract/failure.ts";
import { approve, assertUntouched, sightFree, sightIdle } from "./admission.ts";
import type { Attempt } from "./attempt.ts";
import { type Phase, recover, turnOf } from "./checks.ts";
import { ALL, conclude, dueSteps, execute, repeatNotices, suggestResuming } from "./execute.ts";
import { inProgress, wasUndone } from "./failures.ts";
import { concealHeader } from "./header.ts";
import { PageCodec, readJournal } from "./pages.ts";
import { type Draft, fixPlan } from "./plan.ts";
import { foresee, rehearse } from "./rehearse.ts";
import type { Header, Operation, Sighting, State, Store } from "./store.ts";

/**
 * Plans and runs a new operation. Nothing is taken or written until the plan is approved, so a dry run and a refusal
 * leave no trace. Instead, the run gives way if another has touched its key or its resources in the meantime.
 */
export async function begin(
  attempt: Attempt,
  header: Omit<Header, "uid">,
  plan: () => Promise<Draft>,
): Promise<unknown> {
  const { store, options } = attempt;
  const id = options.operationId;
  const codec = new PageCodec(header.identity, attempt.secrets);
  const seen = await sightFree(store, header.resources);
  const giveWay = async (): Promise<void> => {
    if (id !== undefined && (await store.find(id))) throw inProgress(id);
    await assertUntouched(store, seen);
  };

  let planned: ReturnType<typeof fixPlan>;
  try {
    planned = fixPlan(await plan(), header.identity, codec);
    await approve(attempt, planned.ledger, ALL);
  } catch (error) {
    // What went wrong may be only the other run's work, seen half done.
    if (!attempt.signal.aborted) await giveWay();
    throw error;
  }
  const { ledger, pages } = planned;
  const uid = randomUUID();
  const phase = { id: id ?? "", ledger, uid, undoing: false };
  if (options.dryRun) return rehearse(attempt, phase, ALL, await foresee(attempt, phase, ALL));

  attempt.boundary("before-plan");
  // Only now, since planning may have named more secrets.
  const concealed = concealHeader({ uid, ...header }, codec, attempt.secrets);
  const operation = await store.begin(id, concealed, seen, pages.splice(0));
  if (!operation) {
    await giveWay();
    throw inProgress(id ?? "");
  }
  attempt.announce({ operationId: operation.id });
  attempt.start();
  return execute(attempt, { ...phase, id: operation.id }, codec, ALL, operation);
}

export function assertSameInput(operation: Operation, identity: string): void {
  if (operation.header.identity === identity) return;
  throw failure("OPERATION_ID_REUSED", "Operation {id} was given other input, or its input files have changed.", {
    values: { id: operation.id },
    hint: "Use a new --operation-id for new work.",
  });
}

/** Whether using the operation's key again only replays its result. */
export function isOver({ id, state }: Operation, retryEverything: boolean): boolean {
  if (state === "undoing" || state === "undone") throw wasUndone(id);
  return state === "completed" || (state === "failed" && !retryEverything);
}

export async function loadPhases(
  attempt: Attempt,
  operation: Operation,
): Promise<{ codec: PageCodec; forward: Phase; undo: Phase | undefined }> {
  const { id, header } = operation;
  const codec = new PageCodec(header.identity, attempt.secrets);
  const [forward, undo] = await readJournal(attempt.store, operation, codec);
  return {
    codec,
    forward: { id, ledger: forward, uid: header.uid, undoing: false },
    undo: undo && { id, ledger: undo, uid: header.uid, undoing: true },
  };
}

/** Answers as the run that finished the phase did. Without `stored`, the data is built afresh from the ledger. */
export function replay(attempt: Attempt, phase: Phase, stored: unknown): unknown {
  const { ledger } = phase;
  const dryRun = attempt.options.dryRun === true;
  attempt.announce({ planDigest: ledger.head.digest, replayed: true });
  for (const notice of ledger.notices) attempt.warn(notice);
  repeatNotices(attempt, ledger, () => false);
  attempt.advance(ledger);
  if (ledger.failures().length > 0) suggestResuming(attempt, phase);
  return conclude(attempt, ledger, () => ({ ...((stored ?? attempt.result(ledger.report())) as object), dryRun }));
}

export async function takeOver(
  attempt: Pick<Attempt, "store" | "boundary">,
  operation: Operation,
  state: State,
  seen: Sighting,
  pages: readonly string[],
): Promise<void> {
  attempt.boundary("before-plan");
  if (await attempt.store.takeOver(operation, state, seen, pages)) return;
  await assertUntouched(attempt.store, seen);
  throw inProgress(operation.id);
}

export async function abandonInFlight({ handlers }: Attempt, phase: Phase): Promise<void> {
  for (const index of phase.ledger.inFlight)
    await handlers.abandon(phase.ledger.steps[index], turnOf(phase, index, true));
}

/** The latest operation with this identity whose run died. */
export async function findInterrupted(store: Store, identity: string): Promise<Operation | undefined> {
  const operation = (await store.running()).findLast(({ header }) => header.identity === identity);
  return operation && !(await store.isAlive(operation.holder)) ? operation : undefined;
}

/** Goes on with the saved plan of an operation, or of its undo, without repeating a finished step. */
export async function resume(attempt: Attempt, operation: Operation, retryEverything: boolean): Promise<unknown> {
  const seen = await sightIdle(attempt.store, operation);
  const { codec, forward, undo } = await loadPhases(attempt, operation);
  const phase = operation.state === "undoing" && undo ? undo : forward;
  const { ledger } = phase;
  for (const notice of ledger.notices) attempt.warn(notice);
  const recovered = await recover(attempt, phase).catch((error: unknown) => {
    attempt.advance(ledger);
    throw error;
  });
  const due = dueSteps(ledger, retryEverything);
  await approve(attempt, ledger, due);
  repeatNotices(attempt, ledger, due);
  if (attempt.options.dryRun) return rehearse(attempt, phase, due, await foresee(attempt, phase, due));

  await takeOver(attempt, operation, phase.undoing ? "undoing" : "running", seen, [codec.encode(recovered)]);
  // The undo's last run may have died before it cleared up, unless it came as far as its steps.
  if (phase.undoing && ledger.inFlight.size === 0 && ledger.doneCount === 0) await abandonInFlight(attempt, forward);
  return execute(attempt, phase, codec, due);
}
