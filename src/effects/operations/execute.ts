// Running a phase that this run holds, and recording how it ended.
import { findUnplain } from "../../foundations/codec/plain-data.ts";
import type { Phase } from "./checks.ts";
import { conclude, suggestResuming } from "./ending.ts";
import { isStateLost } from "./failures.ts";
import type { Due, Ledger, SavedFailure } from "./ledger.ts";
import type { OperationRun } from "./operation-run.ts";
import { StepRunner } from "./step-runner.ts";
import type { OperationState } from "./store.ts";

/** A refusal is an error that exits 2 or 3 before any step is done. */
export const onlyRefused = (ledger: Ledger, failures: readonly SavedFailure[]): boolean =>
  ledger.doneCount === 0 && failures.length > 0 && failures.every(({ exit }) => exit <= 3);

/** The steps that a run would try. Unless `everything` is set, a failed step is due only if retryable or refused. */
export function dueSteps(ledger: Ledger, everything: boolean): Due {
  const due = ledger.records.map((record, index) => {
    if (!record || everything || ledger.inFlight.has(index)) return !record?.done;
    return !record.done && (record.failure?.retryable || onlyRefused(ledger, [record.failure as SavedFailure]));
  });
  return (index) => due[index] === true;
}

function stateAfter({ ledger, undoing }: Phase, failures: readonly SavedFailure[]): OperationState {
  if (undoing) return failures.length > 0 ? "undoing" : "undone";
  if (failures.length === 0) return "completed";
  return failures.some(({ retryable }) => retryable) || onlyRefused(ledger, failures) ? "retryable" : "failed";
}

/** Runs the due steps and journals them. It throws if the run is cut short, and not for a step that fails. */
export async function runSteps(run: OperationRun, phase: Phase, due: Due): Promise<void> {
  const { store } = run;
  const runner = new StepRunner(run, phase, due);
  // A deadline or a signal can end the run at any moment, and a retry without the key would start again.
  suggestResuming(run, phase);
  run.boundary("after-plan");
  run.advance(phase.ledger);
  try {
    await runner.run();
  } catch (error) {
    if (store.lost.aborted) throw store.lost.reason;
    if (!isStateLost(error)) await runner.close(true);
    throw error;
  }
  // The steps are recorded first, so that a fault in the author's `result` cannot leave one of them in doubt.
  await runner.close(false);
}

/** Records the phase's end with its data, if `replayData` gives any. */
export async function recordEnd(run: OperationRun, phase: Phase, replayData: () => unknown): Promise<void> {
  const { ledger, codec } = phase;
  run.boundary("before-finish");
  const kept = replayData();
  // Data that JSON would alter, such as a Date for the output schema to transform, is built again on replay.
  const pages = kept !== undefined && findUnplain(kept) === undefined ? [codec.encode([["result", kept]], ledger)] : [];
  const failures = ledger.failures();
  await run.store.commit(pages, stateAfter(phase, failures), true);
  run.boundary("after-finish");
  if (failures.length === 0) run.announce({ suggestions: undefined });
}

/** Ends a phase whose steps have run, with its data or its error. */
export async function finish(run: OperationRun, phase: Phase): Promise<unknown> {
  const { ledger } = phase;
  let data: unknown;
  await recordEnd(run, phase, () => {
    const report = ledger.doneCount > 0 || !ledger.firstFailure() ? ledger.report() : undefined;
    data = report && run.result(report);
    if (phase.undoing || !report) return undefined;
    return run.replayData?.(report) ?? data;
  });
  return conclude(run, ledger, () => data);
}
