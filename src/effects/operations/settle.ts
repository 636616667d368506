import { Failure } from "../../foundations/contract/failure.ts";
import { approve } from "./approval.ts";
import { suggestResuming } from "./ending.ts";
import { ALL, type JournalEntry } from "./ledger.ts";
import { Lookout } from "./lookout.ts";
import type { OperationRun } from "./operation-run.ts";
import { ledgerOf, seal } from "./plan.ts";
import { loadPhases, takeOver } from "./saved.ts";
import type { Operation } from "./store.ts";

export const NOT_IN_DOUBT = { exit: 3, retryable: false, summary: "That step is not in doubt" } as const;

export interface StepVerdict {
  index: number;
  done: boolean;
  outcome: unknown;
}

/** Records a person's verdict on whether a step in doubt happened, and gives that step. It runs no step. */
export async function settle(run: OperationRun, operation: Operation, verdict: StepVerdict): Promise<unknown> {
  const { index, done, outcome } = verdict;
  const lookout = await Lookout.postAt(run, operation);
  const { forward, back } = await loadPhases(run, operation);
  const phase = back ?? forward;
  const record = phase.ledger.records[index];
  // Later steps and the undo may need an outcome that an earlier verdict left out.
  const addsOutcome = done && outcome !== undefined && record?.done && record.outcome === undefined;
  if (!phase.ledger.inFlight.has(index) && !addsOutcome) {
    throw new Failure("NOT_IN_DOUBT", NOT_IN_DOUBT, "Step {number} of operation {id} is not in doubt.", {
      values: { number: index + 1, id: operation.id },
    });
  }
  const entry: JournalEntry = done
    ? ["step", index, { ...(addsOutcome && record), done, outcome }]
    : ["unstarted", [index]];
  const plan = ledgerOf({ steps: [verdict], destructive: false, notices: [] });
  seal(plan, `settle ${operation.id} ${phase.undoing}`, phase.codec);
  await approve(run, plan, ALL);
  if (!run.options.dryRun) {
    phase.ledger.add(entry);
    await takeOver(run, operation, operation.state, lookout, [phase.codec.encode([entry], phase.ledger)]);
  }
  suggestResuming(run, phase);
  return phase.ledger.steps[index];
}
