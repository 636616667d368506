// The schema that is published for an output. It is looser than the author's own schema.
import type { JsonSchema } from "../contract/manifest.ts";
import { isLimiting, listed } from "../schema/keywords.ts";
import { everythingIn } from "../schema/marks.ts";
import { alternatives, tagOf } from "../schema/parts.ts";
import { mapSchemas } from "../schema/tree.ts";

const isNote = (key: string): boolean => !isLimiting(key) && !["format", "default", "examples"].includes(key);

/** The output may gain fields, and a secret leaves as "[redacted]" whatever its type and limits. */
const isLoosened = (schema: JsonSchema): boolean =>
  schema.additionalProperties === false || Boolean(schema["x-secret"]);

function loosen(schema: JsonSchema): JsonSchema {
  if (schema["x-secret"] || schema.allOf?.some((part) => part["x-secret"])) {
    const notes = Object.entries(schema).filter(([key]) => isNote(key));
    return { type: "string", ...Object.fromEntries(notes), "x-secret": true };
  }
  if (schema.additionalProperties !== false) return schema;
  const { additionalProperties: _, ...open } = schema;
  return { ...open, properties: open.properties ?? {} };
}

export function asOutput(root: JsonSchema): JsonSchema {
  let hasOneOf = false;
  const loosened = mapSchemas(root, (schema) => {
    hasOneOf ||= schema.oneOf !== undefined;
    return loosen(schema);
  });
  if (!hasOneOf) return loosened;
  const overlapping = mapSchemas(root, (schema) => allowOverlap(schema, root));
  return mapSchemas(overlapping, loosen);
}

/** Branches that excluded each other may overlap once they are loosened, unless a tag tells them apart. */
function allowOverlap(schema: JsonSchema, root: JsonSchema): JsonSchema {
  const { oneOf, ...others } = schema;
  if (!everythingIn(listed(oneOf), root).some(isLoosened)) return schema;
  const branches = listed(oneOf).flatMap((branch) => alternatives(branch, root));
  if (branches.every((branch) => branch.type === "object") && tagOf(branches, root)) return schema;
  return others.anyOf ? { ...others, allOf: [...(others.allOf ?? []), { anyOf: oneOf }] } : { ...others, anyOf: oneOf };
}
