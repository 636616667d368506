// A request and its response, in the least form that both Node's server and `fetch` can supply.
import type { Envelope } from "../../foundations/contract/envelope.ts";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import { HTTP } from "../../foundations/contract/http.ts";
import type { GatewayAnswer } from "../gateway/order.ts";
import { jsonLines } from "./json-lines.ts";

export interface Incoming {
  method: string;
  /** The path and the query. */
  target: string;
  /** By their names in lower case. */
  headers: Readonly<Record<string, string | string[] | undefined>>;
  /** Rejects with `tooLarge` past `limit` bytes. */
  body(limit: number): Promise<Buffer>;
  /** Aborts when the connection drops. */
  gone: AbortSignal;
}

export interface Outgoing {
  status: number;
  headers: Record<string, string>;
  body: string | Buffer | ReadableStream<Uint8Array> | null;
  /** Called once the body has left, if the connection may carry another request. */
  sent?(): void;
}

export const headerOf = ({ headers }: Incoming, name: string): string | undefined => headers[name]?.toString();

export const tooLarge = (limit: number): Failure =>
  failure("INPUT_TOO_LARGE", "The body is over the limit of {limit} bytes.", { values: { limit } });

const STATUSES: Record<string, number> = {
  APPROVAL_PENDING: 202,
  STILL_RUNNING: 202,
  UNAUTHENTICATED: 401,
  NOT_ALLOWED: 403,
  APPROVAL_DENIED: 403,
  NOT_FOUND: 404,
  INPUT_TOO_LARGE: 413,
  OPERATION_ID_REUSED: 422,
  TOO_MANY_REQUESTS: 429,
  AUDIT_FAILED: 500,
  CONTRACT_VIOLATION: 502,
  INCOMPLETE_STREAM: 502,
  START_FAILED: 502,
  UNAVAILABLE: 503,
  STATE_UNAVAILABLE: 503,
  TIMEOUT: 504,
};

/** A partial result is a 500 too: a client that looks only at the status must not take it for a success. */
export function statusOf({ error, exitCode }: GatewayAnswer): number {
  if (!error) return 200;
  if (Object.hasOwn(STATUSES, error.code)) return STATUSES[error.code] as number;
  if (exitCode === EXIT.invalidArguments) return 400;
  if (exitCode === EXIT.precondition) return 409;
  return error.retryable || exitCode > 128 ? 503 : 500;
}

/** The contract's keys alone: an answer also holds the tool's stderr. */
export function envelopeOf({ schemaVersion, operation, ok, data, error, warnings, meta }: GatewayAnswer): Envelope {
  const envelope = { schemaVersion, operation, ok, data, error, warnings } as Envelope;
  if (meta) envelope.meta = meta;
  return envelope;
}

/** `base` is the path under which the gateway is mounted. */
export function headersOf({ exitCode, error }: GatewayAnswer, type: string, base = ""): Record<string, string> {
  const headers: Record<string, string> = { "content-type": type, "cache-control": "no-store" };
  headers[HTTP.exitCode] = `${exitCode}`;
  if (!error) return headers;
  const { job } = Object(error.details);
  if (STATUSES[error.code] === 202 && /^\w+$/.test(job ?? "")) headers.location = `${base}/jobs/${job}`;
  if (error.retryAfterMs !== undefined) headers["retry-after"] = `${Math.ceil(error.retryAfterMs / 1000)}`;
  if (error.code === "UNAUTHENTICATED") headers["www-authenticate"] = 'Bearer realm="sobre"';
  return headers;
}

export const respond = (answer: GatewayAnswer, base?: string): Outgoing => ({
  status: statusOf(answer),
  headers: headersOf(answer, "application/json", base),
  body: jsonLines([envelopeOf(answer)]),
});
