import { jsonOf } from "./json.ts";
import { type PagingContext, type PagingOptions, pages } from "./pages.ts";
import { type Call, download, request } from "./request.ts";
import type { Answer, HttpContext, RequestOptions, Server } from "./types.ts";

/** Sends a request and gives the JSON of its answer, or `null` if that is empty. `Value` is not checked. */
export type JsonRequest = <Value = unknown>(path: string, options?: RequestOptions) => Promise<Value>;

export interface HttpClient {
  get: JsonRequest;
  post: JsonRequest;
  put: JsonRequest;
  patch: JsonRequest;
  delete: JsonRequest;
  /** As `get`, but gives `undefined` if there is no such thing. */
  find<Value = unknown>(path: string, options?: RequestOptions): Promise<Value | undefined>;
  /** Gives the status, the headers and the bytes of the answer. */
  send(method: string, path: string, options?: RequestOptions): Promise<Answer>;
  /** Gives the bytes of the answer as they arrive, and reports their progress. */
  download(path: string, options?: RequestOptions): AsyncIterable<Uint8Array>;
  /** Gives every item of a listing that the service sends in pages. */
  all<Item = unknown>(path: string, options?: PagingOptions): AsyncIterable<Item>;
  /** For a `list` command: gives the items that its `--limit` and `--cursor` ask for. */
  list<Item = unknown>(path: string, options?: PagingOptions): AsyncIterable<Item>;
}

const GONE = [404, 410];

/** Makes requests on behalf of a handler. Within a `service`, the server is the one that the user chose. */
export function http(ctx: HttpContext & { server: Server }): HttpClient;
export function http(ctx: HttpContext, server: Server): HttpClient;
export function http(ctx: HttpContext & { server?: Server }, server = ctx.server as Server): HttpClient {
  const call = (method: string, path: string, options: RequestOptions = {}): Call => ({
    ctx,
    server,
    method,
    path,
    options,
  });
  const json =
    (method: string): JsonRequest =>
    (path, options) =>
      request(
        call(method, path, { ...options, headers: { accept: "application/json", ...options?.headers } }),
        jsonOf<never>,
      );
  return {
    get: json("GET"),
    post: json("POST"),
    put: json("PUT"),
    patch: json("PATCH"),
    delete: json("DELETE"),
    find: (path, options) =>
      request(call("GET", path, { ...options, alsoOk: GONE }), (answer) =>
        GONE.includes(answer.status) ? undefined : jsonOf<never>(answer),
      ),
    send: (method, path, options) => request(call(method.toUpperCase(), path, options), (answer) => answer),
    download: (path, options) => download(call("GET", path, options)),
    all: (path, options = {}) => pages(call("GET", path, options), options, {}),
    list: (path, options = {}) => pages(call("GET", path, options), options, ctx as PagingContext),
  };
}
