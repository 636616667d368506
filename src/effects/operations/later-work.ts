// What an undo or a resume does about changes that were made since, in the middle of what one step covers.
import { findingOf, type Phase, turnOf } from "./checks.ts";
import { commandFor, stepFailure } from "./failures.ts";
import { type Due, type SavedFailure, saveFailure } from "./ledger.ts";
import type { OperationRun } from "./operation-run.ts";
import { foresee } from "./rehearse.ts";

/** `reason` says what has changed. */
export function laterWork({ toolName }: OperationRun, { id }: Phase, reason: string): Error {
  const undo = commandFor(toolName, "undo", id).toSpliced(3, 0, "--skip-conflicts");
  return stepFailure("STEP_CONFLICT", "Nothing was done, because of a change made since: {reason}", {
    values: { reason, command: undo.join(" ") },
    hint: 'To leave that change and undo the rest, run "{command}".',
    details: { conflicts: 1 },
  });
}

/**
 * Gives the steps of an undo that are foreseen to fail. With `skipConflicts`, a step that can be done in part is not
 * among them. Without it, such a step is refused with that remedy.
 */
export async function foreseeUndo(
  run: OperationRun,
  back: Phase,
  due: Due,
  skipConflicts: boolean,
): Promise<Map<number, SavedFailure>> {
  const whole = await foresee(run, back, due);
  if (!skipConflicts && (whole.size === 0 || run.handlers.independent)) return whole;
  const remaining = whole.size > 0 ? await foresee(run, { ...back, skipConflicts: true }, due) : whole;
  back.skipConflicts = skipConflicts;
  for (const [index, { options }] of whole) {
    if (remaining.has(index)) continue;
    const values = { step: run.handlers.label(back.ledger.steps[index]), reason: `${options.values?.reason ?? ""}` };
    if (!skipConflicts) throw laterWork(run, back, values.reason);
    const leftOut = stepFailure("STEP_CONFLICT", "Would run only part of {step}: {reason}", { values });
    if (run.options.dryRun) run.warnOf(saveFailure(leftOut));
  }
  return remaining;
}

/** A step in flight that can neither be finished nor taken back whole is left as it is, for its user to decide. */
export async function refuseToStrand(run: OperationRun, phase: Phase): Promise<void> {
  const { check, checkAbandon } = run.handlers;
  for (const index of phase.ledger.inFlight) {
    const step = phase.ledger.steps[index];
    const turn = turnOf(phase, index, true);
    const reason = await checkAbandon(step, turn);
    if (reason === undefined || !check) continue;
    const { state, message = reason } = findingOf(await check(step, turn));
    if (state === "conflict") throw laterWork(run, phase, message);
  }
}
