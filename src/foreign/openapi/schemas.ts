// Makes a JSON Schema that stands alone from one of a description's. Only known keywords are copied, so a description
// can set none of Sobre's marks. Patterns are left to the server, since one could take for ever to match.
import { intersect } from "../../foundations/schema/intersect.ts";
import { BOUNDS, isObject } from "../../foundations/schema/keywords.ts";
import type { Json, JsonSchema } from "../../index.ts";
import { listOf, type Part, partOf, proseOf, resolve, textOf } from "./description.ts";

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const FORMATS = ["binary", "password", "date", "date-time"];
/** Real schemas refer to thousands of others. Past these limits a value is described by its type alone. */
const DEEPEST = 12;
const MOST_PARTS = { request: 1500, response: 10_000 };

export type Direction = keyof typeof MOST_PARTS;

interface Walk {
  root: Part;
  direction: Direction;
  /** The schemas that lead to this one. Meeting one again is a cycle, within which any value is allowed. */
  ancestors: Part[];
  /** How many schemas this one may hold. */
  room: number;
}

function typesOf(source: Part): string[] {
  const named = [source.type].flat().map((type) => (type === "file" ? "string" : textOf(type)));
  return [...new Set(named.filter((type) => TYPES.includes(type)))];
}

const isOfType = (value: unknown, type: string): boolean =>
  typeof value === type || (type === "integer" && Number.isInteger(value)) || (type === "null" && value === null);

/** What a schema says of a value itself, and not of its members. */
function ownRules(source: Part): JsonSchema {
  const types = typesOf(source);
  const rules: JsonSchema = types.length > 0 ? { type: types.length === 1 ? types[0] : types } : {};
  const values = "const" in source ? [source.const] : listOf(source.enum);
  const fitting = values.filter((value) => (types.length > 0 ? types : TYPES).some((type) => isOfType(value, type)));
  if (fitting.length > 0 && !fitting.some((value) => value && typeof value === "object")) {
    rules.enum = [...new Set(fitting)] as Json[];
  }
  for (const bound of BOUNDS) {
    const isUsable = typeof source[bound] === "number" && Math.abs(source[bound]) < Number.MAX_SAFE_INTEGER;
    if (isUsable && bound !== "multipleOf") rules[bound] = source[bound];
  }
  const isBinary = source.type === "file" || (source.contentMediaType && !source.contentEncoding);
  if (isBinary || FORMATS.includes(textOf(source.format))) rules.format = isBinary ? "binary" : source.format;
  return rules;
}

/** A default is only mentioned. If it were sent, an update of one field would reset all the others. */
export function noteOf(description: unknown, fallback: unknown): { description?: string } {
  const isShown = ["string", "number", "boolean"].includes(typeof fallback) && fallback !== "";
  const note = `${proseOf(description, 200)} ${isShown ? `(default ${proseOf(String(fallback), 40)})` : ""}`.trim();
  return note ? { description: note } : {};
}

function orNull(schema: JsonSchema): JsonSchema {
  if (schema.anyOf || schema.allOf) return { anyOf: [schema, { type: "null" }] };
  return {
    ...schema,
    ...(schema.type && { type: [...new Set([schema.type, "null"].flat())] }),
    ...(schema.enum && { enum: [...new Set([...schema.enum, null])] }),
  };
}

function withMembers(source: Part, walk: Walk): JsonSchema {
  const otherWay = walk.direction === "request" ? "readOnly" : "writeOnly";
  const declared = Object.entries(partOf(source.properties));
  const leftOut = declared
    .filter(([name, one]) => name === "__proto__" || partOf(one)[otherWay] || resolve(walk.root, one)[otherWay])
    .map(([name]) => name);
  const properties = declared.filter(([name]) => !leftOut.includes(name));
  const parts = listOf(source.allOf);
  const choices = [...listOf(source.oneOf), ...listOf(source.anyOf)];
  const { items, additionalProperties: others } = source;
  const count = properties.length + parts.length + choices.length + Number(!!items) + Number(isObject(others));
  const schema = ownRules(source);
  // The fields of a body are its command's flags, so they are there however many they are.
  const isTop = walk.ancestors.length === 0;
  if (!isTop && (count > walk.room || walk.ancestors.length > DEEPEST)) return schema;

  const inner = (member: unknown): JsonSchema =>
    convert(member, { ...walk, ancestors: [...walk.ancestors, source], room: walk.room / count });
  if (declared.length > 0) {
    schema.type ??= "object";
    schema.properties = Object.fromEntries(properties.map(([name, member]) => [name, inner(member)]));
  }
  const required = listOf(source.required).filter((name) => typeof name === "string" && !leftOut.includes(name));
  if (required.length > 0) schema.required = [...new Set(required as string[])];
  if (others) schema.additionalProperties = inner(others);
  if (items && !source.prefixItems) schema.items = inner(items);
  // The branches of a real `oneOf` often overlap.
  if (choices.length > 0) schema.anyOf = choices.map(inner);
  return parts.map(inner).reduce(intersect, schema);
}

function convert(given: unknown, walk: Walk): JsonSchema {
  const source = resolve(walk.root, given);
  if (walk.ancestors.includes(source)) return {};
  const schema = withMembers(source, walk);
  const beside = { ...source, ...partOf(given) };
  const isNullable = beside.nullable === true || beside["x-nullable"] === true;
  const note = walk.direction === "request" && noteOf(beside.description, beside.default);
  return { ...(isNullable ? orNull(schema) : schema), ...note };
}

export const schemaOf = (root: Part, given: unknown, direction: Direction, room = MOST_PARTS[direction]): JsonSchema =>
  convert(given, { root, direction, ancestors: [], room });

/** Enough of an answer's schema to tell its shape and its fields. It is cheap enough to make for 1,000 commands. */
export const outlineOf = (root: Part, given: unknown): JsonSchema => schemaOf(root, given, "response", 300);

export const hasType = (schema: JsonSchema | undefined, type: string): boolean => [schema?.type].flat().includes(type);
