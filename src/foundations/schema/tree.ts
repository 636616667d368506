// A schema as it is written: the schemas inside it, with no reference followed.
import type { JsonSchema } from "../contract/manifest.ts";
import { isObject, MAP_KEYWORDS, SCHEMA_KEYWORDS } from "./keywords.ts";

/** The schemas directly inside one. With `applied`, definitions are left out, since only a reference applies them. */
export function childrenOf(schema: JsonSchema, { applied = false } = {}): JsonSchema[] {
  const children = Object.entries(schema).flatMap(([keyword, value]) => {
    if (SCHEMA_KEYWORDS.has(keyword)) return value;
    if (applied && (keyword === "$defs" || keyword === "definitions")) return [];
    return MAP_KEYWORDS.has(keyword) && isObject(value) ? Object.values(value) : [];
  });
  return children.filter(isObject);
}

/** `path` holds the names of the properties that lead to the schema. `schema` is a copy, and may be changed. */
type Change = (schema: JsonSchema, path: readonly string[]) => JsonSchema;

/** A copy in which `change` has been applied to every schema, innermost first. */
export function mapSchemas(schema: JsonSchema, change: Change, path: readonly string[] = []): JsonSchema {
  const inner = (value: unknown, at: readonly string[]): unknown => {
    if (Array.isArray(value)) return value.map((one) => inner(one, at));
    return isObject(value) ? mapSchemas(value, change, at) : value;
  };
  const copy = { ...schema };
  for (const keyword of Object.keys(copy)) {
    const value = copy[keyword];
    if (SCHEMA_KEYWORDS.has(keyword)) copy[keyword] = inner(value, path);
    if (!MAP_KEYWORDS.has(keyword) || !isObject(value)) continue;
    const members = { ...value };
    for (const name of Object.keys(members))
      members[name] = inner(members[name], keyword === "properties" ? [...path, name] : path);
    copy[keyword] = members;
  }
  return change(copy, path);
}

/**
 * A copy of a root schema that is to stand inside another, at a pointer such as `#/properties/data`.
 * Its `$defs` must move to the new root.
 */
export function movedTo(pointer: string, root: JsonSchema): JsonSchema {
  return mapSchemas(root, (schema) => {
    const { $ref } = schema;
    const isLocal = typeof $ref === "string" && ($ref === "#" || $ref.startsWith("#/"));
    return isLocal && !$ref.startsWith("#/$defs/") ? { ...schema, $ref: pointer + $ref.slice(1) } : schema;
  });
}
