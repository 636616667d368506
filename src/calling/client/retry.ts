import { setTimeout as sleep } from "node:timers/promises";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { flagValue, withFlags } from "./argv.ts";
import { Exchange } from "./exchange.ts";
import type { ToolRequest } from "./request.ts";
import { cancellation, refusalOf, refused } from "./results.ts";
import type { Result } from "./types.ts";

const DEFAULT_RETRIES = 2;
const FIRST_DELAY_MS = 200;
const LONGEST_DELAY_MS = 10_000;

export type ExchangeReader = (exchange: Exchange) => Promise<Result>;

function backoff(failures: number): number {
  // The random part keeps callers that failed together from coming back together.
  return Math.min(FIRST_DELAY_MS * 2 ** failures, LONGEST_DELAY_MS) * (0.5 + Math.random() / 2);
}

/** Runs a request again while the tool calls its failure retryable, within one deadline and under one operation id. */
export async function withRetries(request: ToolRequest, read: ExchangeReader): Promise<Result> {
  const { retries = DEFAULT_RETRIES, signal } = request.settings;
  const deadline = performance.now() + request.timeout;
  let attempt = request;
  for (let failures = 0; ; failures++) {
    // Timers of one length share a list, which makes them far cheaper to set.
    const result = await read(new Exchange(attempt, failures === 0 ? request.timeout : deadline - performance.now()));
    if (result.ok) return result;
    const given = flagValue(attempt.argv, "operation-id");
    const operationId = given ?? result.meta?.operationId;
    // When the reply is lost, the key is how the caller finds out what happened.
    if (given !== undefined && refusalOf(result)) result.meta = { ...result.meta, operationId: given };
    if (!result.error.retryable || refusalOf(result) || failures >= retries) return result;
    // Something may have been done, and nothing would stop it from being done again.
    if (result.exitCode >= EXIT.partial && operationId === undefined) return result;

    const delay = Math.max(backoff(failures), result.error.retryAfterMs ?? 0);
    if (performance.now() + delay >= deadline || delay >= 2 ** 31) return result;
    if (given === undefined) attempt = { ...request, argv: withFlags(request.argv, { "operation-id": operationId }) };
    await sleep(delay, undefined, { signal }).catch(() => {});
    if (signal?.aborted) return refused(cancellation(), result.operation, { ...result, exitCode: undefined });
  }
}
