import type { ErrorDeclaration } from "../../foundations/contract/exit-codes.ts";

export const STATE_ERRORS = {
  STATE_UNAVAILABLE: { exit: 3, retryable: true, summary: "The state cannot be reached or written" },
  STATE_DAMAGED: { exit: 3, retryable: false, summary: "The state cannot be read" },
  STATE_UNSUPPORTED: { exit: 3, retryable: false, summary: "This tool cannot use that kind or format of state" },
} as const satisfies Record<string, ErrorDeclaration>;

/** What any command that runs steps can end with, besides the built-in errors. */
export const STEP_ERRORS = {
  STEP_CONFLICT: { exit: 3, retryable: false, summary: "What a step rests on has changed" },
  STATE_LOST: { exit: 4, retryable: true, summary: "The journal could not be written during the run" },
  ...STATE_ERRORS,
} as const satisfies Record<string, ErrorDeclaration>;
