// Chooses how a request travels: directly, or through a proxy.
import type { Dispatcher } from "undici";
import { sendDirectly, type WireAnswer, type WireRequest } from "../../foundations/network/send.ts";
import { Fault } from "./errors.ts";
import type { HttpContext } from "./types.ts";

type Transport = (url: URL, request: WireRequest) => Promise<WireAnswer>;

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
