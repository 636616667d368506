import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import { parsePattern } from "../../../foundations/contract/pattern.ts";
import { isRecord, SchemaDocument } from "../schema/document.ts";
import { isWellFormed, subschemasOf } from "../schema/keywords.ts";
import { step } from "./changes.ts";

function isUsable(schema: JsonSchema, document: SchemaDocument): boolean {
  if (!isWellFormed(schema)) return false;
  const patterns = [...Object.keys(schema.patternProperties ?? {}), String(schema.pattern ?? "")];
  return patterns.every(parsePattern) && (!schema.$ref?.startsWith("#") || document.target(schema) !== undefined);
}

/** The path of the first place that makes a validator refuse the whole schema, if there is one. */
export function malformedPlace(path: string, root: JsonSchema): string | undefined {
  const document = new SchemaDocument(root);
  const places = new Map<JsonSchema, string>([[root, path]]);
  for (const [schema, at] of places) {
    if (!isUsable(schema, document)) return at;
    const add = (inner: unknown, place: string): void => {
      if (isRecord(inner) && !places.has(inner)) places.set(inner, place);
    };
    for (const [name, field] of Object.entries(schema.properties ?? {})) add(field, step(at, name));
    add(schema.items, `${at}[]`);
    add(schema.additionalProperties, `${at}.*`);
    for (const inner of [document.target(schema), ...subschemasOf(schema)]) add(inner, at);
  }
  return undefined;
}
