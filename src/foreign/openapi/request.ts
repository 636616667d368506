// From a command's input to its request. A request is plain data, so a plan can hold it.
import { resolve as resolvePath } from "node:path";
import { flagName } from "../../foundations/contract/flags.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import type { Context, Json } from "../../index.ts";
import type { HttpContext, Upload } from "../http/index.ts";
import { type Part, partOf, textOf } from "./description.ts";
import { type Input, missingIn, type Values } from "./inputs.ts";
import { isForm, isJson, isMultipart, type Operation } from "./operation.ts";
import { pairsOf, spelled, textFor } from "./styles.ts";

export interface ApiRequest {
  method: string;
  /** With a `{name}` place for each of `params`. */
  path: string;
  params: Record<string, string>;
  query: Record<string, string[]>;
  headers: Record<string, string>;
  json?: Json;
  form?: Record<string, string[]>;
  multipart?: Record<string, (string | Upload)[]>;
  body?: string | Upload;
}

type Body = Pick<ApiRequest, "json" | "form" | "multipart" | "body">;

function grouped(pairs: [string, string][]): Record<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const [name, text] of pairs) {
    const texts = groups.get(name) ?? [];
    texts.push(text);
    groups.set(name, texts);
  }
  return Object.fromEntries(groups);
}

function pathOf(
  { path, parameters }: Operation,
  valueFor: (name: string) => unknown,
): Pick<ApiRequest, "path" | "params"> {
  const texts: [string, string][] = [];
  const placeFor = (name: string, text: string): string => {
    texts.push([name, text]);
    return `{${name}}`;
  };
  const filled = path.replace(/\{(\+?)([^{}]+)\}/g, (_, plus: string, name: string) => {
    const rules: Part = parameters.find((one) => one.in === "path" && one.name === name) ?? {};
    const text = textFor(valueFor(name), rules);
    if (rules.style === "label") return placeFor(name, `.${text}`);
    if (rules.style === "matrix") return `;${name}=${placeFor(name, text)}`;
    if (!plus && !rules.allowReserved && !rules["x-multi-segment"]) return placeFor(name, text);
    const segments = text.split("/").map((segment, index) => placeFor(index ? `${name} ${index + 1}` : name, segment));
    return segments.join("/");
  });
  // Without its slash, a path could be a whole address.
  return { path: filled.startsWith("/") ? filled : `/${filled}`, params: Object.fromEntries(texts) };
}

function withValueAt(holder: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  return { ...partOf(holder), [key]: withValueAt(partOf(holder)[key], rest, value) };
}

/** The body as one value, before it is spelled in its media type. */
export function bodyValueOf(inputs: Input[], values: Values): unknown {
  const fields = inputs.filter(({ parameter }) => !parameter);
  const empty = fields.some(({ place }) => place.length > 0) ? {} : undefined;
  return fields
    .filter(({ property }) => values[property] !== undefined)
    .reduce<unknown>((body, { place, property }) => withValueAt(body, place, values[property]), empty);
}

function multipartOf(fields: Part, encoding: Part, inputs: Input[]): ApiRequest["multipart"] {
  const parts = Object.entries(fields).map(([name, value]) => {
    const isFile = inputs.some(({ file, place }) => file && place[0] === name);
    const [type] = /^[\w.+-]+\/[\w.+-]+$/.exec(textOf(partOf(encoding[name]).contentType)) ?? [];
    const upload = (file: unknown): Upload => ({ file: resolvePath(String(file)), ...(type && { type }) });
    return [name, [value].flat().map((one) => (isFile ? upload(one) : spelled(one)))];
  });
  return Object.fromEntries(parts);
}

export function bodyOf({ body }: Operation, inputs: Input[], value: unknown): Body {
  if (!body || value === undefined) return {};
  const { type, encoding } = body;
  if (inputs.some(({ file, place }) => file && place.length === 0)) {
    return { body: { file: resolvePath(String(value)) } };
  }
  if (isJson(type)) return { json: value as Json };
  if (isMultipart(type)) return { multipart: multipartOf(partOf(value), encoding, inputs) };
  if (!isForm(type) || !isObject(value)) return { body: String(value) };
  const pairs = Object.entries(value).flatMap(([name, field]) => pairsOf(name, field, partOf(encoding[name])));
  return { form: grouped(pairs) };
}

type RequestContext = HttpContext & Pick<Context, "sourceOf">;

function checkValues(inputs: Input[], values: Values, ctx: RequestContext): void {
  const missing = missingIn(inputs, values);
  if (missing) {
    throw ctx.error("INVALID_ARGUMENTS", "{flag} is required.", {
      values: { flag: `--${flagName(missing.property)}` },
    });
  }
  // The caller may be a model, which must not choose where the user's secrets are sent.
  const standing = inputs.find(({ secret, property }) => secret && ctx.sourceOf(property) === "variable");
  if (standing && ctx.sourceOf("server") === "caller") {
    throw ctx.error(
      "HTTP_SETTINGS",
      "The secret {name} comes from a variable, so --server cannot choose where it goes.",
      {
        values: { name: standing.property },
        hint: "Name the server in its variable, or log in to it.",
      },
    );
  }
}

export function requestOf(operation: Operation, inputs: Input[], values: Values, ctx: RequestContext): ApiRequest {
  checkValues(inputs, values, ctx);
  const given = (place: string): [string, unknown, Part][] =>
    inputs.flatMap(({ name, property, parameter }) =>
      parameter?.in === place && values[property] !== undefined ? [[name, values[property], parameter]] : [],
    );
  const cookies = given("cookie").flatMap((one) =>
    pairsOf(...one).map((pair) => pair.map(encodeURIComponent).join("=")),
  );
  const { method, body, response } = operation;
  const payload = bodyOf(operation, inputs, bodyValueOf(inputs, values));
  // A multipart form's type names its boundary, which is chosen when it is sent.
  const hasType = body && Object.keys(payload).length > 0 && !payload.multipart;
  return {
    method,
    ...pathOf(operation, (name) => given("path").find(([other]) => other === name)?.[1]),
    query: grouped(given("query").flatMap((one) => pairsOf(...one))),
    headers: {
      ...(response.media && { accept: response.media.type }),
      ...(hasType && { "content-type": body.type }),
      ...(cookies.length > 0 && { cookie: cookies.join("; ") }),
      ...Object.fromEntries(given("header").map(([name, value, rules]) => [name.toLowerCase(), textFor(value, rules)])),
    },
    ...payload,
  };
}
