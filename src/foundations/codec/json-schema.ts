import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "../contract/manifest.ts";
import { formatPath, SchemaError } from "./errors.ts";
import { intersect, isLimiting, isObject, propertyNames, resolve } from "./keywords.ts";
import { convertArktype } from "./libraries/arktype.ts";
import { type Conversion, type Role, TARGET, UNREPRESENTABLE } from "./libraries/conversion.ts";
import { convertValibot } from "./libraries/valibot.ts";
import { convertZod } from "./libraries/zod.ts";

export { SchemaError } from "./errors.ts";

/** What the writer and the reader need to know of an output schema besides its JSON Schema. */
export interface Facts {
  /** The JSON Schema says all that the library would check or change. */
  exact: boolean;
  keys: string[];
  /** Some object in it needs no key. */
  hasKeylessObject: boolean;
}

const knownFacts = new WeakMap<object, Facts>();
const SUBSCHEMAS = ["items", "additionalItems", "additionalProperties", "propertyNames", "prefixItems"];
const COMBINATIONS = ["anyOf", "oneOf", "allOf"];
const NAMED_SUBSCHEMAS = ["properties", "patternProperties", "$defs", "definitions"];

/** Zod hides a `~standard` on the JSON Schemas that it makes, which are plain objects all the same. */
export function isStandardSchema(schema: StandardSchemaV1 | JsonSchema): schema is StandardSchemaV1 {
  return "~standard" in schema && !Object.hasOwn(schema, "$schema");
}

export function factsOf(source: StandardSchemaV1): Facts {
  if (!knownFacts.has(source)) toJsonSchema(source, "output");
  return knownFacts.get(source) as Facts;
}

function convert(schema: StandardSchemaV1 | JsonSchema, role: Role): Conversion {
  if (typeof schema !== "function" && !isObject(schema)) {
    throw new SchemaError("A schema must be a Standard Schema (valibot, zod, arktype…) or a JSON Schema object.");
  }
  if (!isStandardSchema(schema)) return { json: schema, exact: true };
  const { vendor, jsonSchema } = schema["~standard"] as StandardSchemaV1.Props & Partial<StandardJSONSchemaV1.Props>;
  if (vendor === "valibot" && "kind" in schema) return convertValibot(schema, role);
  if (!jsonSchema) {
    throw new SchemaError(`This ${vendor} schema cannot describe itself: it does not implement Standard JSON Schema.`);
  }
  if (vendor === "zod") return convertZod(jsonSchema, role);
  if (vendor === "arktype") return convertArktype(jsonSchema, role);
  return { json: jsonSchema[role]({ target: TARGET }), exact: false };
}

/** The JSON Schema 2020-12 of what a schema takes in, or of what it gives out. Each call gives a new copy. */
export function toJsonSchema(schema: StandardSchemaV1 | JsonSchema, role: Role): JsonSchema {
  const { json: converted, exact } = convert(schema, role);
  const facts: Facts = { exact, keys: [], hasKeylessObject: false };

  function tidy(node: JsonSchema, path: string[]): JsonSchema {
    if (!isObject(node)) return node;
    if (node[UNREPRESENTABLE]) {
      const subject = path.length > 0 ? `The field ${formatPath(path)} of the ${role}` : `The ${role}`;
      throw new SchemaError(`${subject} is ${node[UNREPRESENTABLE]}, which JSON cannot carry.`);
    }
    let copy = { ...node };
    for (const key of Object.keys(copy)) {
      const value = copy[key] as JsonSchema;
      if (NAMED_SUBSCHEMAS.includes(key) && isObject(value)) {
        const members = Object.entries(value as Record<string, JsonSchema>);
        copy[key] = Object.fromEntries(
          members.map(([name, member]) => [name, tidy(member, key === "properties" ? [...path, name] : path)]),
        );
      } else if (SUBSCHEMAS.includes(key) || COMBINATIONS.includes(key)) {
        copy[key] = Array.isArray(value) ? value.map((member) => tidy(member, path)) : tidy(value, path);
      }
    }
    if (copy.allOf?.every((part) => part.type === "object")) {
      const { allOf, ...own } = copy;
      copy = allOf.reduce(intersect, own);
    }
    if (role === "input" && copy["x-secret"]) delete copy.default;
    if (role === "input") return copy;
    if (copy.additionalProperties === false) {
      delete copy.additionalProperties;
      copy.properties ??= {};
    }
    if (copy.type === "object" && !copy.required?.length) facts.hasKeylessObject = true;
    if (copy["x-secret"] !== true) return copy;
    // What leaves is "[redacted]", whatever the author's type and limits.
    facts.exact = false;
    return { type: "string", ...Object.fromEntries(Object.entries(copy).filter(([key]) => isNote(key))) };
  }

  const { $schema: _, ...json } = tidy(inlineRoot(converted), []);
  if (role === "output") knownFacts.set(schema, { ...facts, keys: propertyNames(json) });
  return json;
}

const isNote = (key: string): boolean => !isLimiting(key) && !["format", "default", "examples"].includes(key);

/** Flags, help and MCP hosts look for `properties` at the root. */
function inlineRoot(json: JsonSchema): JsonSchema {
  const { $ref, ...own } = json;
  const target = $ref === undefined ? undefined : resolve(json, $ref);
  return isObject(target) && !Object.keys(own).some(isLimiting) ? { ...target, ...own } : json;
}
