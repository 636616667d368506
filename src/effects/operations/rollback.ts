// `rollback: true`: a failure undoes the steps that are done, in the same run.
import { toFailure } from "../../authoring/run/failures.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { type Phase, recover } from "./checks.ts";
import { recordEnd, runSteps } from "./execute.ts";
import { isStateLost } from "./failures.ts";
import { retryableIfFull } from "./full-disk.ts";
import { ALL, type Due, type Rollback, reviveFailure, type SavedFailure, saveFailure } from "./ledger.ts";
import type { OperationRun } from "./operation-run.ts";
import { firstPages } from "./plan.ts";
import { abandonInFlight, planReverse } from "./reverse.ts";

/**
 * Runs the steps of a command that rolls back, and gives the failure to roll back for, if any. Nothing is undone while
 * a step may have happened unseen, or when the run was stopped from outside: such an operation is left to be resumed.
 */
export async function runUntilFailure(run: OperationRun, phase: Phase, due: Due): Promise<SavedFailure | undefined> {
  const { ledger, codec } = phase;
  try {
    await runSteps(run, phase, due);
    return ledger.doneCount > 0 ? ledger.firstFailure() : undefined;
  } catch (error) {
    const isUncertain = error instanceof Failure && error.options.uncertain;
    if (run.signal.aborted || isStateLost(error) || isUncertain || !run.handlers.check) throw error;
    const recovered = await recover(run, phase).catch(() => Promise.reject(error));
    await run.store.append(codec.encode(recovered, ledger), false);
    if (ledger.doneCount === 0) throw error;
    return saveFailure(retryableIfFull(toFailure(error, run.secrets.redact)));
  }
}

/** The data of the steps that the rollback has not reversed. */
function whatRemains(run: OperationRun, forward: Phase, back: Phase): unknown {
  const { origins } = back.ledger.head.rollback as Rollback;
  const remaining = new Set(origins.filter((_, index) => !back.ledger.records[index]?.done));
  const reversed = new Set(origins.filter((origin) => !remaining.has(origin)));
  return run.result(forward.ledger.report(undefined, reversed));
}

/** The run as its rollback sees it: the data stays that of the command. */
function duringRollback(run: OperationRun, forward: Phase, back: Phase): OperationRun {
  return { ...run, advance: () => run.advance(forward.ledger, () => whatRemains(run, forward, back)) };
}

/** The answer of an operation that was rolled back whole: the error that caused it, with nothing done. */
export function rolledBack(run: OperationRun, back: Phase): Failure {
  run.retract();
  run.warn({ code: "ROLLED_BACK", message: "A step failed, so the steps before it were undone." });
  return reviveFailure((back.ledger.head.rollback as Rollback).cause);
}

export async function runRollback(run: OperationRun, forward: Phase, back: Phase, due: Due): Promise<never> {
  await runSteps(duringRollback(run, forward, back), back, due);
  await recordEnd(run, back, () => undefined);
  const stopper = back.ledger.firstFailure();
  if (!stopper) throw rolledBack(run, back);
  if (!run.handlers.independent) run.warnOf(stopper);
  run.warn({ code: "ROLLBACK_FAILED", message: "A step failed, and not all of the steps before it could be undone." });
  throw reviveFailure((back.ledger.head.rollback as Rollback).cause, whatRemains(run, forward, back));
}

export async function rollBack(run: OperationRun, forward: Phase, cause: SavedFailure): Promise<never> {
  const origins: number[] = [];
  const back = await planReverse(run, forward, (index, count) => origins.push(...Array(count).fill(index)));
  back.ledger.head.rollback = { cause, origins };
  run.boundary("before-plan");
  await run.store.commit(firstPages(back.ledger, back.codec), "undoing", false);
  await abandonInFlight(run, forward);
  return runRollback(run, forward, back, ALL);
}
