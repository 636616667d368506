// The JSON Schemas that a model's host is given for a command.

import { STANDARD_FLAGS } from "../../foundations/contract/flags.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { CommandManifest, JsonSchema } from "../../foundations/contract/manifest.ts";
import { longName } from "../../foundations/flags/model.ts";
import { holdsMark } from "../../foundations/schema/marks.ts";
import { appliedBy, partsOf, reachable } from "../../foundations/schema/parts.ts";
import { mapSchemas, movedTo } from "../../foundations/schema/tree.ts";
import { authored } from "./text.ts";

export type ObjectSchema = JsonSchema & { type: "object"; properties: Record<string, JsonSchema> };

const without = (schema: JsonSchema, unwanted: RegExp): JsonSchema =>
  Object.fromEntries(Object.entries(schema).filter(([keyword]) => !unwanted.test(keyword)));

function published(schema: JsonSchema): JsonSchema {
  const kept = without(schema, /^(x-.*|\$schema|\$id|\$comment)$/);
  if (typeof kept.description === "string") kept.description = authored(kept.description);
  // Some libraries state the range of a double on every integer, which tells a model nothing.
  if (kept.maximum === Number.MAX_SAFE_INTEGER) delete kept.maximum;
  if (kept.minimum === Number.MIN_SAFE_INTEGER) delete kept.minimum;
  return kept;
}

const EFFECT_FLAGS = new Set(STANDARD_FLAGS.filter(({ only }) => only === "effect").map(({ name }) => name));

/** The only standard options that a model can set. None of them can approve anything. */
function controlsOf({ effect, list }: CommandManifest): Record<string, JsonSchema> {
  if (effect === "read") {
    return list ? { limit: { type: "integer", minimum: 1 }, cursor: { type: "string", minLength: 1 } } : {};
  }
  const description = "The same id never applies twice. Give a new one to repeat a call on purpose.";
  return {
    dryRun: { type: "boolean", description: "Only show the plan." },
    operationId: { type: "string", minLength: 1, maxLength: LIMITS.operationIdLength, description },
  };
}

/** What a model calls an input. One that has the name of a standard option goes by its own flag. */
export function argumentName(command: CommandManifest, property: string): string {
  const isTaken = Object.hasOwn(controlsOf(command), property);
  return (isTaken && command.input.properties?.[property]?.["x-long"]) || property;
}

/** One flat object, since hosts reject a union or a reference at the root, without what a model must not give. */
export function inputSchemaOf(command: CommandManifest): ObjectSchema {
  const { input, effect } = command;
  const parts = partsOf([input], input);
  const offered = new Map<string, JsonSchema[]>();
  const withheld = new Set<string>();
  for (const [name, schema] of parts.flatMap((part) => Object.entries(part.properties ?? {}))) {
    const isFlag = effect !== "read" && EFFECT_FLAGS.has(longName(name, schema));
    if (isFlag || schema["x-hidden"] || holdsMark(schema, input, "x-secret")) withheld.add(name);
    offered.set(name, [...(offered.get(name) ?? []), schema]);
  }
  const own = [...offered]
    .filter(([name]) => !withheld.has(name))
    .map(([name, anyOf]): [string, JsonSchema] => [name, anyOf.length > 1 ? { anyOf } : { ...anyOf[0] }]);
  const certain = reachable([input], (part) => appliedBy(part, input).always);
  const demanded = new Set(certain.flatMap((part) => part.required ?? []));
  const required = own.flatMap(([name, schema]) =>
    demanded.has(name) && schema.default === undefined && !schema["x-env"] ? argumentName(command, name) : [],
  );
  const schema = {
    type: "object",
    properties: {
      ...Object.fromEntries(own.map(([name, one]) => [argumentName(command, name), one])),
      ...controlsOf(command),
    },
    ...(required.length > 0 && { required }),
    additionalProperties: false,
    ...(input.$defs && { $defs: input.$defs }),
  };
  return mapSchemas(schema, published) as ObjectSchema;
}

/** A string that is no longer than this is never cut. */
export const SHORTEST_CUT = 64;
const BROKEN_BY_A_CUT =
  /^(min(Items|Length|Properties|Contains)|maxContains|pattern|format|content.*|contains|uniqueItems|not|if|then|else|dependent.*|unevaluated.*)$/;
const survivesCuts = (value: unknown): boolean =>
  typeof value === "string" ? value.length <= SHORTEST_CUT : typeof value !== "object" || value === null;

/** What still holds of a value once its lists and strings have been cut. */
function relaxed(schema: JsonSchema): JsonSchema {
  const { oneOf, prefixItems, ...kept } = without(published(schema), BROKEN_BY_A_CUT);
  if (oneOf) kept.anyOf ??= oneOf;
  // Older clients read schemas as draft 7, where `items` would apply to a tuple's own places too.
  if (prefixItems) delete kept.items;
  if (!survivesCuts(kept.const ?? null)) delete kept.const;
  if (!kept.enum?.every(survivesCuts)) delete kept.enum;
  return kept;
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
