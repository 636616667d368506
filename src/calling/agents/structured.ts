// What `--structured` adds for programs: the envelope, scrubbed as the evidence is, and its schema.
import type { Envelope } from "../../foundations/contract/envelope.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import { type Place, placeOf } from "../../foundations/schema/place.ts";
import { mapSchemas, movedTo } from "../../foundations/schema/tree.ts";
import { createScrubber, type PrivacyOptions, REDACTED, secrecyOf } from "../evidence/privacy.ts";
import { exposed } from "../evidence/quote.ts";
import { isSecret } from "../evidence/select.ts";
import { SHORTEST_CUT } from "../gateway/bounded-envelope.ts";
import { type ObjectSchema, published, without } from "./schemas.ts";

export function scrubbedEnvelope(envelope: Envelope, output: JsonSchema, options: PrivacyOptions): Envelope {
  const scrub = createScrubber(options);
  // JSON spells out line breaks and tabs by itself.
  const clean = (text: string): string => scrub(text).replace(/[^\n\r\t]+/g, exposed);
  function visit(value: unknown, place: Place): unknown {
    if (place.secret) return REDACTED;
    if (typeof value === "string") return place.parts.some(lists(value)) ? value : clean(value);
    if (Array.isArray(value)) return value.map((item, index) => visit(item, place.at(index)));
    if (!isObject(value)) return value;
    const fields = Object.entries(value).map(([key, field]) => [
      place.declares(key) ? key : clean(key),
      isSecret({ secrecy: secrecyOf(key), place: place.at(key) }, field) ? REDACTED : visit(field, place.at(key)),
    ]);
    return Object.fromEntries(fields);
  }
  const { data, error, warnings, meta } = envelope;
  // As in the evidence, a command line in a result is nobody's decision to run it.
  const { suggestions: _, ...facts } = meta ?? {};
  const rest = visit({ error, warnings, ...(meta && { meta: facts }) }, placeOf(true)) as object;
  return { ...envelope, data: data === null ? null : visit(data, placeOf(output)), ...rest } as Envelope;
}

const lists = (text: string) => (schema: JsonSchema) => schema.const === text || schema.enum?.includes(text);

const BROKEN_BY_A_CUT =
  /^(min(Items|Length|Properties|Contains)|maxContains|maxLength|pattern.*|propertyNames|format|content.*|contains|uniqueItems|not|if|then|else|dependent.*|unevaluated.*)$/;
const survivesCuts = (value: unknown): boolean =>
  typeof value === "string" ? value.length <= SHORTEST_CUT : typeof value !== "object" || value === null;

const orRedacted = (schema: JsonSchema): JsonSchema => ({ anyOf: [schema, { const: REDACTED }] });

/** A looser schema, which a value still matches after it is scrubbed and its lists and strings are cut. */
function relaxed(schema: JsonSchema, path: readonly string[]): JsonSchema {
  const { oneOf, prefixItems, ...kept } = without(published(schema), BROKEN_BY_A_CUT);
  if (oneOf) kept.anyOf ??= oneOf;
  // Older clients read schemas as draft 7, where `items` would apply to a tuple's own places too.
  if (prefixItems) delete kept.items;
  if (!survivesCuts(kept.const ?? null)) delete kept.const;
  if (!kept.enum?.every(survivesCuts)) delete kept.enum;
  if (schema.patternProperties) delete kept.additionalProperties;
  if (isObject(kept.additionalProperties)) kept.additionalProperties = orRedacted(kept.additionalProperties);
  return schema["x-secret"] || secrecyOf(path.at(-1) ?? "") ? orRedacted(kept) : kept;
}

const string = { type: "string" };
const ERROR = {
  type: "object",
  properties: { code: string, message: string, retryable: { type: "boolean" } },
  required: ["code", "message", "retryable"],
};

/** The envelope around a command's output, whether it succeeded or failed, and whether or not it was cut. */
export function outputSchemaOf(output: JsonSchema): ObjectSchema {
  const { $defs, ...data } = movedTo("#/properties/data/anyOf/0", mapSchemas(output, relaxed));
  const properties = {
    schemaVersion: string,
    operation: string,
    ok: { type: "boolean" },
    data: { anyOf: [data, { type: "null" }] },
    error: { anyOf: [ERROR, { type: "null" }] },
    warnings: { type: "array", items: string },
  };
  return {
    type: "object",
    properties: { ...properties, meta: { type: "object" } },
    required: Object.keys(properties),
    ...($defs && { $defs }),
  };
}
