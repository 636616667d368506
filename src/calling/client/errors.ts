import type { Json } from "../../foundations/contract/envelope.ts";
import { BUILT_IN_ERRORS, type BuiltInCode } from "../../foundations/contract/exit-codes.ts";
import { Failure, type FailureOptions } from "../../foundations/contract/failure.ts";

/** The failures that only a caller can see. */
export const CLIENT_ERRORS = {
  START_FAILED: { exit: 3, retryable: false, summary: "The program could not be started" },
  AUDIT_FAILED: { exit: 3, retryable: false, summary: "The audit log could not be written" },
  APPROVAL_DENIED: { exit: 3, retryable: false, summary: "The host did not approve the plan" },
  APPROVAL_PENDING: { exit: 3, retryable: true, summary: "The plan waits for a person's approval" },
  NOT_ALLOWED: { exit: 3, retryable: false, summary: "The gateway's policy forbids the command, or one of its paths" },
  NOT_FOUND: { exit: 2, retryable: false, summary: "The gateway has no such command or job" },
  UNAUTHENTICATED: { exit: 3, retryable: false, summary: "The gateway does not know the token" },
  TOO_MANY_REQUESTS: { exit: 3, retryable: true, summary: "The caller has reached one of the gateway's limits" },
  UNAVAILABLE: { exit: 3, retryable: true, summary: "The gateway is stopping, or cannot be reached" },
  STILL_RUNNING: { exit: 4, retryable: true, summary: "The work goes on, and the same call waits for it" },
  CONTRACT_VIOLATION: { exit: 4, retryable: false, summary: "The answer does not follow the contract" },
  INCOMPLETE_STREAM: { exit: 4, retryable: false, summary: "The events stopped before the last one" },
  INVALID_MANIFEST: { exit: 4, retryable: false, summary: "The manifest is malformed" },
} as const;

export type ClientCode = keyof typeof CLIENT_ERRORS | BuiltInCode;

const KINDS = { ...BUILT_IN_ERRORS, ...CLIENT_ERRORS };

export function refusal(
  code: ClientCode,
  template: string,
  options?: FailureOptions & { details?: Record<string, Json> },
): Failure {
  return new Failure(code, KINDS[code], template, options);
}
