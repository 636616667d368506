import type { Context, Json } from "../../index.ts";
import type { HttpErrorCode } from "./errors.ts";

/** What a request needs of a handler's context. Only a step has a `key`. */
export interface HttpContext
  extends Pick<Context<HttpErrorCode>, "signal" | "env" | "error" | "progress" | "fail" | "log" | "secret" | "t"> {
  readonly key?: string;
}

export type Scalar = string | number | boolean;

/** The fields of a query or a form. An array repeats its field, and `undefined` leaves it out. */
export type Fields = Record<string, Scalar | readonly Scalar[] | undefined>;

/** How a request proves who sent it. */
export interface Credential {
  headers?: Record<string, string>;
  query?: Record<string, string>;
}

/** How a service behaves, wherever it runs. */
export interface ServerOptions {
  /** Sent with every request to the service's origin. */
  headers?: Record<string, string>;
  /** The service applies a write only once for each `Idempotency-Key`, so a failed write may be sent again. */
  idempotencyKeys?: boolean;
  /** How many times a failed request is sent again. The default is 2. */
  retries?: number;
  /** How long the service may stay silent. The default is a minute. */
  timeoutMs?: number;
}

export interface Server extends ServerOptions {
  /** What the path of each request is added to. */
  url: string;
  /** Goes only to the origin of `url`. */
  credential?: Credential;
  /** What to do when the service answers 401. */
  loginHint?: string;
}

/** A file that is sent as it is read. */
export interface Upload {
  file: string;
  /** Its name in a multipart form. The default is the last part of `file`. */
  name?: string;
  type?: string;
}

export interface BodyOptions {
  json?: Json;
  form?: Fields;
  multipart?: Record<string, Scalar | Upload | readonly (Scalar | Upload)[] | undefined>;
  body?: string | Uint8Array | Upload;
}

export interface RequestOptions extends BodyOptions {
  /** Fills the `{name}` places of the path. Each value stays one segment. */
  params?: Record<string, Scalar>;
  query?: Fields;
  headers?: Record<string, string>;
  /** This request changes nothing although its method is not GET, as a search by POST does. */
  read?: boolean;
  /** Statuses besides 2xx that are an answer and not an error. */
  alsoOk?: readonly number[];
  /** The most that the answer may hold. The default is 64 MiB, and no limit for a download. */
  maxBytes?: number;
}

/** A successful answer, read whole. */
export interface Answer {
  status: number;
  headers: Headers;
  /** Where it came from, after redirects. */
  url: URL;
  bytes: Buffer;
}
