import type { Meta } from "../contract/envelope.ts";
import type { JsonSchema } from "../contract/manifest.ts";
import { mapSchemas } from "./tree.ts";

/**
 * A copy of an output schema for a dry run that lacks the fields in `meta.unknown`, such as `data.release.id`. Fields
 * go by their last names, because a definition that several places refer to has no one path.
 */
export function withoutUnknown(output: JsonSchema, unknown: readonly string[]): JsonSchema {
  const isUnknown = (name: string): boolean => unknown.some((path) => path.endsWith(`.${name}`));
  return mapSchemas(output, (schema) =>
    Array.isArray(schema.required)
      ? { ...schema, required: schema.required.filter((name) => !isUnknown(name)) }
      : schema,
  );
}

/** The fields that an envelope may lack. Only a dry run may lack any. */
export function unknownIn({ data, meta }: { data?: unknown; meta?: Meta }): string[] {
  const isDryRun = (data as { dryRun?: unknown } | null)?.dryRun === true;
  return isDryRun && Array.isArray(meta?.unknown) ? meta.unknown.filter((path) => typeof path === "string") : [];
}
