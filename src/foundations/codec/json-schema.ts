import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "../contract/manifest.ts";
import { intersect } from "../schema/intersect.ts";
import { isLimiting, isObject } from "../schema/keywords.ts";
import { targetOf } from "../schema/references.ts";
import { mapSchemas } from "../schema/tree.ts";
import { formatPath, SchemaError } from "./errors.ts";
import { convertArktype } from "./libraries/arktype.ts";
import { type Conversion, type Role, TARGET, UNREPRESENTABLE } from "./libraries/conversion.ts";
import { convertValibot } from "./libraries/valibot.ts";
import { convertZod } from "./libraries/zod.ts";
import { asOutput } from "./output-schema.ts";

export { SchemaError } from "./errors.ts";

/** What the writer and the reader need to know of an output schema besides its JSON Schema. */
export interface SchemaFacts {
  /** The JSON Schema says all that the library would check or change. */
  exact: boolean;
  output: JsonSchema;
  /** Some object in it needs no key. */
  hasKeylessObject: boolean;
}

export const NOT_A_SCHEMA = "A schema must be a Standard Schema (valibot, zod, arktype…) or a JSON Schema.";

const knownFacts = new WeakMap<object, SchemaFacts>();

/** Zod hides a `~standard` on the JSON Schemas that it makes, which are plain objects all the same. */
export function isStandardSchema(schema: StandardSchemaV1 | JsonSchema): schema is StandardSchemaV1 {
  return "~standard" in schema && !Object.hasOwn(schema, "$schema");
}

export function factsOf(source: StandardSchemaV1): SchemaFacts {
  if (!knownFacts.has(source)) toJsonSchema(source, "output");
  return knownFacts.get(source) as SchemaFacts;
}

function convert(schema: StandardSchemaV1 | JsonSchema, role: Role): Conversion {
  if (typeof schema !== "function" && !isObject(schema)) throw new SchemaError(NOT_A_SCHEMA);
  if (!isStandardSchema(schema)) return { json: schema, exact: true };
  const { vendor, jsonSchema } = schema["~standard"] as StandardSchemaV1.Props & Partial<StandardJSONSchemaV1.Props>;
  if (vendor === "valibot" && "kind" in schema) return convertValibot(schema, role);
  if (!jsonSchema) {
    throw new SchemaError(`This ${vendor} schema cannot describe itself: it does not implement Standard JSON Schema.`);
  }
  if (vendor === "zod") return convertZod(jsonSchema, role);
  if (vendor === "arktype") return convertArktype(schema as object, jsonSchema, role);
  const json = jsonSchema[role]({ target: TARGET });
  // `jsonSchema()` applies defaults, and refuses the undeclared fields that a published output allows.
  return { json, exact: vendor === "sobre" && !/"default":|"additionalProperties":false/.test(JSON.stringify(json)) };
}

/** The JSON Schema 2020-12 of what a schema takes in, or of what it gives out. Each call gives a new copy. */
export function toJsonSchema(schema: StandardSchemaV1 | JsonSchema, role: Role): JsonSchema {
  const { json: converted, exact } = convert(schema, role);
  const facts = { exact, hasKeylessObject: false };

  function tidy(node: JsonSchema, path: readonly string[]): JsonSchema {
    if (node[UNREPRESENTABLE]) {
      const subject = path.length > 0 ? `The field ${formatPath(path)} of the ${role}` : `The ${role}`;
      throw new SchemaError(`${subject} is ${node[UNREPRESENTABLE]}, which JSON cannot carry.`);
    }
    const { allOf, ...own } = node;
    const merged = allOf?.every((part) => part.type === "object") ? allOf.reduce(intersect, own) : node;
    if (role === "input" && merged["x-secret"]) delete merged.default;
    if (merged.type === "object" && !merged.required?.length) facts.hasKeylessObject = true;
    // A library reads a name such as `toString` from the prototype, and the generated code does not.
    const hasInheritedName = Object.keys(merged.properties ?? {}).some((name) => name in Object.prototype);
    if (merged["x-secret"] || hasInheritedName) facts.exact = false;
    return merged;
  }

  const { $schema: _, ...json } = mapSchemas(inlineRoot(converted), tidy);
  if (role === "input") return json;
  const output = asOutput(json);
  knownFacts.set(schema, Object.assign(facts, { output }));
  return output;
}

/** Flags, help and MCP hosts look for `properties` at the root. */
function inlineRoot(json: JsonSchema): JsonSchema {
  const { $ref: _, ...own } = json;
  const target = targetOf(json, json);
  return isObject(target) && !Object.keys(own).some(isLimiting) ? { ...target, ...own } : json;
}
