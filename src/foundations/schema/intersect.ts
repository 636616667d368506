import type { JsonSchema } from "../contract/manifest.ts";
import { isLimiting, isObject } from "./keywords.ts";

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

const isBareAllOf = (schema: unknown): schema is { allOf: JsonSchema[] } =>
  isObject(schema) && Array.isArray(schema.allOf) && Object.keys(schema).length === 1;

/** Flat and without repeats. */
function both(left: JsonSchema, right: JsonSchema): JsonSchema {
  const parts = [left, right].flatMap((side): JsonSchema[] => (isBareAllOf(side) ? side.allOf : [side]));
  const allOf = [...new Map(parts.map((part) => [JSON.stringify(part), part])).values()];
  return allOf.length === 1 ? (allOf[0] as JsonSchema) : { allOf };
}

const same = (left: unknown, right: unknown): boolean => JSON.stringify(left) === JSON.stringify(right);
