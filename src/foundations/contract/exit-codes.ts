export const EXIT = { ok: 0, invalidArguments: 2, precondition: 3, failed: 4, partial: 5 } as const;

export const SIGNAL_EXIT = { SIGHUP: 129, SIGINT: 130, SIGPIPE: 141, SIGTERM: 143 } as const;

export interface ErrorDeclaration {
  exit: 2 | 3 | 4 | 5;
  retryable: boolean;
  summary?: string;
  /** The exit code in text mode, where a convention asks for another, such as a linter's 1. */
  textExit?: number;
  /** The failure keeps its `data`, as a failed check keeps its report. Exit 5 always does. */
  report?: boolean;
}

export const BUILT_IN_ERRORS = {
  INVALID_ARGUMENTS: { exit: 2, retryable: false },
  INPUT_TOO_LARGE: { exit: 2, retryable: false },
  UNSUPPORTED_SCHEMA_VERSION: { exit: 3, retryable: false },
  CONFIRMATION_REQUIRED: { exit: 3, retryable: false },
  PLAN_CHANGED: { exit: 3, retryable: false },
  OPERATION_ID_REUSED: { exit: 3, retryable: false },
  OPERATION_IN_PROGRESS: { exit: 3, retryable: true },
  OPERATION_UNDONE: { exit: 3, retryable: false },
  INTERNAL: { exit: 4, retryable: false },
  INVALID_OUTPUT: { exit: 4, retryable: false },
  OUTPUT_TOO_LARGE: { exit: 4, retryable: false },
  TIMEOUT: { exit: 4, retryable: true },
  OPERATION_IN_DOUBT: { exit: 4, retryable: false },
  PARTIAL_RESULT: { exit: 5, retryable: false },
  CANCELLED: { exit: SIGNAL_EXIT.SIGINT, retryable: false },
} as const;

export type BuiltInCode = keyof typeof BUILT_IN_ERRORS;

export const ERROR_CODE_PATTERN: RegExp = /^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*$/;
