import { Fault, type HttpErrorCode } from "./errors.ts";
import type { Incoming } from "./exchange.ts";

const EXPLANATION_LENGTH = 500;

const CODES: Record<number, HttpErrorCode> = {
  401: "HTTP_UNAUTHORIZED",
  403: "HTTP_FORBIDDEN",
  404: "HTTP_NOT_FOUND",
  407: "HTTP_SETTINGS",
  408: "HTTP_NETWORK_ERROR",
  409: "HTTP_CONFLICT",
  410: "HTTP_NOT_FOUND",
  412: "HTTP_CONFLICT",
  423: "HTTP_CONFLICT",
  429: "HTTP_RATE_LIMITED",
  501: "HTTP_BAD_REQUEST",
};

function codeOf(status: number, retryAfterMs: number | undefined): HttpErrorCode {
  // GitHub reports its rate limits with 403.
  if (status === 403 && retryAfterMs !== undefined) return "HTTP_RATE_LIMITED";
  if (status < 400) return "HTTP_BAD_RESPONSE";
  return CODES[status] ?? (status < 500 ? "HTTP_BAD_REQUEST" : "HTTP_SERVER_ERROR");
}

function retryAfterOf(headers: Headers): number | undefined {
  const asked = headers.get("retry-after") ?? "";
  if (/^\d{1,9}$/.test(asked)) return Number(asked) * 1000;
  const exhausted = headers.get("x-ratelimit-remaining") === "0";
  const until = Date.parse(asked) || (exhausted && Number(headers.get("x-ratelimit-reset")) * 1000);
  // The service's own clock, because this machine's may differ.
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  return until ? Math.max(0, until - now) : undefined;
}

/** What is wrong with each field, which a sentence such as "Validation Failed" leaves unsaid. */
function particularsIn(errors: unknown): string {
  if (!errors || typeof errors !== "object") return "";
  const pairs = Array.isArray(errors)
    ? errors.map((error) => [error?.field, error?.message ?? error?.detail ?? error?.code ?? error])
    : Object.entries(errors);
  const isWords = (part: unknown): boolean => typeof part === "string" && part !== "";
  return pairs
    .map(([field, problem]) => [field, [problem].flat().filter(isWords).join(", ")])
    .filter(([, problem]) => problem)
    .map((pair) => pair.filter(isWords).join(" "))
    .join("; ");
}

/** The sentence in an error's body, under the names that services commonly give it. */
function explanationIn(body: string): string {
  try {
    const { message, detail, error_description, error, errors, title } = JSON.parse(body);
    const candidates = [message, detail, error_description, error?.message, error, title];
    const sentence = candidates.find((candidate) => candidate && typeof candidate === "string");
    return [sentence, particularsIn(errors)].filter(Boolean).join(": ") || body;
  } catch {
    return body.trimStart().startsWith("<") ? "" : body;
  }
}

export function statusFault({ status, statusText, headers }: Incoming, body: string): Fault {
  const retryAfterMs = retryAfterOf(headers);
  const code = codeOf(status, retryAfterMs);
  const explanation = explanationIn(body).trim().slice(0, EXPLANATION_LENGTH) || statusText;
  return new Fault(code, "The service answered {request} with {status}: {explanation}", {
    values: { status, explanation },
    status,
    retryAfterMs: code === "HTTP_RATE_LIMITED" || code === "HTTP_SERVER_ERROR" ? retryAfterMs : undefined,
    acted: code === "HTTP_SERVER_ERROR" || code === "HTTP_BAD_RESPONSE",
  });
}
