// Asking an author's `check` about steps, and what follows from its answers.
import { Failure, failure } from "../../foundations/contract/failure.ts";
import { commandFor, isStateLost, stepFailure } from "./failures.ts";
import type { JournalEntry, Ledger, SavedFailure } from "./ledger.ts";
import type { OperationRun, Turn } from "./operation-run.ts";
import type { PageCodec } from "./pages.ts";
import { assertPlain } from "./plan.ts";
import { outlastPrograms } from "./programs.ts";
import type { StepState } from "./steps.ts";

/** One direction of an operation: its plan, or the plan of its undo. */
export interface Phase {
  id: string;
  ledger: Ledger;
  codec: PageCodec;
  /** The prefix of each step's key. */
  uid: string;
  undoing: boolean;
  /** Set once an undo has `--skip-conflicts` and has been foreseen. */
  skipConflicts?: boolean;
}

export interface StepFinding {
  state: "pending" | "done" | "conflict";
  outcome?: unknown;
  message?: string;
}

export function turnOf(
  { ledger, uid, undoing, skipConflicts = false }: Phase,
  index: number,
  attempted: boolean,
): Turn {
  return {
    uid,
    key: `${uid}-${undoing ? 1 : 0}-${index + 1}`,
    attempted,
    skipConflicts,
    ledger,
    index,
    notices: [],
  };
}

export function findingOf(answer: StepState): StepFinding {
  const finding: StepFinding = typeof answer === "string" ? { state: answer } : answer;
  if (finding?.state !== "pending" && finding?.state !== "done" && finding?.state !== "conflict") {
    throw failure("INTERNAL", 'A check must answer "pending", "done" or "conflict".');
  }
  assertPlain("outcome", finding.outcome);
  return finding;
}

export function conflict({ handlers }: OperationRun, step: unknown, { message }: StepFinding): Failure {
  const values = { step: handlers.label(step), reason: message ?? "" };
  return message
    ? stepFailure("STEP_CONFLICT", "Did not run {step}: {reason}", { values })
    : stepFailure("STEP_CONFLICT", "Did not run {step}: what it rests on has changed.", { values });
}

export function skipped({ handlers }: OperationRun, step: unknown, cause: SavedFailure): SavedFailure {
  const template = "Did not run {step}, because a step that goes with it failed.";
  return { ...cause, code: "STEP_SKIPPED", template, options: { values: { step: handlers.label(step) } } };
}

/** Only a declared error, in a run that was not cut short, says for certain that a step took no effect. */
export function isStepFailure({ signal }: OperationRun, error: unknown): error is Failure {
  if (!(error instanceof Failure) || signal.aborted) return false;
  return error.code !== "INTERNAL" && !isStateLost(error) && !error.options.uncertain;
}

export function inDoubt({ toolName, handlers }: OperationRun, { id, ledger }: Phase, index: number): Failure {
  const settle = [...commandFor(toolName, "settle", id), `${index + 1}`];
  return failure("OPERATION_IN_DOUBT", "Step {number} of operation {id} may or may not have happened: {step}", {
    values: { id, number: index + 1, step: handlers.label(ledger.steps[index]), command: settle.join(" ") },
    hint: 'Find out, then run "{command} done" if it did, or "{command} pending" if it did not. If it made something, such as an id, add --outcome JSON.',
    details: { step: index + 1 },
    suggestions: ["done", "pending"].map((answer) => [...settle, answer]),
  });
}

/**
 * Finds which steps in flight were done before the last run died, adds them to the ledger, and gives their entries.
 * Steps run in order, so it stops at the first that was not: a later one that looks done was not done by that run.
 */
export async function recover(run: OperationRun, phase: Phase): Promise<JournalEntry[]> {
  const { check, repeatable, atMostOnce } = run.handlers;
  const { ledger } = phase;
  if (ledger.withPrograms !== null) await outlastPrograms(turnOf(phase, ledger.withPrograms, true).key, run.signal);
  const entries: JournalEntry[] = [];
  for (const index of [...ledger.inFlight].sort((a, b) => a - b)) {
    if (!check && repeatable) break;
    if (!check) throw inDoubt(run, phase, index);
    const turn = turnOf(phase, index, true);
    const { state, outcome } = findingOf(await check(ledger.steps[index], turn));
    if (state !== "done" && atMostOnce(ledger.steps[index])) throw inDoubt(run, phase, index);
    if (state !== "done") break;
    const entry: JournalEntry = ["step", index, { done: true, outcome, notices: turn.notices }];
    ledger.add(entry);
    entries.push(entry);
  }
  return entries;
}
