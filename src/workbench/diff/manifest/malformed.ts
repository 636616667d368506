import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import { parsePattern } from "../../../foundations/contract/pattern.ts";
import { isObject, type Subschema } from "../../../foundations/schema/keywords.ts";
import { targetOf } from "../../../foundations/schema/references.ts";
import { childrenOf } from "../../../foundations/schema/tree.ts";
import { isWellFormed } from "../schema/keywords.ts";
import { step } from "./changes.ts";

function isUsable(schema: JsonSchema, document: Subschema): boolean {
  if (!isWellFormed(schema)) return false;
  const patterns = [...Object.keys(schema.patternProperties ?? {}), String(schema.pattern ?? "")];
  return patterns.every(parsePattern) && (!schema.$ref?.startsWith("#") || targetOf(schema, document) !== undefined);
}

/** The path of the first place that makes a validator refuse the whole schema, if there is one. */
export function malformedPlace(path: string, root: JsonSchema): string | undefined {
  const places = new Map<JsonSchema, string>([[root, path]]);
  for (const [schema, at] of places) {
    if (!isUsable(schema, root)) return at;
    const add = (inner: unknown, place: string): void => {
      if (isObject(inner) && !places.has(inner)) places.set(inner, place);
    };
    for (const [name, field] of Object.entries(schema.properties ?? {})) add(field, step(at, name));
    add(schema.items, `${at}[]`);
    add(schema.additionalProperties, `${at}.*`);
    for (const inner of [targetOf(schema, root), ...childrenOf(schema, { applied: true })]) add(inner, at);
  }
  return undefined;
}
