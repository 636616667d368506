import { flagName } from "../../foundations/contract/flags.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import type { Translate } from "../../foundations/reference/page.ts";
import { partsOf } from "../../foundations/schema/parts.ts";

export type Schema = JsonSchema | boolean | undefined;

/** What a view needs to know of a schema. Every row of a list asks the same, so it is worked out once. */
export interface Members {
  /** The declared fields. Each key has become words, in the reader's language. */
  fields: Map<string, { label: string; schema: Schema }>;
  otherFields: Schema;
  items: Schema;
}

export function membersOf(schema: Schema, root: JsonSchema, t: Translate): Members {
  const parts = partsOf([schema], root);
  const fields: Members["fields"] = new Map();
  for (const [key, property] of parts.flatMap(({ properties = {} }) => Object.entries(properties))) {
    if (fields.has(key)) continue;
    const words = typeof property.title === "string" ? property.title : flagName(key).replaceAll("-", " ").trim();
    fields.set(key, { label: t(words || key), schema: property });
  }
  return {
    fields,
    otherFields: parts.find((part) => part.additionalProperties)?.additionalProperties,
    items: parts.find((part) => part.items)?.items,
  };
}
