// What an undo reports: its reverse steps, each change of a step that makes many, and the step that was cut short.
import { type Phase, turnOf } from "./checks.ts";
import type { OperationRun } from "./operation-run.ts";

/** Steps run in order, so of those in flight only the first can have begun. */
export function changesToTakeBack({ handlers }: OperationRun, forward: Phase): readonly string[] {
  const [first] = [...forward.ledger.inFlight].sort((a, b) => a - b);
  if (first === undefined) return [];
  return handlers.itemiseAbandon(forward.ledger.steps[first], turnOf(forward, first, true)) ?? [];
}

/** The run, with results that itemise the undo `back`. */
export function itemising(run: OperationRun, back: Phase): OperationRun {
  const { ledger } = back;
  const { itemise } = run.handlers;
  const result: OperationRun["result"] = (report) => {
    const changes = new Map<number, readonly string[]>();
    let index = -1;
    for (const [place, { step }] of itemise ? report.done.entries() : []) {
      index = ledger.steps.indexOf(step, index + 1);
      const lines = itemise?.(step, turnOf(back, index, ledger.inFlight.has(index)));
      if (lines?.length) changes.set(place, lines);
    }
    return run.result(report, { takenBack: ledger.head.takenBack ?? [], changes });
  };
  return { ...run, result };
}
