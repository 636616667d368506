// The resource that a write changes, as the GET of the same path shows it.
import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../foundations/schema/keywords.ts";
import type { Json } from "../../index.ts";
import { type HttpContext, http, type Server } from "../http/index.ts";
import { contentOf } from "./answers.ts";
import type { Blueprint } from "./blueprint.ts";
import { type Part, resolve, textOf, Unsupported } from "./description.ts";
import { isJson, type Operation, open } from "./operation.ts";
import { pagingOf } from "./paging.ts";
import { isDownload } from "./reads.ts";
import type { ApiRequest } from "./request.ts";
import { outlineOf } from "./schemas.ts";
import { withSecretsHidden } from "./secrets.ts";

export type ApiContext = HttpContext & { server: Server };

export interface ResourceReader {
  request: ApiRequest;
  /** The fields that the description marks as secrets, whatever their names are. */
  secretFields: string[];
  /** The fields that the description says it shows. */
  fields: string[];
}

export type ResourceState =
  { state: "present"; value: Json } | { state: "absent" } | { state: "unreadable"; status: number };

const ABSENT = [404, 410];
/** A credential may be allowed to write what it may not read. */
const UNREADABLE = [400, 401, 403, 405, 406, 422, 501];
/** These differ from one answer to the next while the resource stays the same. */
export const VOLATILE = /^(?:(?:request|trace|correlation)[_-]?id|server[_-]?time|now|took|temp_clone_token)$/i;

/** A POST changes the resource at its path only if it says so. Most make a new one, or start something. */
export function changesReadable({ method, path, pathItem, declared }: Operation): boolean {
  if (!pathItem.get) return false;
  const words = `${textOf(declared.operationId)} ${textOf(declared.summary)}`;
  return method !== "POST" || (path.endsWith("}") && /update|edit|modify/i.test(words));
}

function getterOf(write: Operation): Operation | undefined {
  const { root, pathItem } = write;
  if (!changesReadable(write)) return undefined;
  try {
    return open({ ...write, method: "GET", declared: resolve(root, pathItem.get) });
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}

/** How to read the resource that a write changes, if a GET shows all of it and needs no further parameters. */
export function readerOf({ operation: write, inputs }: Blueprint, sent: ApiRequest): ResourceReader | undefined {
  const { path, params, query, headers } = sent;
  const getter = getterOf(write);
  if (!getter) return undefined;
  const { media } = getter.response;
  const answer = outlineOf(getter.root, media?.schema);
  if (isDownload(getter, answer) || pagingOf(getter, answer)) return undefined;
  const accept = media && isJson(media.type) ? media.type : "application/json";
  const request: ApiRequest = { method: "GET", path, params, query: {}, headers: { accept } };
  for (const { name, in: place, required } of getter.parameters) {
    const header = name.toLowerCase();
    if (place === "query" && query[name]) request.query[name] = query[name];
    else if (place === "header" && headers[header] && !header.startsWith("if-")) {
      request.headers[header] = headers[header];
    } else if (place === "cookie" && headers.cookie) request.headers.cookie = headers.cookie;
    else if (required && place === "query") return undefined;
  }
  const secretFields = inputs.filter(({ secret }) => secret).flatMap(({ place }) => place.slice(-1));
  return { request, secretFields, fields: Object.keys(answer.properties ?? {}) };
}

export async function read(
  { request, secretFields }: Pick<ResourceReader, "request" | "secretFields">,
  ctx: ApiContext,
): Promise<ResourceState> {
  const answer = await http(ctx).send("GET", request.path, { ...request, alsoOk: [...ABSENT, ...UNREADABLE] });
  if (ABSENT.includes(answer.status)) return { state: "absent" };
  if (UNREADABLE.includes(answer.status)) return { state: "unreadable", status: answer.status };
  return { state: "present", value: withSecretsHidden(contentOf(answer), secretFields) };
}

/** The same for two readings of a resource that has not changed. */
export function digestOf(reading: ResourceState): string {
  const inOrder = (_: string, value: unknown): unknown => {
    if (!isObject(value)) return value;
    const lasting = Object.entries(value).filter(([name]) => !VOLATILE.test(name));
    return Object.fromEntries(lasting.sort(([a], [b]) => (a < b ? -1 : 1)));
  };
  return createHash("sha256").update(JSON.stringify(reading, inOrder)).digest("hex");
}

/** Whether a value is as a write wanted it. An object may have more fields, and null is as good as no field. */
export function holds(actual: unknown, wanted: unknown): boolean {
  if (!isObject(actual) || !isObject(wanted)) return isDeepStrictEqual(actual ?? null, wanted ?? null);
  return Object.entries(wanted as Part).every(([name, field]) => holds(actual[name], field));
}
