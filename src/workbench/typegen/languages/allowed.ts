// What holds for every value that fits any one of some schemas.
import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import { fixedValues, isObject, type Subschema } from "../../../foundations/schema/keywords.ts";
import { appliedBy } from "../../../foundations/schema/parts.ts";
import { requiredOf } from "../../diff/manifest/outline.ts";

const TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"] as const;
export type Allowed = (typeof TYPES)[number];

const inAny = <T>(lists: T[][]): T[] => [...new Set(lists.flat())];
const inAll = <T>([first = [], ...others]: T[][]): T[] =>
  others.map((list) => new Set(list)).reduce((kept, set) => kept.filter((value) => set.has(value)), first);

/** Works out each schema once. One that leads back to itself gets `unknown` there. */
function remembered<T>(unknown: T, work: (schema: JsonSchema) => T): (schema: Subschema) => T {
  const results = new Map<JsonSchema, T>();
  return (schema) => {
    if (!isObject(schema)) return unknown;
    if (!results.has(schema)) results.set(schema, unknown).set(schema, work(schema));
    return results.get(schema) as T;
  };
}

function typeOfValue(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : Number.isSafeInteger(value) ? "integer" : typeof value;
}

function ownTypes(schema: JsonSchema): Allowed[] {
  const named = fixedValues(schema)?.map(typeOfValue) ?? [schema.type ?? (schema.properties ? "object" : TYPES)].flat();
  return TYPES.filter((type) => named.includes(type) || (type === "integer" && named.includes("number")));
}

/** The types that the value may have. */
export function allowedBy(schemas: Subschema[], root: JsonSchema): Set<Allowed> {
  const ofAny = (some: Subschema[]): Allowed[] => inAny(some.filter(Boolean).map(typesOf));
  const typesOf: (schema: Subschema) => Allowed[] = remembered([...TYPES], (schema) => {
    const { always, choices } = appliedBy(schema, root);
    return inAll([ownTypes(schema), ...always.map(typesOf), ...choices.map(ofAny)]);
  });
  return new Set(ofAny(schemas));
}

/** The fields that the value has whenever it is an object. */
export function requiredBy(schemas: Subschema[], root: JsonSchema): Set<string> {
  const ofAny = (some: Subschema[]): string[] =>
    inAll(some.filter((schema) => allowedBy([schema], root).has("object")).map(namesOf));
  const namesOf: (schema: Subschema) => string[] = remembered([], (schema) => {
    const { always, choices } = appliedBy(schema, root);
    return inAny([requiredOf(schema), ...always.map(namesOf), ...choices.map(ofAny)]);
  });
  return new Set(ofAny(schemas));
}
