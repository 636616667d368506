import type { CommandManifest, JsonSchema } from "../../../foundations/contract/manifest.ts";
import { isObject, listed, type Subschema } from "../../../foundations/schema/keywords.ts";
import { partsOf } from "../../../foundations/schema/parts.ts";
import { constraintsOf } from "../schema/keywords.ts";

// The structure of a schema as its author thinks of it: fields and items.

/** The schemas of each declared field. */
export function fieldsOf(parts: readonly JsonSchema[]): Map<string, Subschema[]> {
  const fields = new Map<string, Subschema[]>();
  for (const part of parts) {
    for (const [name, field] of Object.entries<Subschema>(part.properties ?? {})) {
      if (field !== false) fields.set(name, [...(fields.get(name) ?? []), field]);
    }
  }
  for (const name of parts.flatMap(requiredOf)) if (!fields.has(name)) fields.set(name, [true]);
  return fields;
}

/** A command's input, with `schema` for each positional that it leaves undeclared, as a short manifest may. */
export function inputOf({ input, positional }: CommandManifest, schema: JsonSchema): JsonSchema {
  const declared = fieldsOf(partsOf([input], input));
  const implied = positional.filter((name) => !declared.has(name)).map((name) => [name, schema]);
  return implied.length > 0 ? { ...input, properties: { ...input.properties, ...Object.fromEntries(implied) } } : input;
}

export const requiredOf = (schema: JsonSchema): string[] => listed(schema.required).map(String);

export const isConstraining = (schema: unknown): schema is JsonSchema =>
  isObject(schema) && constraintsOf(schema).length > 0;

/** The schemas of the fields that have no declared name, as in a record. */
export const extrasOf = (parts: readonly JsonSchema[]): Subschema[] =>
  parts
    .flatMap((part) => [
      part.additionalProperties,
      part.unevaluatedProperties,
      ...Object.values(part.patternProperties ?? {}),
    ])
    .filter((schema) => schema === true || isObject(schema));
