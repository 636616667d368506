import { approve } from "./approval.ts";
import { inDoubt, type Phase, recover, turnOf } from "./checks.ts";
import { replay } from "./ending.ts";
import { finish, runSteps } from "./execute.ts";
import { stepFailure } from "./failures.ts";
import { changesToTakeBack, itemising } from "./itemised.ts";
import { foreseeUndo, laterWork } from "./later-work.ts";
import { ALL, reviveFailure, type SavedFailure } from "./ledger.ts";
import { Lookout } from "./lookout.ts";
import type { OperationRun } from "./operation-run.ts";
import { resume } from "./perform.ts";
import { firstPages } from "./plan.ts";
import { rehearse } from "./rehearse.ts";
import { abandonInFlight, planReverse } from "./reverse.ts";
import { loadPhases, takeOver } from "./saved.ts";
import type { Operation } from "./store.ts";

function refuseToDestroy(run: OperationRun, foreseen: readonly SavedFailure[], skipConflicts: boolean): void {
  const { independent } = run.handlers;
  if (foreseen.length === 0 || (skipConflicts && independent)) return;
  const other = foreseen.find(({ code, options }) => code !== "STEP_CONFLICT" || Object(options.details).lostSecret);
  if (other) throw reviveFailure(other);
  for (const failure of foreseen) run.warnOf(failure);
  throw stepFailure("STEP_CONFLICT", "Nothing was undone, because that would destroy changes made since.", {
    ...(independent && { hint: "Pass --skip-conflicts to undo the rest." }),
    details: { conflicts: foreseen.length },
  });
}

/** A step that was cut short has no reverse step, so `foresee` does not see what stands in its way. */
async function refuseToHalfUndo(run: OperationRun, forward: Phase): Promise<void> {
  for (const index of forward.ledger.inFlight) {
    const reason = await run.handlers.checkAbandon(forward.ledger.steps[index], turnOf(forward, index, true));
    if (reason !== undefined) throw laterWork(run, forward, reason);
  }
}

/**
 * Plans and runs the reverse of what an operation did, or goes on with an undo that has begun. With `skipConflicts` it
 * undoes the rest, instead of nothing, when some steps are in conflict.
 */
export async function undo(run: OperationRun, operation: Operation, skipConflicts: boolean): Promise<unknown> {
  if (operation.state === "undoing") return resume(run, operation, "person", skipConflicts);
  const earlier = operation.state === "undone" && (await loadPhases(run, operation, "undo")).back;
  if (earlier) return replay(itemising(run, earlier), earlier, undefined);

  const lookout = await Lookout.postAt(run, operation);
  const { forward } = await loadPhases(run, operation);
  const recovered = forward.codec.encode(await recover(run, forward), forward.ledger);
  const [unchecked] = forward.ledger.inFlight;
  if (unchecked !== undefined && !run.handlers.check) throw inDoubt(run, forward, unchecked);
  if (!skipConflicts) await refuseToHalfUndo(run, forward);

  const takenBack = changesToTakeBack(run, forward);
  // Each step is freed once its reverse is planned, so that the two plans are never in memory together.
  const back = await planReverse(run, forward, (index) => forward.ledger.release(index), takenBack);
  const { ledger, codec } = back;
  const reporting = itemising(run, back);
  lookout.need(ledger.steps);
  const foreseen = await foreseeUndo(run, back, ALL, skipConflicts);
  refuseToDestroy(run, [...foreseen.values()], skipConflicts);
  await approve(reporting, ledger, (index) => !foreseen.has(index));
  if (run.options.dryRun) return rehearse(reporting, back, ALL, foreseen);
  // Nothing is recorded, so that the operation can still be undone when the cause has been mended.
  if (ledger.failedInPlanning) return run.result(ledger.report());

  function* pages(): Generator<string> {
    yield recovered;
    yield* firstPages(ledger, codec);
  }
  await takeOver(run, operation, "undoing", lookout, pages());
  await abandonInFlight(run, forward);
  forward.ledger.clear();
  await runSteps(run, back, ALL);
  return finish(reporting, back);
}
