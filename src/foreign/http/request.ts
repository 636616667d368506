// From a handler's request to its answer or its declared error.

import { buffer } from "node:stream/consumers";
import { addressOf, serviceUrl } from "./address.ts";
import { Fault } from "./errors.ts";
import { atMost, type Incoming } from "./exchange.ts";
import { payloadOf } from "./payload.ts";
import { follow } from "./redirects.ts";
import { withRetries } from "./retries.ts";
import type { Answer, HttpContext, RequestOptions, Server } from "./types.ts";

const ANSWER_BYTES = 64 * 1024 * 1024;
const SAFE_METHODS = ["GET", "HEAD", "OPTIONS"];

/** How many writes each attempt at a step has made. */
const writesOf = new WeakMap<HttpContext, number>();

export interface Call {
  ctx: HttpContext;
  server: Server;
  method: string;
  path: string;
  options: RequestOptions;
}

const isWrite = ({ method, options }: Call): boolean => !options.read && !SAFE_METHODS.includes(method);

function idempotencyKey({ ctx, method, path }: Call): string {
  if (ctx.key === undefined) {
    throw new TypeError(
      `${method} ${path} belongs in a mutation's \`apply\`. If it changes nothing, say \`read: true\`.`,
    );
  }
  const earlier = writesOf.get(ctx) ?? 0;
  return earlier === 0 ? ctx.key : `${ctx.key}-${earlier + 1}`;
}

/** Turns a fault into the command's own error. */
function errorOf(call: Call, thrown: unknown): unknown {
  if (!(thrown instanceof Fault)) return thrown;
  const { ctx, server, method, path, options } = call;
  const { values, hint, status, retryAfterMs, acted, cause } = thrown.options;
  // The query is left out because it may hold a signature or a key.
  const { origin, pathname } = addressOf(ctx, serviceUrl(ctx, server.url), path, options);
  return ctx.error(thrown.code, thrown.message, {
    values: { ...values, request: `${method} ${origin}${pathname}` },
    hint: status === 401 ? server.loginHint : hint,
    details: status === undefined ? undefined : { status },
    retryAfterMs,
    cause,
    // Any other declared error tells the journal that the step took no effect.
    uncertain: (acted && isWrite(call)) || writesOf.has(ctx),
  });
}

async function send<Value>(call: Call, read: (incoming: Incoming) => Promise<Value>): Promise<Value> {
  const { ctx, server, method, path, options } = call;
  const { credential, retries = 2, timeoutMs = 60_000 } = server;
  const base = serviceUrl(ctx, server.url);
  const write = isWrite(call);
  const request = {
    method,
    url: addressOf(ctx, base, path, options),
    headers: { ...(write && { "idempotency-key": idempotencyKey(call) }), ...options.headers },
    payload: await payloadOf(ctx, options),
    timeoutMs,
    alsoOk: options.alsoOk ?? [],
  };
  const kept = {
    origin: base.origin,
    headers: { ...server.headers, ...credential?.headers },
    query: credential?.query,
  };
  const policy = { retries, repeatable: !write || server.idempotencyKeys === true, signal: ctx.signal };
  const value = await withRetries(policy, async () => read(await follow(ctx, request, kept)));
  if (write) writesOf.set(ctx, (writesOf.get(ctx) ?? 0) + 1);
  return value;
}

/** Reads the whole answer, and gives what `interpret` makes of it. */
export async function request<Value>(call: Call, interpret: (answer: Answer) => Value): Promise<Value> {
  try {
    return await send(call, async ({ url, status, headers, chunks }) => {
      const bytes = await buffer(atMost(call.options.maxBytes ?? ANSWER_BYTES, chunks));
      return interpret({ status, headers, url, bytes });
    });
  } catch (thrown) {
    throw errorOf(call, thrown);
  }
}

/** Whether the service sent a range that falls short of the whole, though none was asked for. */
function isUnaskedPart({ options }: Call, { status, headers }: Incoming): boolean {
  if (status !== 206 || new Headers(options.headers).has("range")) return false;
  const [, last, total] = /^bytes 0-(\d+)\/(\d+)$/i.exec(headers.get("content-range") ?? "") ?? [];
  return Number(last) + 1 !== Number(total);
}

export async function* download(call: Call): AsyncGenerator<Uint8Array> {
  try {
    const incoming = await send(call, async (answer) => answer);
    const { headers, chunks } = incoming;
    if (isUnaskedPart(call, incoming)) {
      incoming.discard();
      throw new Fault("HTTP_BAD_RESPONSE", "The answer to {request} is only a part of the content.");
    }
    // The length of a compressed body is not that of its content.
    const total = headers.has("content-encoding") ? undefined : Number(headers.get("content-length")) || undefined;
    let received = 0;
    for await (const chunk of atMost(call.options.maxBytes ?? Number.POSITIVE_INFINITY, chunks)) {
      received += chunk.length;
      call.ctx.progress(received, total);
      yield chunk;
    }
  } catch (thrown) {
    throw errorOf(call, thrown);
  }
}
