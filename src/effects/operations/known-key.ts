// What a call does when its key, or its input, already has an operation.
import { replay } from "./ending.ts";
import { wasUndone } from "./failures.ts";
import { asksTheSame, type OperationRequest } from "./header.ts";
import { reviveFailure } from "./ledger.ts";
import type { OperationRun } from "./operation-run.ts";
import { rolledBack } from "./rollback.ts";
import { loadPhases } from "./saved.ts";
import type { Operation } from "./store.ts";

export type Course = { next: "resume" } | { next: "begin" } | { next: "answer"; data: unknown };

async function replayStored(run: OperationRun, operation: Operation): Promise<unknown> {
  const { forward } = await loadPhases(run, operation, "result");
  const { result } = forward.ledger;
  return replay(run, result === undefined ? (await loadPhases(run, operation)).forward : forward, result);
}

/** Decides whether to resume, to begin again or to give the stored answer. It throws if that answer is an error. */
export async function courseFor(run: OperationRun, operation: Operation): Promise<Course> {
  const { id, state } = operation;
  if (state === "running" || state === "retryable") return { next: "resume" };
  if (state === "completed" || state === "failed") return { next: "answer", data: await replayStored(run, operation) };
  const { back } = await loadPhases(run, operation, "result");
  const cause = back?.ledger.head.rollback?.cause;
  if (!back || !cause) throw wasUndone(id);
  if (state === "undoing" && run.options.dryRun) throw reviveFailure(cause);
  if (state === "undoing") return { next: "resume" };
  if (cause.retryable || cause.exit <= 3) return { next: "begin" };
  run.announce({ replayed: true });
  throw rolledBack(run, back);
}

/** Whether a group is partly done. A new plan would separate its remaining steps from the finished ones. */
async function hasSplitGroup(run: OperationRun, operation: Operation): Promise<boolean> {
  const { ledger } = (await loadPhases(run, operation, "result")).forward;
  for (const group of ledger.groups()) {
    const records = group.map((index) => ledger.records[index]);
    const waits = records.some((record) => !record?.done && record?.failure?.retryable);
    if (waits && records.some((record) => record?.done)) return true;
  }
  return false;
}

/** The latest operation with the same input whose run died, or met a retryable failure half-way through a group. */
export async function findInterrupted(run: OperationRun, request: OperationRequest): Promise<Operation | undefined> {
  for (const operation of (await run.store.unfinished()).toReversed()) {
    if (!asksTheSame(operation, request)) continue;
    if (await run.store.isAlive(operation.holder)) return undefined;
    if (operation.state === "running" || (await hasSplitGroup(run, operation))) return operation;
  }
  return undefined;
}
