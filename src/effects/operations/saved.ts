// Reading a saved operation, and taking it over.
import type { Phase } from "./checks.ts";
import { inProgress } from "./failures.ts";
import { saltOf } from "./header.ts";
import type { Keep } from "./ledger.ts";
import type { Lookout } from "./lookout.ts";
import type { OperationRun } from "./operation-run.ts";
import { PageCodec, readJournal } from "./pages.ts";
import type { Operation, OperationState } from "./store.ts";

export interface Phases {
  forward: Phase;
  /** Its undo, if one has begun. */
  back: Phase | undefined;
}

export async function loadPhases(run: OperationRun, operation: Operation, keep: Keep = "steps"): Promise<Phases> {
  const { id, header } = operation;
  const codec = new PageCodec(saltOf(header), run.secrets);
  const [forward, back] = await readJournal(run.store, operation, codec, keep);
  return {
    forward: { id, ledger: forward, codec, uid: header.uid, undoing: false },
    back: back && { id, ledger: back, codec, uid: header.uid, undoing: true },
  };
}

export async function takeOver(
  run: OperationRun,
  operation: Operation,
  state: OperationState,
  lookout: Lookout,
  pages: Iterable<string>,
): Promise<void> {
  run.boundary("before-plan");
  if (await run.store.takeOver(operation, state, lookout.bid(), pages)) return;
  await lookout.assertUndisturbed();
  throw inProgress(operation.id);
}
