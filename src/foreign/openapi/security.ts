// How the user's one token is sent, by the security schemes that an operation declares.
import { isObject } from "../../foundations/schema/keywords.ts";
import type { Credential } from "../http/index.ts";
import { listOf, type Part, partOf, resolve, textOf } from "./description.ts";
import type { OperationEntry, Parameter } from "./operation.ts";

/** In the order of preference: a query is the likeliest to end up in a server's log. */
const KINDS = ["bearer", "authorization", "header", "cookie", "query", "basic"] as const;

export interface Scheme {
  id: string;
  kind: (typeof KINDS)[number];
  /** The header, the cookie or the query parameter. */
  name: string;
  /** The word before the token in an `Authorization` header. */
  prefix?: string | undefined;
}

/** The ways in which an operation accepts a credential. Each way lists the schemes that must be sent together. */
export type Security = Scheme[][];

/** Many descriptions declare no scheme for an API that takes a bearer token, as GitHub's does. */
const BEARER: Scheme = { id: "", kind: "bearer", name: "authorization", prefix: "Bearer" };

function schemeOf(id: string, declared: Part): Scheme | undefined {
  const type = declared.type;
  const name = textOf(declared.name);
  const scheme = textOf(declared.scheme);
  if (type === "basic" || /^basic$/i.test(scheme)) return { id, kind: "basic", name: "authorization" };
  if (type === "oauth2" || type === "openIdConnect" || /^bearer$/i.test(scheme)) return { ...BEARER, id };
  // Digest and the like need an exchange with the server.
  if (type === "http") {
    return /^(?:digest|negotiate|ntlm|)$/i.test(scheme) ? undefined : { ...BEARER, id, prefix: scheme };
  }
  if (type !== "apiKey") return undefined;
  if (declared.in === "query" || declared.in === "cookie") return { id, kind: declared.in, name };
  if (name.toLowerCase() !== "authorization") return { id, kind: "header", name: name.toLowerCase() };
  // Swagger 2.0 can name the prefix only in prose.
  const prose = textOf(declared.description);
  const prefix = /\bbearer\b/i.test(prose) ? "Bearer" : /["'`](token)\b/i.exec(prose)?.[1];
  return { id, kind: "authorization", name: "authorization", prefix };
}

export function securityOf({ root, declared }: Pick<OperationEntry, "root" | "declared">): Security {
  const schemes = partOf(partOf(root.components).securitySchemes);
  const stated = declared.security ?? root.security;
  if (Array.isArray(declared.security) && declared.security.length === 0) return [];
  const named = listOf(stated).map((choice) => Object.keys(partOf(choice)));
  const choices = (named.length > 0 ? named : Object.keys(schemes).map((id) => [id]))
    .map((ids) => ids.map((id) => schemeOf(id, resolve(root, schemes[id]))))
    .filter((choice): choice is Scheme[] => choice.length > 0 && !choice.includes(undefined));
  const rankOf = (choice: Scheme[]): number => choice.length * KINDS.length + KINDS.indexOf((choice[0] as Scheme).kind);
  return Object.keys(schemes).length === 0 ? [[BEARER]] : choices.sort((a, b) => rankOf(a) - rankOf(b));
}

export const suppliesParameter = (security: Security, parameter: Parameter): boolean =>
  (security[0] ?? []).some(
    ({ kind, name }) => kind === parameter.in && name.toLowerCase() === parameter.name.toLowerCase(),
  );

/** A token may be a JSON object, with a value for each scheme by its name. */
export function valuesIn(token: string): Record<string, string> | undefined {
  try {
    const values: unknown = JSON.parse(token);
    return isObject(values)
      ? Object.fromEntries(Object.entries(values).map(([id, one]) => [id, textOf(one)]))
      : undefined;
  } catch {
    return undefined;
  }
}

function choose(security: Security, token: string): [Scheme, string][] {
  const values = valuesIn(token);
  if (values) {
    const complete = security.filter((choice) => choice.every(({ id }) => Object.hasOwn(values, id)));
    return (complete.at(-1) ?? []).map((scheme) => [scheme, values[scheme.id] as string]);
  }
  const basic = token.includes(":") ? security.flat().find(({ kind }) => kind === "basic") : undefined;
  const scheme = basic ?? security[0]?.[0];
  return scheme ? [[scheme, token]] : [];
}

export function credentialOf(security: Security, token: string): Credential {
  const headers: Record<string, string> = {};
  const query: Record<string, string> = {};
  for (const [{ kind, name, prefix }, value] of choose(security, token)) {
    if (kind === "query") query[name] = value;
    else if (kind === "cookie") headers.cookie = [headers.cookie ?? [], `${name}=${value}`].flat().join("; ");
    else if (kind === "basic") headers[name] = `Basic ${Buffer.from(value).toString("base64")}`;
    else headers[name] = prefix && !value.includes(" ") ? `${prefix} ${value}` : value;
  }
  return { headers, query };
}
