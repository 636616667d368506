import { setTimeout as sleep } from "node:timers/promises";
import { Fault, HTTP_ERRORS } from "./errors.ts";

const FIRST_WAIT_MS = 250;
/** A longer wait is left to the caller, who finds it in `error.retryAfterMs`. */
const LONGEST_WAIT_MS = 30_000;

export interface RetryPolicy {
  retries: number;
  /** Sending the request twice does no harm. */
  repeatable: boolean;
  signal: AbortSignal;
}

export async function withRetries<Value>(policy: RetryPolicy, attempt: () => Promise<Value>): Promise<Value> {
  let acted = false;
  for (let count = 0; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      const { code, message, options } = error;
      // A refusal of a later attempt says nothing of what an earlier one did.
      acted ||= options.acted === true;
      const neverSent = !options.acted && options.status === undefined;
      const wait = options.retryAfterMs ?? FIRST_WAIT_MS * 2 ** count * (1 + Math.random() / 2);
      const worthIt = HTTP_ERRORS[code].retryable && count < policy.retries && wait <= LONGEST_WAIT_MS;
      const isSafe = policy.repeatable || neverSent;
      if (!worthIt || !isSafe) throw new Fault(code, message, { ...options, acted });
      await sleep(wait, undefined, { signal: policy.signal });
    }
  }
}
