import type { CommandManifest, JsonSchema } from "../../../foundations/contract/manifest.ts";
import { isRecord, type Schema, SchemaDocument } from "../schema/document.ts";
import { constraintsOf } from "../schema/keywords.ts";

// The structure of a schema as its author thinks of it: fields and items.

const listed = (value: unknown): Schema[] => (Array.isArray(value) ? value : []);

/** Every schema that describes the value at one place, with references and combinators opened. */
export function partsOf(document: SchemaDocument, schemas: readonly (Schema | undefined)[]): JsonSchema[] {
  const parts = new Set(schemas.filter(isRecord));
  for (const part of parts) {
    const inner = [
      document.target(part),
      ...[part.allOf, part.anyOf, part.oneOf].flatMap(listed),
      part.then,
      part.else,
    ];
    for (const schema of inner) if (isRecord(schema)) parts.add(schema);
  }
  return [...parts];
}

/** The schemas of each declared field. */
export function fieldsOf(parts: readonly JsonSchema[]): Map<string, Schema[]> {
  const fields = new Map<string, Schema[]>();
  for (const part of parts) {
    for (const [name, field] of Object.entries<Schema>(part.properties ?? {})) {
      if (field !== false) fields.set(name, [...(fields.get(name) ?? []), field]);
    }
  }
  for (const name of parts.flatMap(requiredOf)) if (!fields.has(name)) fields.set(name, [true]);
  return fields;
}

/** A command's input, with `schema` for each positional that it leaves undeclared, as a short manifest may. */
export function inputOf({ input, positional }: CommandManifest, schema: JsonSchema): JsonSchema {
  const declared = fieldsOf(partsOf(new SchemaDocument(input), [input]));
  const implied = positional.filter((name) => !declared.has(name)).map((name) => [name, schema]);
  return implied.length > 0 ? { ...input, properties: { ...input.properties, ...Object.fromEntries(implied) } } : input;
}

export const requiredOf = (schema: JsonSchema): string[] => listed(schema.required).map(String);

export const isConstraining = (schema: unknown): schema is JsonSchema =>
  isRecord(schema) && constraintsOf(schema).length > 0;

/** The schemas of the fields that have no declared name, as in a record. */
export const extrasOf = (parts: readonly JsonSchema[]): Schema[] =>
  parts
    .flatMap((part) => [
      part.additionalProperties,
      part.unevaluatedProperties,
      ...Object.values(part.patternProperties ?? {}),
    ])
    .filter((schema) => schema === true || isRecord(schema));

/** The schemas of an array's leading items, and of all the rest. */
export function itemsOf(schema: JsonSchema): { leading: Schema[]; rest: Schema } {
  const isLegacy = Array.isArray(schema.items);
  return {
    leading: listed(isLegacy ? schema.items : schema.prefixItems),
    rest: ((isLegacy ? schema.additionalItems : schema.items) ?? true) as Schema,
  };
}

/** Whether every free string that a schema allows is marked as trusted. */
export function isTrusted(
  document: SchemaDocument,
  schema: Schema | undefined,
  known = new Map<Schema, boolean>(),
): boolean {
  if (!isRecord(schema)) return schema === false;
  const inner = (part: Schema = true): boolean => {
    if (!known.has(part)) known.set(part, false).set(part, isTrusted(document, part, known));
    return known.get(part) === true;
  };
  if (schema["x-trust"] === "trusted" || schema.const !== undefined || schema.enum) return true;
  if (schema.type && ![schema.type].flat().some((type) => ["string", "array", "object"].includes(type))) return true;
  const branches = listed(schema.anyOf ?? schema.oneOf);
  return (
    inner(document.target(schema)) || listed(schema.allOf).some(inner) || (branches.length > 0 && branches.every(inner))
  );
}
