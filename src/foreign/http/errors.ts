/** The errors that a request can end in. `service` declares them; a command without one spreads them in `errors`. */
export const HTTP_ERRORS = {
  HTTP_BAD_REQUEST: { exit: 2, retryable: false, summary: "The service refused the request as it is" },
  HTTP_UNAUTHORIZED: { exit: 3, retryable: false, summary: "The service needs a valid credential" },
  HTTP_FORBIDDEN: { exit: 3, retryable: false, summary: "The credential does not allow this" },
  HTTP_NOT_FOUND: { exit: 3, retryable: false, summary: "The service has no such thing" },
  HTTP_CONFLICT: { exit: 3, retryable: false, summary: "The request conflicts with the service's state" },
  HTTP_UNTRUSTED: { exit: 3, retryable: false, summary: "The service's certificate is not trusted" },
  HTTP_RATE_LIMITED: { exit: 4, retryable: true, summary: "The service asks for fewer requests" },
  HTTP_SERVER_ERROR: { exit: 4, retryable: true, summary: "The service failed" },
  HTTP_NETWORK_ERROR: { exit: 4, retryable: true, summary: "The service was not reached, or its answer was lost" },
  HTTP_BAD_RESPONSE: { exit: 4, retryable: false, summary: "The answer is too large, or not what was expected" },
  HTTP_SETTINGS: { exit: 3, retryable: false, summary: "The address, the proxy or the stored login cannot be used" },
  LOGIN_NOT_SAVED: { exit: 4, retryable: true, summary: "The login could not be written to disk" },
} as const;

export type HttpErrorCode = keyof typeof HTTP_ERRORS;

export interface FaultOptions {
  values?: Record<string, string | number>;
  hint?: string;
  status?: number;
  retryAfterMs?: number;
  /** The service may have acted on the request. */
  acted?: boolean;
  cause?: unknown;
}

/** Why one attempt failed. Its message has a `{request}` place, which is filled when it becomes the command's error. */
export class Fault extends Error {
  readonly code: HttpErrorCode;
  readonly options: FaultOptions;

  constructor(code: HttpErrorCode, message: string, options: FaultOptions = {}) {
    super(message);
    this.code = code;
    this.options = options;
  }
}
