// Dry runs: predicts how a real run would end, by checking steps without applying them.

import { createBreather } from "./breather.ts";
import { conflict, findingOf, isStepFailure, type Phase, skipped, turnOf } from "./checks.ts";
import { conclude } from "./ending.ts";
import { retryableIfFull } from "./full-disk.ts";
import { type Due, type SavedFailure, saveFailure } from "./ledger.ts";
import type { OperationRun } from "./operation-run.ts";

/**
 * Finds the first step of each group whose check fails. Unless the groups are independent, only the first group is
 * checked, because the others depend on its effects.
 */
export async function foresee(run: OperationRun, phase: Phase, due: Due): Promise<Map<number, SavedFailure>> {
  const { independent } = run.handlers;
  const check = run.handlers.check ?? run.handlers.checkIsWhole;
  const { ledger } = phase;
  const failures = new Map<number, SavedFailure>();
  if (!check) return failures;
  const breathe = createBreather();
  for (const group of ledger.groups()) {
    const [first, ...later] = group.filter(due);
    if (first === undefined) continue;
    await breathe();
    // In the order in which a real run checks them.
    for (const index of [...later, first]) {
      const step = ledger.steps[index];
      try {
        run.signal.throwIfAborted();
        const finding = findingOf(await check(step, turnOf(phase, index, ledger.inFlight.has(index))));
        if (finding.state === "conflict") throw conflict(run, step, finding);
      } catch (error) {
        if (!isStepFailure(run, error)) throw error;
        failures.set(index, saveFailure(retryableIfFull(error)));
        break;
      }
    }
    if (!independent) break;
  }
  return failures;
}

/** Ends a dry run. Every due step counts as done, except those that are foreseen to fail or would then be skipped. */
export function rehearse(
  run: OperationRun,
  { ledger }: Phase,
  due: Due,
  foreseen: ReadonlyMap<number, SavedFailure>,
): unknown {
  const { independent } = run.handlers;
  for (const group of ledger.groups()) {
    const members = group.filter(due);
    const culprit = members.find((index) => foreseen.has(index));
    if (culprit === undefined) {
      for (const index of members) ledger.add(["step", index, { done: true }]);
      continue;
    }
    const cause = foreseen.get(culprit) as SavedFailure;
    ledger.add(["step", culprit, { done: false, failure: cause }]);
    if (!independent) break;
    run.warnOf(cause);
    for (const index of members.filter((member) => member !== culprit)) {
      const failure = skipped(run, ledger.steps[index], cause);
      ledger.add(["step", index, { done: false, failure }]);
      run.warnOf(failure);
    }
  }
  if (ledger.firstFailure()) run.advance(ledger);
  return conclude(run, ledger, () => run.result(ledger.report(() => false)));
}
