import type { JsonSchema } from "../contract/manifest.ts";
import { SchemaError } from "./errors.ts";

export type Subschema = JsonSchema | boolean;

/** Sets rather than regular expressions, whose compiling would show in every tool's start-up. */
export const words = (...lines: string[]): Set<string> => new Set(lines.join(" ").split(" "));

export const BOUNDS = words(
  "minItems maxItems minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
);
const STRUCTURE = words(
  "$ref allOf anyOf oneOf type enum const not pattern prefixItems items additionalItems",
  "properties required additionalProperties patternProperties propertyNames",
);
/** The keywords that only a general validator knows. */
export const GENERAL_ONLY = words(
  "if contains uniqueItems minProperties maxProperties dependencies dependentRequired dependentSchemas",
  "unevaluatedItems unevaluatedProperties $dynamicRef $recursiveRef",
);

/** Whether a keyword limits values, rather than describing them. */
export const isLimiting = (keyword: string): boolean =>
  STRUCTURE.has(keyword) || BOUNDS.has(keyword) || GENERAL_ONLY.has(keyword);

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Follows a `$ref` that is a JSON Pointer into `root`. Gives undefined for any other kind. */
export function resolve(root: Subschema, ref: string): Subschema | undefined {
  if (ref !== "#" && !ref.startsWith("#/")) return undefined;
  let target: unknown = root;
  for (const step of ref.split("/").slice(1)) {
    const key = decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~");
    if (typeof target !== "object" || target === null || !Object.hasOwn(target, key)) {
      throw new SchemaError(`The schema refers to ${JSON.stringify(ref)}, which it does not define.`);
    }
    target = (target as Record<string, unknown>)[key];
  }
  return target as Subschema;
}

/** Keywords whose meaning depends on their neighbours, and so may change when two schemas become one. */
const NEIGHBOURS = [
  ["additionalProperties", "properties", "patternProperties"],
  ["items", "prefixItems", "additionalItems"],
] as const;

/** One schema for the values that both accept. What cannot be joined stays in `allOf`. */
export function intersect(left: JsonSchema, right: JsonSchema): JsonSchema {
  const joined = { ...left };
  const apart: JsonSchema = {};
  const tangled = NEIGHBOURS.filter(
    (group) =>
      (group[0] in left || group[0] in right) && [left, right].every((side) => group.some((key) => key in side)),
  ).flat() as string[];
  for (const [key, value] of Object.entries(right)) {
    if (tangled.includes(key)) apart[key] = value;
    if (key === "properties") {
      const properties = new Map(Object.entries(left.properties ?? {}));
      for (const [name, schema] of Object.entries(right.properties ?? {})) {
        const other = properties.get(name);
        properties.set(name, other === undefined ? schema : both(other, schema));
      }
      joined.properties = Object.fromEntries(properties);
    } else if (key === "required") joined.required = [...new Set([...(left.required ?? []), ...(value as string[])])];
    else if (!(key in left)) joined[key] = value;
    else if (isLimiting(key) && !same(left[key], value)) apart[key] = value;
  }
  if (Object.keys(apart).length > 0) {
    joined.allOf = [...(joined.allOf ?? []), ...(tangled.length > 0 ? [left, right] : [apart])];
  }
  return joined;
}

export const isBareAllOf = (schema: unknown): schema is { allOf: JsonSchema[] } =>
  isObject(schema) && Array.isArray(schema.allOf) && Object.keys(schema).length === 1;

/** Flat and without repeats, so that intersections of recursive schemas come to an end. */
function both(left: JsonSchema, right: JsonSchema): JsonSchema {
  const parts = [left, right].flatMap((side): JsonSchema[] => (isBareAllOf(side) ? side.allOf : [side]));
  const allOf = [...new Map(parts.map((part) => [JSON.stringify(part), part])).values()];
  return allOf.length === 1 ? (allOf[0] as JsonSchema) : { allOf };
}

const same = (left: unknown, right: unknown): boolean => JSON.stringify(left) === JSON.stringify(right);

/** The names of the properties that a schema, or any of its alternatives, declares for the value itself. */
export function propertyNames(schema: JsonSchema, root = schema, seen = new Set<unknown>()): string[] {
  if (!isObject(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const target = schema.$ref === undefined ? undefined : resolve(root, schema.$ref);
  const parts = [target, schema.allOf, schema.anyOf, schema.oneOf].flat() as JsonSchema[];
  return [...Object.keys(schema.properties ?? {}), ...parts.flatMap((part) => propertyNames(part, root, seen))];
}
