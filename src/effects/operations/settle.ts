import { Failure } from "../../foundations/contract/failure.ts";
import { approve, sightIdle } from "./admission.ts";
import type { Attempt } from "./attempt.ts";
import { ALL, suggestResuming } from "./execute.ts";
import type { Entry } from "./ledger.ts";
import { loadPhases, takeOver } from "./perform.ts";
import { fixPlan } from "./plan.ts";
import type { Operation } from "./store.ts";

export const NOT_IN_DOUBT = { exit: 3, retryable: false, summary: "That step is not in doubt" } as const;

export interface Verdict {
  index: number;
  done: boolean;
  outcome: unknown;
}

/** Records a person's word on a step in flight, and gives that step. It runs none. */
export async function settle(attempt: Attempt, operation: Operation, verdict: Verdict): Promise<unknown> {
  const { index, done, outcome } = verdict;
  const seen = await sightIdle(attempt.store, operation);
  const { codec, forward, undo } = await loadPhases(attempt, operation);
  const phase = undo ?? forward;
  if (!phase.ledger.inFlight.has(index)) {
    throw new Failure("NOT_IN_DOUBT", NOT_IN_DOUBT, "Step {number} of operation {id} is not in doubt.", {
      values: { number: index + 1, id: operation.id },
    });
  }
  const entry: Entry = done ? ["step", index, { done, outcome }] : ["unstarted", [index]];
  const { ledger } = fixPlan({ steps: [verdict], destructive: false, notices: [] }, phase.ledger.head.digest, codec);
  await approve(attempt, ledger, ALL);
  if (!attempt.options.dryRun) await takeOver(attempt, operation, operation.state, seen, [codec.encode([entry])]);
  suggestResuming(attempt, phase);
  return phase.ledger.steps[index];
}
