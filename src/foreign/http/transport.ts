// Puts a request on the wire, directly or through a proxy. `fetch` is not used, because it takes a compressed answer
// that was cut short for a whole one, and is slow to start.
import type { IncomingHttpHeaders } from "node:http";
import { pipeline, Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { Fault } from "./errors.ts";
import type { HttpContext } from "./types.ts";

const CONNECT_TIMEOUT_MS = 10_000;

export interface WireRequest {
  method: string;
  headers: Record<string, string>;
  body: Uint8Array | Readable | undefined;
  signal: AbortSignal;
}

export interface WireAnswer {
  statusCode: number;
  statusText: string;
  headers: IncomingHttpHeaders;
  /** The bytes as the server sent them, which may be compressed. */
  body: Readable;
}

type Transport = (url: URL, request: WireRequest) => Promise<WireAnswer>;

async function sendDirectly(url: URL, { body, ...options }: WireRequest): Promise<WireAnswer> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  return new Promise((resolve, reject) => {
    const outgoing = request(url, options, (incoming) => {
      const { statusCode = 0, statusMessage = "", headers } = incoming;
      // An answer that states no length would otherwise seem to end normally when its connection fails.
      outgoing.on("error", (error) => {
        if (!incoming.complete) incoming.destroy(error);
      });
      resolve({ statusCode, statusText: statusMessage, headers, body: incoming });
    });
    const giveUpConnecting = (): void => {
      if (outgoing.socket?.connecting) outgoing.destroy(Object.assign(new Error("timed out"), { syscall: "connect" }));
    };
    const timer = setTimeout(giveUpConnecting, CONNECT_TIMEOUT_MS).unref();
    outgoing.on("error", reject).on("close", () => clearTimeout(timer));
    if (body instanceof Readable) pipeline(body, outgoing, (error) => error && reject(error));
    else outgoing.end(body);
  });
}

function proxyIn({ env }: HttpContext, name: string): string {
  const text = env[name] || env[name.toUpperCase()];
  if (!text) return "";
  const url = text.includes("://") ? text : `http://${text}`;
  if (URL.canParse(url) && /^https?:/i.test(url)) return url;
  throw new Fault("HTTP_SETTINGS", "The variable {name} must be the http or https URL of a proxy.", {
    values: { name: name.toUpperCase() },
  });
}

/** One for each set of proxy variables, so that its connections are used again. */
const dispatchers = new Map<string, Dispatcher>();

/** Node's own client ignores the proxy variables, so undici takes its place where one is set. */
export async function transportFor(ctx: HttpContext): Promise<Transport> {
  const httpProxy = proxyIn(ctx, "http_proxy");
  const httpsProxy = proxyIn(ctx, "https_proxy");
  if (!httpProxy && !httpsProxy) return sendDirectly;

  const undici = await import("undici");
  const settings = { httpProxy, httpsProxy, noProxy: ctx.env.no_proxy ?? ctx.env.NO_PROXY ?? "" };
  const key = JSON.stringify(settings);
  // Many proxies open tunnels only for https.
  const dispatcher = dispatchers.get(key) ?? new undici.EnvHttpProxyAgent({ ...settings, proxyTunnel: false });
  dispatchers.set(key, dispatcher);
  // The caller has its own limit on how long the service may stay silent.
  return (url, request) => undici.request(url, { ...request, dispatcher, headersTimeout: 0, bodyTimeout: 0 });
}
