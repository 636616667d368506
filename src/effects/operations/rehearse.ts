// What a real run would come to, as far as looking can tell.

import { createBreather } from "./breather.ts";
import { conflict, findingOf, isStepFailure, type Phase, skipped, turnOf } from "./checks.ts";
import { conclude } from "./ending.ts";
import { retryableIfFull } from "./full-disk.ts";
import { type Due, type SavedFailure, saveFailure } from "./ledger.ts";
import type { OperationRun } from "./operation-run.ts";

/** The first step of each group that its check would fail. Of groups that rest on one another, only the first can be checked. */
export async function foresee(run: OperationRun, phase: Phase, due: Due): Promise<Map<number, SavedFailure>> {
  const { check, independent } = run.handlers;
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

/** Ends a dry run: every due step counts as done, but for those that are foreseen to fail and those that they hold back. */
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
