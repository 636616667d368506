// A command with effects, from its plan or its saved operation to its result.
import { randomUUID } from "node:crypto";
import { digestJson } from "../../foundations/codec/digest.ts";
import { approve } from "./approval.ts";
import { type Phase, recover } from "./checks.ts";
import { conclude, repeatNotices } from "./ending.ts";
import { dueSteps, finish, onlyRefused, runSteps } from "./execute.ts";
import { inProgress } from "./failures.ts";
import { concealHeader, type OperationRequest } from "./header.ts";
import { itemising } from "./itemised.ts";
import { foreseeUndo, refuseToStrand } from "./later-work.ts";
import { ALL, type Due, type Ledger } from "./ledger.ts";
import { Lookout } from "./lookout.ts";
import type { OperationRun } from "./operation-run.ts";
import { PageCodec } from "./pages.ts";
import { type Draft, firstPages, ledgerOf, seal } from "./plan.ts";
import { foresee, rehearse } from "./rehearse.ts";
import { abandonInFlight } from "./reverse.ts";
import { rollBack, runRollback, runUntilFailure } from "./rollback.ts";
import { loadPhases, takeOver } from "./saved.ts";
import type { Operation, OperationHeader } from "./store.ts";

/** What a new operation is made from. */
export interface Proposal {
  header: Pick<OperationHeader, "command" | "input" | "folder" | "target" | "resources" | "owner">;
  request: OperationRequest;
  plan(): Promise<Draft>;
}

async function runForward(run: OperationRun, phase: Phase, due: Due): Promise<void> {
  if (!run.handlers.rollback) return runSteps(run, phase, due);
  const cause = await runUntilFailure(run, phase, due);
  if (cause) await rollBack(run, phase, cause);
}

async function planAndApprove(
  run: OperationRun,
  { plan, request }: Proposal,
  codec: PageCodec,
  lookout: Lookout,
): Promise<Ledger> {
  const draft = await plan();
  const ledger = ledgerOf(draft);
  lookout.need(ledger.steps);
  // Only now, since planning may have named more secrets.
  codec.learnSecrets(ledger);
  seal(ledger, digestJson(codec.redacted(request.parts)), codec, request.steady);
  await approve(run, ledger, ALL);
  if (run.options.dryRun) await draft.previewed?.(ledger.head.digest);
  return ledger;
}

/**
 * Plans and runs a new operation. Nothing is taken or written until the plan is approved. `replaced` is an operation
 * with the same key that left nothing done.
 */
export async function begin(run: OperationRun, proposal: Proposal, replaced?: Operation): Promise<unknown> {
  const { store, options } = run;
  const id = options.operationId;
  const uid = randomUUID();
  const codec = new PageCodec(uid, run.secrets);
  const lookout = await Lookout.post(run, proposal.header.resources);
  const giveWay = async (): Promise<void> => {
    const rival = id === undefined ? undefined : await store.find(id);
    if (rival && rival.serial !== replaced?.serial) throw inProgress(rival.id);
    await lookout.assertUndisturbed();
  };

  const ledger = await planAndApprove(run, proposal, codec, lookout).catch(async (error: unknown) => {
    // The error may come only from seeing another run's unfinished work.
    if (!run.signal.aborted) await giveWay();
    throw error;
  });
  const planned = { id: id ?? "", ledger, codec, uid, undoing: false };
  if (options.dryRun) return rehearse(run, planned, ALL, await foresee(run, planned, ALL));
  if (ledger.failedInPlanning) {
    // Nothing is recorded, so that the key is still free when the cause has been mended.
    await giveWay();
    return run.result(ledger.report());
  }

  run.boundary("before-plan");
  if (replaced) await forget(run, replaced);
  const { request } = proposal;
  const header = concealHeader({ ...proposal.header, uid, salt: uid, identity: request.identities[0] }, request, codec);
  let operation: Operation | undefined;
  try {
    await run.handlers.stash(ledger.steps, uid);
    operation = await store.begin(id, header, lookout.bid(), firstPages(ledger, codec));
  } catch (error) {
    // A commit whose answer was lost may have recorded the operation, which then needs its vault.
    if (!store.lost.aborted) run.dropVault(uid);
    throw error;
  }
  if (!operation) {
    run.dropVault(uid);
    await giveWay();
    throw inProgress(id ?? "");
  }
  run.announce({ operationId: operation.id });
  run.start();
  const phase = { ...planned, id: operation.id };
  await runForward(run, phase, ALL);
  if (!onlyRefused(ledger, ledger.failures())) return finish(run, phase);

  // Nothing was done, so the operation is forgotten and its key can be used again.
  await forget(run, operation);
  run.announce({ suggestions: undefined, operationId: undefined });
  return conclude(run, ledger, () => undefined);
}

async function forget(run: OperationRun, operation: Operation): Promise<void> {
  const [gone] = await run.store.remove([operation]);
  if (gone !== undefined) run.dropVault(operation.header.uid);
}

/**
 * Goes on with the saved plan of an operation, or of its undo, without repeating a finished step. A repeated key
 * retries only the failed steps that may succeed. An `operations` command, which a person runs, retries them all.
 */
export async function resume(
  given: OperationRun,
  operation: Operation,
  by: "key" | "person",
  skipConflicts = false,
): Promise<unknown> {
  const lookout = await Lookout.postAt(given, operation);
  const { forward, back } = await loadPhases(given, operation);
  const phase = operation.state === "undoing" && back ? back : forward;
  const run = phase.undoing && by === "person" ? itemising(given, phase) : given;
  const { ledger, codec } = phase;
  lookout.need(ledger.steps.filter((_, index) => !ledger.records[index]?.done));
  for (const notice of ledger.notices) run.warn(notice);
  const recovered = await recover(run, phase).catch((error: unknown) => {
    run.advance(by === "key" ? forward.ledger : ledger);
    throw error;
  });
  const due = dueSteps(ledger, by === "person" || phase.undoing);
  // A rollback is part of the plan that was approved.
  const isRollback = phase.undoing && by === "key";
  // Independent steps that are in conflict fail one by one, and the others go on.
  const looksAhead = phase.undoing && !isRollback && (skipConflicts || !run.handlers.independent);
  if (looksAhead) await foreseeUndo(run, phase, due, skipConflicts);
  if (!skipConflicts) await refuseToStrand(run, phase);
  await approve(run, isRollback ? forward.ledger : ledger, due);
  repeatNotices(run, ledger, due);
  if (run.options.dryRun) return rehearse(run, phase, due, await foresee(run, phase, due));

  await takeOver(run, operation, phase.undoing ? "undoing" : "running", lookout, [codec.encode(recovered, ledger)]);
  // If no step of the undo has begun, its last run may have died before it cleared up after the unfinished steps.
  if (phase.undoing && ledger.inFlight.size === 0 && ledger.doneCount === 0) await abandonInFlight(run, forward);
  if (isRollback) return runRollback(run, forward, phase, due);
  await (phase.undoing ? runSteps : runForward)(run, phase, due);
  return finish(run, phase);
}
