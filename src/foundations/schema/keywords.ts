import type { JsonSchema } from "../contract/manifest.ts";

/** JSON Schema allows `true` (anything) and `false` (nothing) wherever it allows a schema. */
export type Subschema = JsonSchema | boolean;

export const isObject = (value: unknown): value is JsonSchema =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Sets rather than regular expressions, whose compiling would show in every tool's start-up. */
export const words = (...lines: string[]): Set<string> => new Set(lines.join(" ").split(" "));

/** These hold a schema, or a list of schemas. */
export const SCHEMA_KEYWORDS = words(
  "allOf anyOf oneOf not if then else items prefixItems additionalItems unevaluatedItems contains",
  "additionalProperties unevaluatedProperties propertyNames contentSchema",
);
/** These hold schemas by name, so their keys are not keywords. */
export const MAP_KEYWORDS = words("properties patternProperties dependentSchemas dependencies $defs definitions");

export const BOUNDS = words(
  "minItems maxItems minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
);
const LIMITING = words(
  "$ref $dynamicRef $recursiveRef allOf anyOf oneOf not if type enum const pattern",
  "prefixItems items additionalItems unevaluatedItems contains uniqueItems",
  "properties required additionalProperties patternProperties propertyNames unevaluatedProperties",
  "minProperties maxProperties dependencies dependentRequired dependentSchemas",
);

/** Whether a keyword limits values, rather than describing them. */
export const isLimiting = (keyword: string): boolean => LIMITING.has(keyword) || BOUNDS.has(keyword);

/** A keyword's list of schemas. A schema from outside may hold anything there. */
export const listed = (value: unknown): Subschema[] => (Array.isArray(value) ? value : []);

/** The values that a schema lists, if it allows no others. */
export const fixedValues = (schema: JsonSchema): unknown[] | undefined =>
  "const" in schema ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : undefined;

/** The schemas of an array's leading items, and of all the rest, in the spelling of 2020-12 or of draft 07. */
export function itemsOf(schema: JsonSchema): { leading: Subschema[]; rest: Subschema | undefined } {
  const isLegacy = Array.isArray(schema.items);
  return {
    leading: listed(isLegacy ? schema.items : schema.prefixItems),
    rest: (isLegacy ? schema.additionalItems : schema.items) as Subschema | undefined,
  };
}
