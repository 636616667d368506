import type { CommandManifest, JsonSchema } from "../../foundations/contract/manifest.ts";
import { mapSchemas } from "../../foundations/schema/tree.ts";

/** The definition that holds the others as a dry run gives them. */
const PLANNED = "x-planned";

/** A dry run may lack the fields that only a real run knows, or parts of them, so `dryRun` tells two types apart. */
export function dataOf({ output, assigned = [] }: CommandManifest): JsonSchema {
  if (assigned.length === 0) return output;
  const { $defs, properties = {}, required = [], ...rest } = output;
  const partial = Object.entries(properties).map(([name, field]) => [
    name,
    assigned.includes(name) ? loosened(field) : field,
  ]);
  const known = required.filter((name) => !assigned.includes(name));
  const real = { ...rest, properties: { ...properties, dryRun: { const: false } }, required };
  const dry = { ...rest, properties: { ...Object.fromEntries(partial), dryRun: { const: true } }, required: known };
  return { $defs: { ...$defs, [PLANNED]: loosened({ $defs }) }, anyOf: [real, dry] };
}

/** A copy that requires no field, and whose references lead to such copies of the definitions. */
const loosened = (schema: JsonSchema): JsonSchema =>
  mapSchemas(schema, ({ required: _, ...optional }) =>
    optional.$ref?.startsWith("#/$defs/")
      ? { ...optional, $ref: `#/$defs/${PLANNED}${optional.$ref.slice(1)}` }
      : optional,
  );
