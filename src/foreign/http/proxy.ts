import { Fault } from "./errors.ts";
import type { HttpContext } from "./types.ts";

/** One for each set of variables, so that its connections are used again. */
const proxied = new Map<string, typeof fetch>();

function proxyIn(ctx: HttpContext, name: string): string {
  const { env } = ctx;
  const text = env[name] || env[name.toUpperCase()] || "";
  const url = !text || text.includes("://") ? text : `http://${text}`;
  if (url && !(URL.canParse(url) && /^https?:/i.test(url))) {
    const values = { name: name.toUpperCase() };
    throw new Fault("HTTP_SETTINGS", "The variable {name} must be the http or https URL of a proxy.", { values });
  }
  return url;
}

/** Node's `fetch` ignores the proxy variables, so where one is set, the library that it is made from takes its place. */
export async function fetchFor(ctx: HttpContext): Promise<typeof fetch> {
  const httpProxy = proxyIn(ctx, "http_proxy");
  const httpsProxy = proxyIn(ctx, "https_proxy");
  if (!httpProxy && !httpsProxy) return fetch;
  const settings = { httpProxy, httpsProxy, noProxy: ctx.env.no_proxy ?? ctx.env.NO_PROXY ?? "" };
  const name = JSON.stringify(settings);
  if (!proxied.has(name)) {
    const undici = await import("undici");
    // Many proxies open tunnels only for https.
    const dispatcher = new undici.EnvHttpProxyAgent({ ...settings, proxyTunnel: false });
    proxied.set(name, (url, init) => undici.fetch(url as URL, { ...(init as object), dispatcher }) as never);
  }
  return proxied.get(name) as typeof fetch;
}
