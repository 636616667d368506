// The plan that undoes a phase.
import { type Phase, turnOf } from "./checks.ts";
import { Ledger, type Notice } from "./ledger.ts";
import type { OperationRun } from "./operation-run.ts";
import { assertPlain, seal } from "./plan.ts";

/**
 * Plans the reverse of each done step, last first. `planned` is told how many steps reverse each one, after which the
 * step is not looked at again.
 */
export async function planReverse(
  { handlers }: OperationRun,
  forward: Phase,
  planned: (index: number, count: number) => void,
  takenBack: readonly string[] = [],
): Promise<Phase> {
  const { steps, records, groupEnds } = forward.ledger;
  const ledger = new Ledger({
    digest: "",
    destructive: handlers.undoDestroys,
    ...(takenBack.length > 0 && { takenBack }),
  });
  const notices: Notice[] = [];
  const reverse = handlers.reverser(notices);
  for (let group = groupEnds.length - 1; group >= 0; group--) {
    const reversed: unknown[] = [];
    for (let index = (groupEnds[group] as number) - 1; index >= (groupEnds[group - 1] ?? 0); index--) {
      const record = records[index];
      if (!record?.done || record.found) continue;
      const undoing = [await reverse(steps[index], record.outcome)].flat();
      assertPlain("steps", undoing);
      reversed.push(...undoing);
      planned(index, undoing.length);
    }
    if (handlers.independent) ledger.addGroup(reversed);
    else for (const step of reversed) ledger.addGroup([step]);
  }
  ledger.add(["notices", notices]);
  // The forward plan's digest is left out, because in format 1 it could confirm a guess at a secret.
  seal(ledger, [`undo ${forward.id}`, ...takenBack].join("\n"), forward.codec);
  return { ...forward, ledger, undoing: true };
}

/** Clears away what the steps in flight left, since they will not be finished. */
export async function abandonInFlight({ handlers }: OperationRun, phase: Phase): Promise<void> {
  for (const index of phase.ledger.inFlight) {
    await handlers.abandon(phase.ledger.steps[index], turnOf(phase, index, true));
  }
}
