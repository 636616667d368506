// From an adapter's short way of writing types to JSON Schema, and from a program's text to those types.
import { isObject } from "../../foundations/schema/keywords.ts";
import type { JsonSchema } from "../../index.ts";
import type { Shape } from "./adapter.ts";
import type { Place } from "./place.ts";

const TYPES = new Map<string, JsonSchema>([
  ["string", { type: "string" }],
  ["integer", { type: "integer" }],
  ["number", { type: "number" }],
  ["boolean", { type: "boolean" }],
  ["path", { type: "string", minLength: 1, "x-path": true }],
  ["object", { type: "object", additionalProperties: true }],
  ["any", {}],
]);

const TYPE_NAME = /^(\w+)(\?|\*|\+|\[\]\??)?(?:\s+(.+))?$/s;
const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

interface Field {
  schema: JsonSchema;
  optional: boolean;
}

function namedType(text: string, place: Place): Field {
  const [, name = "", suffix = "", description] = TYPE_NAME.exec(text) ?? [];
  const one = TYPES.get(name);
  if (!one) {
    const types = [...TYPES.keys()].join(", ");
    throw place.mistake('{place}: "{text}" is not a type. The types are {types}.', { text, types });
  }
  const { "x-path": isPath, ...items } = one;
  const many = { type: "array", items, ...(suffix === "+" && { minItems: 1 }), ...(isPath && { "x-path": true }) };
  const schema = suffix === "" || suffix === "?" ? one : many;
  return { schema: { ...schema, ...(description && { description }) }, optional: suffix !== "" && suffix !== "+" };
}

function fieldOf(shape: unknown, place: Place): Field {
  if (typeof shape === "string") return namedType(shape, place);
  if (Array.isArray(shape) && shape.length === 1) {
    return { schema: { type: "array", items: schemaOf(shape[0], place.at(0)) }, optional: false };
  }
  if (!isObject(shape)) throw place.mistake("{place}: give a type's name, a list of one type, or a map.");
  const isSchema = ["type", "enum", "const", "anyOf", "oneOf", "allOf", "$ref"].some((key) => key in shape);
  return { schema: isSchema ? shape : schemaOf(shape as Shape, place), optional: isSchema && "default" in shape };
}

/** Tells a JSON Schema from a map of fields, which may well have a field that is called `type`. */
function isWholeSchema(shape: Record<string, unknown>): boolean {
  const { type, properties, anyOf, oneOf, allOf } = shape;
  if ("$schema" in shape || "$ref" in shape || [anyOf, oneOf, allOf].some(Array.isArray)) return true;
  if (type === "array" || (isObject(properties) && (type === "object" || type === undefined))) return true;
  return type === "object" && Object.values(shape).filter((value) => typeof value === "string").length === 1;
}

export function schemaOf(shape: Shape, place: Place, role?: "input"): JsonSchema {
  if (typeof shape === "string" || Array.isArray(shape) || !shape) return fieldOf(shape, place).schema;
  if (isWholeSchema(shape)) return shape;
  const fields = Object.entries(shape).map(([name, type]) => ({ name, ...fieldOf(type, place.at(name)) }));
  const isSwitch = (schema: JsonSchema): boolean => role === "input" && schema.type === "boolean";
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(({ name, schema }) => [name, schema])),
    required: fields.filter(({ schema, optional }) => !optional && !isSwitch(schema)).map(({ name }) => name),
  };
}

/**
 * Gives text the type that is declared for it, and takes `null` to mean that an optional field is absent. What does not
 * convert is left as it is, for the schema to refuse.
 */
export function typed(value: unknown, schema: JsonSchema | undefined): unknown {
  if (!schema) return value;
  const types = [schema.type ?? []].flat();
  if (typeof value === "string" && types.length > 0 && !types.includes("string")) {
    const text = value.trim();
    if (types.includes("boolean") && (text === "true" || text === "false")) return text === "true";
    if ((types.includes("integer") || types.includes("number")) && NUMBER.test(text)) return Number(text);
    return text === "" ? null : value;
  }
  if (Array.isArray(value)) return value.map((item) => typed(item, schema.items as JsonSchema | undefined));
  if (!isObject(value) || !schema.properties) return value;
  const record = { ...value };
  for (const [name, field] of Object.entries<JsonSchema>(schema.properties)) {
    if (!Object.hasOwn(record, name)) continue;
    record[name] = typed(record[name], field);
    const isAbsent = record[name] === null && field.type && ![field.type].flat().includes("null");
    if (isAbsent && !schema.required?.includes(name)) delete record[name];
  }
  return record;
}
