import { text } from "node:stream/consumers";
import { Fault } from "./errors.ts";
import { atMost, exchange, type Incoming, type Outgoing } from "./exchange.ts";
import { statusFault } from "./status-fault.ts";
import type { Credential, HttpContext } from "./types.ts";

const MOST_REDIRECTS = 10;
const ERROR_BODY_BYTES = 1024 * 1024;

/** The credential, and any header that could hold one. They are sent only to `origin`. */
export interface Private extends Credential {
  origin: string;
}

function withPrivate(request: Outgoing, { origin, headers, query = {} }: Private): Outgoing {
  if (request.url.origin !== origin) return request;
  const url = new URL(request.url);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const cookies = [headers?.cookie, request.headers.cookie];
  const both = cookies.every(Boolean) && { cookie: cookies.join("; ") };
  return { ...request, url, headers: { ...headers, ...request.headers, ...both } };
}

/** The request that a redirect asks for, if it is safe to send. */
function redirected(request: Outgoing, { status, headers }: Incoming): Outgoing | undefined {
  const location = headers.get("location");
  if (!location || !URL.canParse(location, request.url.href)) return undefined;
  const url = new URL(location, request.url);
  if (url.protocol !== "https:" && url.protocol !== request.url.protocol) return undefined;
  const sameOrigin = url.origin === request.url.origin;
  const next = { ...request, url, headers: sameOrigin ? request.headers : {} };
  const fetches = request.method === "GET" || request.method === "HEAD";
  if (fetches) return [301, 302, 303, 307, 308].includes(status) ? next : undefined;
  if (status === 303) return { ...next, method: "GET", payload: undefined };
  // A browser turns a POST into a GET on 301 and 302, which would report a write that never happened.
  return sameOrigin && (status === 307 || status === 308) ? next : undefined;
}

/** Sends a request, follows its redirects, and throws a `Fault` unless the last answer is a success. */
export async function follow(ctx: HttpContext, first: Outgoing, kept: Private): Promise<Incoming> {
  let request = first;
  try {
    for (let count = 0; ; count++) {
      const incoming = await exchange(ctx, withPrivate(request, kept));
      const { status, chunks } = incoming;
      const isOk = (status >= 200 && status < 300) || request.alsoOk.includes(status);
      if (isOk) return { ...incoming, url: request.url };
      const body = await text(atMost(ERROR_BODY_BYTES, chunks)).catch(() => "");
      const next = count < MOST_REDIRECTS && redirected(request, incoming);
      if (!next) throw statusFault(incoming, body);
      request = next;
    }
  } catch (error) {
    // A 303 means that the write was done, even if fetching its result then failed.
    const done = error instanceof Fault && request.method !== first.method;
    throw done ? new Fault(error.code, error.message, { ...error.options, acted: true }) : error;
  }
}
