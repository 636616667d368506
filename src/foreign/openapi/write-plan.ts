// Plans a write from the state of its resource: what would change, how to tell that it did, and how to take it back.
import { isDeepStrictEqual } from "node:util";
import { isObject } from "../../foundations/schema/keywords.ts";
import { type Json, jsonSchema } from "../../index.ts";
import type { Blueprint } from "./blueprint.ts";
import { partOf } from "./description.ts";
import type { Input, Values } from "./inputs.ts";
import { placeholdersIn } from "./operation.ts";
import { type ApiRequest, bodyOf, bodyValueOf } from "./request.ts";
import { digestOf, holds, type ResourceReader, type ResourceState, VOLATILE } from "./resource.ts";
import { HIDDEN, secretsByName, withSecretsHidden } from "./secrets.ts";

export type Fields = Record<string, Json>;

export interface ResourceWatch {
  /** Reads the resource. */
  request: ApiRequest;
  secretFields: string[];
  existed: boolean;
  /** A digest of the whole state that was read. */
  digest?: string;
  /** The fields that the write may overwrite, as they were. */
  from: Fields;
  /** The fields that it changes, as they should become. */
  to: Fields;
  /** The fields that it sends and that reading does not show. */
  unseen: string[];
}

/** The one step of a write, as it is journalled. */
export interface Write {
  format: 1;
  request: ApiRequest;
  watch?: ResourceWatch;
  /** The request that restores the state, and the one that then reads it. */
  reverse?: { request: ApiRequest; read: ApiRequest };
  /** This step undoes an earlier write. */
  restores?: true;
}

export const pick = (value: unknown, names: string[]): Fields =>
  Object.fromEntries(names.map((name) => [name, (partOf(value)[name] ?? null) as Json]));

/** A field can be read in one shape and written in another, as people are read whole and written by name. */
function canBeSent(name: string, value: Json, inputs: Input[]): boolean {
  const input = inputs.find(({ place }) => place.length === 1 && place[0] === name);
  // With no schema, a long number that was read as a string cannot be told from a string.
  if (!input) return !/"-?\d{16,}"/.test(JSON.stringify(value));
  return value === null || !("issues" in jsonSchema(input.schema)["~standard"].validate(value));
}

/** A merge patch removes only what it sets to null. */
function reversePatch(before: Json | undefined, patch: Json | undefined): Json {
  if (!isObject(before) || !isObject(patch)) return before ?? null;
  const earlier = before as Fields;
  return Object.fromEntries(
    Object.entries(patch as Fields).map(([name, one]) => [name, reversePatch(earlier[name], one)]),
  );
}

/** A write that changes the name in the last place of its path moves the resource. */
function paramsAfter({ path, params }: ApiRequest, { from, to }: ResourceWatch): ApiRequest["params"] {
  const last = path.endsWith("}") ? (placeholdersIn(path).at(-1) as string) : "";
  const renamed = [last, "name", "slug"].find((name) => typeof to[name] === "string" && from[name] === params[last]);
  return renamed ? { ...params, [last]: to[renamed] as string } : params;
}

function reverseOf(
  { operation, inputs }: Blueprint,
  request: ApiRequest,
  sent: Fields,
  watch: ResourceWatch,
): Write["reverse"] {
  const { from, to, unseen, existed } = watch;
  if (!existed || unseen.length > 0 || request.method === "DELETE") return undefined;
  const replaces = request.method === "PUT";
  const restored = replaces ? from : pick(from, Object.keys(to));
  if (!Object.entries(restored).every(([name, value]) => canBeSent(name, value, inputs))) return undefined;
  let body = { ...sent, ...restored };
  if (operation.body?.type.includes("merge-patch")) body = reversePatch(from, sent) as Fields;
  if (replaces) body = Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null));
  if (JSON.stringify(body).includes(HIDDEN)) return undefined;
  const params = paramsAfter(request, watch);
  // A condition such as If-Match was about the state before the write.
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !name.startsWith("if-")));
  return {
    request: { ...request, params, headers, ...bodyOf(operation, inputs, body) },
    read: { ...watch.request, params },
  };
}

/** The fields of the state that a PUT may reset, whether it sends them or not. */
function replaceableIn(state: Fields, inputs: Input[]): string[] {
  const writable = inputs.flatMap(({ place }) => place[0] ?? []);
  const isFreeForm = inputs.some(({ place, parameter }) => !parameter && place.length === 0);
  return Object.keys(state).filter((name) => writable.includes(name) || (isFreeForm && !VOLATILE.test(name)));
}

/** The secrets and the files that a body holds, which cannot be compared with what is read. */
function opaqueIn(inputs: Input[], values: Values): string[] {
  const given = inputs.filter(({ parameter, property }) => !parameter && values[property] !== undefined);
  return given.flatMap(({ name, secret, file, property }) =>
    secret || file ? name : secretsByName({ [name]: values[property] }).map((found) => found.name),
  );
}

export function planWrite(
  blueprint: Blueprint,
  values: Values,
  request: ApiRequest,
  reader: ResourceReader,
  reading: ResourceState,
): Write {
  const { inputs } = blueprint;
  const { secretFields } = reader;
  const replaces = request.method === "PUT";
  const state = partOf(reading.state === "present" && reading.value) as Fields;
  const body = request.method === "DELETE" ? {} : (bodyValueOf(inputs, values) ?? {});
  const sent = partOf(withSecretsHidden(body, secretFields)) as Fields;

  const isShown = (name: string): boolean => Object.hasOwn(state, name) || reader.fields.includes(name);
  const shown = Object.keys(sent).filter(isShown);
  const notShown = isObject(body) ? Object.keys(sent).filter((name) => !isShown(name)) : ["body"];
  const isSame = replaces ? isDeepStrictEqual : holds;
  const changed = shown.filter((name) => !isSame(state[name] ?? null, sent[name]));
  const watch: ResourceWatch = {
    request: reader.request,
    secretFields,
    existed: reading.state === "present",
    digest: digestOf(reading),
    from: pick(state, replaces ? [...shown, ...replaceableIn(state, inputs)] : shown),
    to: pick(sent, changed),
    unseen: [...new Set([...notShown, ...opaqueIn(inputs, values)])],
  };
  const reverse = Object.keys(sent).length > 0 ? reverseOf(blueprint, request, sent, watch) : undefined;
  return { format: 1, request, watch, ...(reverse && { reverse }) };
}
