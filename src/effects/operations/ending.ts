// From a ledger to the data or the error that the caller gets.
import type { Phase } from "./checks.ts";
import { commandFor } from "./failures.ts";
import { type Due, isSkip, type Ledger, reviveFailure } from "./ledger.ts";
import type { OperationRun } from "./operation-run.ts";

/** Raises again the warnings of the steps that this run will not try. */
export function repeatNotices(run: OperationRun, ledger: Ledger, due: Due): void {
  for (const group of ledger.groups()) {
    const records = group.flatMap((index) => (due(index) ? [] : (ledger.records[index] ?? [])));
    for (const notice of records.flatMap(({ notices }) => notices ?? [])) run.warn(notice);
    if (!run.handlers.independent) continue;
    const failures = records.flatMap(({ done, failure }) => (done ? [] : (failure ?? [])));
    // Report failures before the steps that were skipped because of them.
    for (const failure of failures.sort((a, b) => Number(isSkip(a)) - Number(isSkip(b)))) run.warnOf(failure);
  }
}

/** Gives the data, or throws the error that the ledger's failures amount to. */
export function conclude(run: OperationRun, ledger: Ledger, data: () => unknown): unknown {
  // When independent steps have partly succeeded, their failures have already been reported as warnings.
  const wereWarnedOf = run.handlers.independent && ledger.doneCount > 0;
  const failure = (wereWarnedOf ? undefined : ledger.firstFailure()) ?? ledger.shortfall();
  if (failure) throw reviveFailure(failure, ledger.doneCount > 0 ? data() : undefined);
  return data();
}

export function suggestResuming(run: OperationRun, { id, undoing }: Phase): void {
  run.announce({ suggestions: [commandFor(run.toolName, undoing ? "undo" : "resume", id)] });
}

/** Answers as the run that finished the phase did. Without `stored`, the data is built afresh from the ledger. */
export function replay(run: OperationRun, phase: Phase, stored: unknown): unknown {
  const { ledger } = phase;
  const dryRun = run.options.dryRun === true;
  const data = (): object => ({ ...((stored ?? run.result(ledger.report())) as object), dryRun });
  run.announce({ planDigest: ledger.head.digest, replayed: true });
  for (const notice of ledger.notices) run.warn(notice);
  repeatNotices(run, ledger, () => false);
  run.advance(ledger, data);
  if (ledger.firstFailure()) suggestResuming(run, phase);
  return conclude(run, ledger, data);
}
