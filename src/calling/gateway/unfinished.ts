// The answers for work that has not come to its end. Each says how to reach that end without repeating an effect.
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import type { AuditFacts } from "../client/audit.ts";
import { refusal } from "../client/errors.ts";
import { refused } from "../client/results.ts";
import type { GatewayAnswer } from "./order.ts";

const advised = (answer: GatewayAnswer, hint: string, retryable: boolean): GatewayAnswer =>
  ({ ...answer, error: { ...answer.error, hint, retryable } }) as GatewayAnswer;

export function stillRunning(
  operation: string,
  job: string,
  { schemaVersion, operationId }: Partial<AuditFacts>,
  message = "The work is still running, and goes on.",
): GatewayAnswer {
  const hint = "To wait for its result, make the same call again, with the same arguments.";
  const failure = refusal("STILL_RUNNING", message, { hint, details: { job } });
  return refused(failure, operation, { schemaVersion, ...(operationId && { meta: { operationId } }) });
}

/** Whoever looks up a job may have given no operation id, and must then not repeat the call. */
export function unfinishedJob(operation: string, job: string, operationId?: string, message?: string): GatewayAnswer {
  const running = stillRunning(operation, job, { operationId }, message);
  return advised(running, "Look up the job again for its result.", true);
}

/** A program that gave no operation id would cause a second effect by repeating its call, so it is told not to. */
export function withoutKey(answer: GatewayAnswer, operationId: string): GatewayAnswer {
  if (!answer.error?.retryable || answer.exitCode === EXIT.precondition) return answer;
  const advice =
    answer.error.code === "STILL_RUNNING"
      ? "do not repeat it. Look up its job for the result."
      : `do not repeat it as it was. To finish it, give ${operationId} as its id.`;
  return advised(answer, `The call had no operation id, so ${advice}`, false);
}

/** Whether a signal ended the tool, with or without time to answer. */
export function wasSignalled({ error }: GatewayAnswer): boolean {
  const { signal, exitCode } = Object(error?.details);
  const hasDied = error?.code === "CONTRACT_VIOLATION" || error?.code === "INCOMPLETE_STREAM";
  return error?.code === "CANCELLED" || (hasDied && (Boolean(signal) || exitCode > 128));
}

/** A tool's journal outlives it, so the same operation id goes on from where it was stopped. */
export const resumable = (answer: GatewayAnswer): GatewayAnswer =>
  advised(answer, "The tool was stopped, and may have done a part of the work. The same call finishes it.", true);
