import { approve, sightIdle } from "./admission.ts";
import type { Attempt } from "./attempt.ts";
import { inDoubt, type Phase, recover } from "./checks.ts";
import { ALL, execute } from "./execute.ts";
import { stepFailure } from "./failures.ts";
import { type Notice, reviveFailure, type SavedFailure } from "./ledger.ts";
import { abandonInFlight, loadPhases, replay, resume, takeOver } from "./perform.ts";
import { fixPlan } from "./plan.ts";
import { foresee, rehearse } from "./rehearse.ts";
import type { Steps } from "./steps.ts";
import type { Operation } from "./store.ts";

interface UndoRequest {
  reverse(step: unknown, outcome: unknown): unknown;
  /** Fills with the warnings that `reverse` raises. */
  notices: readonly Notice[];
  destructive: boolean;
  /** Undo the rest, instead of nothing, when some steps are in conflict. */
  skipConflicts: boolean;
}

async function reverseSteps(attempt: Attempt, { ledger }: Phase, request: UndoRequest): Promise<Steps<unknown>> {
  const groups: unknown[][] = [];
  for (const group of [...ledger.groups()].reverse()) {
    const reversed: unknown[] = [];
    for (const index of group.reverse()) {
      const record = ledger.records[index];
      if (!record?.done || record.found) continue;
      const steps = await request.reverse(ledger.steps[index], record.outcome);
      reversed.push(...(Array.isArray(steps) ? steps : [steps]));
    }
    groups.push(reversed);
  }
  return attempt.handlers.independent ? groups : groups.flat();
}

function refuseToDestroy(attempt: Attempt, foreseen: readonly SavedFailure[], skipConflicts: boolean): void {
  const { independent } = attempt.handlers;
  if (foreseen.length === 0 || (skipConflicts && independent)) return;
  const other = foreseen.find(({ code }) => code !== "STEP_CONFLICT");
  if (other) throw reviveFailure(other);
  for (const failure of foreseen) attempt.warnOf(failure);
  throw stepFailure("STEP_CONFLICT", "Nothing was undone, because that would destroy changes made since.", {
    ...(independent && { hint: "Pass --skip-conflicts to undo the rest." }),
    details: { conflicts: foreseen.length },
  });
}

/** Plans and runs the reverse of what an operation did, or goes on with an undo that has begun. */
export async function undo(attempt: Attempt, operation: Operation, request: UndoRequest): Promise<unknown> {
  if (operation.state === "undoing") return resume(attempt, operation, true);
  const seen = operation.state === "undone" ? new Map() : await sightIdle(attempt.store, operation);
  const { codec, forward, undo: earlier } = await loadPhases(attempt, operation);
  if (earlier && operation.state === "undone") return replay(attempt, earlier, undefined);

  const recovered = await recover(attempt, forward);
  const [unchecked] = forward.ledger.inFlight;
  if (unchecked !== undefined && !attempt.handlers.check) throw inDoubt(attempt, forward, unchecked);

  const draft = { ...request, steps: await reverseSteps(attempt, forward, request) };
  const { ledger, pages } = fixPlan(draft, operation.header.identity, codec);
  const phase = { ...forward, ledger, undoing: true };
  const foreseen = await foresee(attempt, phase, ALL);
  refuseToDestroy(attempt, [...foreseen.values()], request.skipConflicts);
  await approve(attempt, ledger, (index) => !foreseen.has(index));
  if (attempt.options.dryRun) return rehearse(attempt, phase, ALL, foreseen);

  await takeOver(attempt, operation, "undoing", seen, [codec.encode(recovered), ...pages.splice(0)]);
  await abandonInFlight(attempt, forward);
  return execute(attempt, phase, codec, ALL);
}
