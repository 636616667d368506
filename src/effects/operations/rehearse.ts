// What a real run would come to, as far as looking can tell.
import type { Attempt } from "./attempt.ts";
import { createBreather } from "./breather.ts";
import { conflict, findingOf, isStepFailure, type Phase, skipped, turnOf } from "./checks.ts";
import { conclude, type Due } from "./execute.ts";
import { type SavedFailure, saveFailure } from "./ledger.ts";

/** The first step of each group that its check would fail. Of groups that rest on one another, only the first can be checked. */
export async function foresee(attempt: Attempt, phase: Phase, due: Due): Promise<Map<number, SavedFailure>> {
  const { check, independent } = attempt.handlers;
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
        attempt.signal.throwIfAborted();
        const finding = findingOf(await check(step, turnOf(phase, index, ledger.inFlight.has(index))));
        if (finding.state === "conflict") throw conflict(attempt, step, finding);
      } catch (error) {
        if (!isStepFailure(attempt, error)) throw error;
        failures.set(index, saveFailure(error));
        break;
      }
    }
    if (!independent) break;
  }
  return failures;
}

/** Ends a dry run: every due step counts as done, but for those that are foreseen to fail and those that they hold back. */
export function rehearse(
  attempt: Attempt,
  { ledger }: Phase,
  due: Due,
  foreseen: ReadonlyMap<number, SavedFailure>,
): unknown {
  const { independent } = attempt.handlers;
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
    attempt.warnOf(cause);
    for (const index of members.filter((member) => member !== culprit)) {
      const failure = skipped(attempt, ledger.steps[index], cause);
      ledger.add(["step", index, { done: false, failure }]);
      attempt.warnOf(failure);
    }
  }
  if (ledger.failures().length > 0) attempt.advance(ledger);
  return conclude(attempt, ledger, () => attempt.result(ledger.report(() => false)));
}
