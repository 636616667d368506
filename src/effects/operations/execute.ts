// From a phase that this run holds to the data or the error that the caller gets.

import { findUnplain } from "../../foundations/codec/plain-data.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import type { Attempt } from "./attempt.ts";
import type { Phase } from "./checks.ts";
import { commandFor } from "./failures.ts";
import { type Entry, type Ledger, reviveFailure, type SavedFailure } from "./ledger.ts";
import type { PageCodec } from "./pages.ts";
import { StepRunner } from "./step-runner.ts";
import type { Operation, State } from "./store.ts";

export type Due = (index: number) => boolean;
export const ALL: Due = () => true;

/** The steps that a run would try. A key retries what failed retryably or was only refused; a person, everything. */
export function dueSteps(ledger: Ledger, everything: boolean): Due {
  const due = ledger.records.map((record, index) => {
    if (!record || everything || ledger.inFlight.has(index)) return !record?.done;
    return !record.done && (record.failure?.retryable || onlyRefused(ledger, [record.failure as SavedFailure]));
  });
  return (index) => due[index] === true;
}

const isSkip = ({ code }: SavedFailure): boolean => code === "STEP_SKIPPED";
const onlyRefused = (ledger: Ledger, failures: readonly SavedFailure[]): boolean =>
  ledger.doneCount === 0 && failures.length > 0 && failures.every(({ exit }) => exit <= 3);

/** Raises again the warnings of the steps that this run will not try. */
export function repeatNotices(attempt: Attempt, ledger: Ledger, due: Due): void {
  for (const group of ledger.groups()) {
    const records = group.flatMap((index) => (due(index) ? [] : (ledger.records[index] ?? [])));
    for (const notice of records.flatMap(({ notices }) => notices ?? [])) attempt.warn(notice);
    if (!attempt.handlers.independent) continue;
    const failures = records.flatMap(({ done, failure }) => (done ? [] : (failure ?? [])));
    // As when they happened: the cause, and then what it held back.
    for (const failure of failures.sort((a, b) => Number(isSkip(a)) - Number(isSkip(b)))) attempt.warnOf(failure);
  }
}

/** Gives the data, or throws the error that the ledger's failures amount to. */
export function conclude(attempt: Attempt, ledger: Ledger, data: () => unknown): unknown {
  const goesOn = attempt.handlers.independent && ledger.doneCount > 0;
  const stopper = goesOn ? undefined : ledger.failures().find((failure) => !isSkip(failure));
  const failure = stopper ?? ledger.records.find((record) => record?.done && record.failure)?.failure;
  if (failure) throw reviveFailure(failure, ledger.doneCount > 0 ? data() : undefined);
  return data();
}

function stateAfter({ ledger, undoing }: Phase, failures: readonly SavedFailure[]): State {
  if (undoing) return failures.length > 0 ? "undoing" : "undone";
  if (failures.length === 0) return "completed";
  return failures.some(({ retryable }) => retryable) || onlyRefused(ledger, failures) ? "retryable" : "failed";
}

export function suggestResuming(attempt: Attempt, { id, undoing }: Phase): void {
  attempt.announce({ suggestions: [commandFor(attempt.toolName, undoing ? "undo" : "resume", id)] });
}

/** Runs the due steps. `fresh` is the operation if this run began it, in which case a refusal gives its key back. */
export async function execute(
  attempt: Attempt,
  phase: Phase,
  codec: PageCodec,
  due: Due,
  fresh?: Operation,
): Promise<unknown> {
  const { store, boundary } = attempt;
  const { ledger } = phase;
  const runner = new StepRunner(attempt, phase, codec, due);
  // A deadline or a signal can end the run at any moment, and a retry without the key would start again.
  suggestResuming(attempt, phase);
  boundary("after-plan");
  attempt.advance(ledger);
  try {
    await runner.run();
  } catch (error) {
    if (store.lost.aborted) throw store.lost.reason;
    if (!(error instanceof Failure) || error.code !== "STATE_LOST") {
      await store.append(codec.encode(runner.closingEntries()), true);
    }
    throw error;
  }

  const entries: Entry[] = runner.closingEntries();
  const failures = ledger.failures();
  if (fresh && onlyRefused(ledger, failures)) {
    await store.remove([fresh]);
    attempt.announce({ suggestions: undefined });
    if (attempt.options.operationId === undefined) attempt.announce({ operationId: undefined });
    return conclude(attempt, ledger, () => undefined);
  }
  // The steps are recorded first, so that a fault in the author's `result` cannot leave one of them in doubt.
  await store.append(codec.encode(entries), false);
  boundary("before-finish");
  const report = ledger.doneCount > 0 || failures.length === 0 ? ledger.report() : undefined;
  const data = report && attempt.result(report);
  const kept = phase.undoing ? undefined : report && (attempt.replayData?.(report) ?? data);
  // Data that JSON would alter, such as a Date for the output schema to transform, is built again on replay.
  const storable = kept !== undefined && findUnplain(kept) === undefined;
  await store.finish(codec.encode(storable ? [["result", kept]] : []), stateAfter(phase, failures));
  boundary("after-finish");
  if (failures.length === 0) attempt.announce({ suggestions: undefined });
  return conclude(attempt, ledger, () => data);
}
