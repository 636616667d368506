// The input schema that a model's host is given for a command.

import { STANDARD_FLAGS } from "../../foundations/contract/flags.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { CommandManifest, JsonSchema } from "../../foundations/contract/manifest.ts";
import { longName } from "../../foundations/flags/model.ts";
import { isObject, itemsOf } from "../../foundations/schema/keywords.ts";
import { holdsMark } from "../../foundations/schema/marks.ts";
import { appliedBy, partsOf, reachable } from "../../foundations/schema/parts.ts";
import { mapSchemas } from "../../foundations/schema/tree.ts";
import { isUsersOwn } from "../gateway/marks.ts";
import { typeText } from "./signature.ts";
import { authored, sentence } from "./text.ts";

export type ObjectSchema = JsonSchema & { type: "object"; properties: Record<string, JsonSchema> };

export const without = (schema: JsonSchema, unwanted: RegExp): JsonSchema =>
  Object.fromEntries(Object.entries(schema).filter(([keyword]) => !unwanted.test(keyword)));

export function published(schema: JsonSchema): JsonSchema {
  const kept = without(schema, /^(x-.*|\$schema|\$id|\$comment)$/);
  if (typeof kept.description === "string") kept.description = authored(kept.description);
  // Some libraries state the range of a double on every integer, which tells a model nothing.
  if (kept.maximum === Number.MAX_SAFE_INTEGER) delete kept.maximum;
  if (kept.minimum === Number.MIN_SAFE_INTEGER) delete kept.minimum;
  return kept;
}

/** OpenAI refuses a tool whose pattern looks around or refers back. */
const isPortable = (pattern: unknown): boolean => !/\(\?<?[=!]|\\[1-9k]/.test(String(pattern));

/** Loosens keywords that make some hosts reject the whole tool list. The tool still validates by its own schema. */
function forEveryHost(schema: JsonSchema): JsonSchema {
  const { prefixItems: _, additionalItems: __, ...kept } = published(schema);
  const { leading, rest } = itemsOf(schema);
  if (!isPortable(kept.pattern)) delete kept.pattern;
  if (!Object.keys(kept.patternProperties ?? {}).every(isPortable)) {
    delete kept.patternProperties;
    delete kept.additionalProperties;
  }
  for (const [name, property] of Object.entries(kept.properties ?? {})) {
    if (!isObject(property) && kept.properties) kept.properties[name] = {};
  }
  if (leading.length === 0 && rest === undefined && ![kept.type].flat().includes("array")) return kept;

  // VS Code wants one `items` schema on every array, so a tuple becomes a list of its members' types.
  const members = [...leading, rest ?? (leading.length === 0 || kept.maxItems !== leading.length)].filter(Boolean);
  const distinct = [...new Map(members.map((member) => [JSON.stringify(member), member])).values()];
  const anyOf = distinct.every(isObject) ? distinct : [];
  kept.items = anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? {});
  if (rest === false) kept.maxItems ??= leading.length;
  if (distinct.length > 1) {
    const order = `In order: ${leading.map((member) => typeText(member, true)).join(", ")}.`;
    kept.description = kept.description ? `${sentence(kept.description)} ${order}` : order;
  }
  return kept;
}

const DIALECT = "https://json-schema.org/draft/2020-12/schema";
const EFFECT_FLAGS = new Set(STANDARD_FLAGS.filter(({ only }) => only === "effect").map(({ name }) => name));

/** The only standard options that a model can set. None of them can approve anything. */
export function controlsOf({ effect, list }: CommandManifest): Record<string, JsonSchema> {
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
    if (isFlag || schema["x-hidden"] || isUsersOwn(schema) || holdsMark(schema, input, "x-secret")) withheld.add(name);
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
    ...(isObject(input.definitions) && { definitions: input.definitions }),
  };
  const offer = mapSchemas(schema, forEveryHost) as ObjectSchema;
  // A tool in another language may name its dialect. Hosts need support no other than this one.
  return input.$schema === DIALECT ? { $schema: DIALECT, ...offer } : offer;
}
