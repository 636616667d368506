import type { Fields, HttpContext, RequestOptions, Scalar } from "./types.ts";

export function searchParamsOf(fields: Fields): URLSearchParams {
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) {
    for (const each of [value ?? []].flat()) params.append(name, String(each));
  }
  return params;
}

/** An empty value, a rounded number or dots, even escaped ones, would make the path name another resource. */
function leadsElsewhere(value: Scalar | undefined): boolean {
  if (typeof value === "number") return !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
  return value === undefined || value === null || value === "" || value === "." || value === "..";
}

function fillPath(ctx: HttpContext, path: string, params: Record<string, Scalar>): string {
  return path.replace(/\{([^{}]+)\}/g, (_, name: string) => {
    const value = params[name];
    if (!leadsElsewhere(value)) return encodeURIComponent(String(value));
    throw ctx.error("INVALID_ARGUMENTS", 'The value "{value}" cannot stand for {name} in an address.', {
      values: { value: String(value), name },
    });
  });
}

/** Reads the address of a service as people type it. */
export function serviceUrl(ctx: HttpContext, text: string): URL {
  const spelled = /^[a-z][a-z\d+.-]*:\/\//i.test(text) ? text : `https://${text}`;
  const url = URL.canParse(spelled) ? new URL(spelled) : undefined;
  if (url?.password) ctx.secret(url.password);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw ctx.error("HTTP_SETTINGS", "The address {text} must be an http or https URL with no user or password.", {
    values: { text },
  });
}

/** `path` is added to the service's address, unless it is a whole URL. */
export function addressOf(ctx: HttpContext, base: URL, path: string, { params, query = {} }: RequestOptions): URL {
  const filled = params ? fillPath(ctx, path, params) : path;
  const root = base.origin + base.pathname.replace(/\/$/, "");
  const url = /^https?:\/\//i.test(path) ? serviceUrl(ctx, filled) : new URL(root + filled.replace(/^(?=[^/?])/, "/"));
  for (const [name, value] of searchParamsOf(query)) url.searchParams.append(name, value);
  return url;
}
