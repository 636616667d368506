import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import { isObject } from "../../../foundations/schema/keywords.ts";
import { JSON_TYPES } from "./formula.ts";

const ANNOTATIONS = new Set([
  ...["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$comment", "$defs", "definitions", "$vocabulary"],
  ...["title", "description", "default", "examples", "example", "deprecated", "readOnly", "writeOnly"],
  ...["discriminator", "markdownDescription", "externalDocs"],
]);

/** The keywords of a schema that may decide whether a value is accepted. */
export const constraintsOf = (schema: JsonSchema): string[] =>
  Object.keys(schema).filter((key) => !ANNOTATIONS.has(key) && !key.startsWith("x-") && schema[key] !== undefined);

/** Draft 07 does not have these. */
export const MODERN_KEYWORDS: ReadonlySet<string> = new Set([
  ...["prefixItems", "minContains", "maxContains", "unevaluatedItems"],
  ...["dependentRequired", "dependentSchemas", "unevaluatedProperties"],
]);

/** These apply other schemas to the same value. */
export const IN_PLACE_KEYWORDS: readonly string[] = [
  ...["$ref", "$dynamicRef", "$recursiveRef", "allOf", "anyOf", "oneOf", "not", "if"],
  ...["dependencies", "dependentSchemas"],
];

type Test = (value: unknown) => boolean;
const isSchema: Test = (value) => isObject(value) || typeof value === "boolean";
const isString: Test = (value) => typeof value === "string";
const isBoolean: Test = (value) => typeof value === "boolean";
const isCount: Test = (value) => Number.isInteger(value) && (value as number) >= 0;
const isType: Test = (value) => value === "integer" || JSON_TYPES.some((type) => type === value);
const listOf = (test: Test) => (value: unknown) => Array.isArray(value) && value.every(test);
const mapOf = (test: Test) => (value: unknown) => isObject(value) && Object.values(value).every(test);
const either = (one: Test, other: Test) => (value: unknown) => one(value) || other(value);

const FORMS: [Test, string][] = [
  [() => true, "const"],
  [Array.isArray, "enum"],
  [either(isType, listOf(isType)), "type"],
  [isString, "$ref pattern format contentEncoding contentMediaType"],
  [isBoolean, "uniqueItems nullable"],
  [Number.isFinite, "minimum maximum"],
  [either(Number.isFinite, isBoolean), "exclusiveMinimum exclusiveMaximum"],
  [(value) => Number.isFinite(value) && (value as number) > 0, "multipleOf"],
  [isCount, "minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains"],
  [isSchema, "not if then else contains additionalItems additionalProperties propertyNames"],
  [isSchema, "unevaluatedItems unevaluatedProperties"],
  [listOf(isSchema), "allOf anyOf oneOf prefixItems"],
  [either(isSchema, listOf(isSchema)), "items"],
  [listOf(isString), "required"],
  [mapOf(isSchema), "properties patternProperties dependentSchemas"],
  [mapOf(listOf(isString)), "dependentRequired"],
  [mapOf(either(isSchema, listOf(isString))), "dependencies"],
];
const FORM_OF = new Map(FORMS.flatMap(([test, keywords]) => keywords.split(" ").map((keyword) => [keyword, test])));

export const isKnown = (keyword: string): boolean => FORM_OF.has(keyword);

/** Whether each keyword that we know holds the kind of value that it should. Subschemas are not entered. */
export const isWellFormed = (schema: JsonSchema): boolean =>
  constraintsOf(schema).every((keyword) => FORM_OF.get(keyword)?.(schema[keyword]) ?? true);
