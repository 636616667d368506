import { alternatives } from "../../foundations/contract/flags.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";

/** Set on a property that is secret only because it holds one. As a symbol it never reaches the manifest. */
const HOLDER = Symbol();
type Marked = JsonSchema & { [HOLDER]?: true };

/** Whether `"x-secret"` is on a schema or anywhere below it. */
function holdsSecret(node: unknown, root: JsonSchema, seen: Set<unknown>): boolean {
  if (typeof node !== "object" || node === null || seen.has(node)) return false;
  seen.add(node);
  const schema = node as JsonSchema;
  const below = [...Object.values(schema), ...(typeof schema.$ref === "string" ? alternatives(schema, root) : [])];
  return schema["x-secret"] === true || below.some((part) => holdsSecret(part, root, seen));
}

/** A flag carries a whole property, so one with a secret anywhere in it stays out of argv and the journal. */
export function markSecretHolders(input: JsonSchema): JsonSchema {
  if (!JSON.stringify(input).includes('"x-secret"')) return input;
  const properties = Object.entries(input.properties ?? {}).map(([property, schema]): [string, Marked] => [
    property,
    !schema["x-secret"] && holdsSecret(schema, input, new Set())
      ? { ...schema, "x-secret": true, [HOLDER]: true }
      : schema,
  ]);
  return { ...input, properties: Object.fromEntries(properties) };
}

/** The parts of a property's value that are redacted: a host beside a password is not one. */
export function secretParts(value: unknown, schema: Marked, root: JsonSchema): unknown[] {
  if (!schema["x-secret"]) return [];
  if (!schema[HOLDER]) return [value];
  const within = (part: unknown, node: JsonSchema): unknown[] => {
    if (!holdsSecret(node, root, new Set())) return [];
    const options = alternatives(node, root);
    if (node["x-secret"] || options.some((option) => option["x-secret"])) return [part];
    if (typeof part !== "object" || part === null) return [part];
    return Object.entries(part).flatMap(([key, member]) =>
      options.flatMap((option) => {
        const inner = option.properties?.[key];
        // Where the schema does not name the member, the secret could be anywhere in it.
        const rest = option.prefixItems ? undefined : (option.items ?? option.additionalProperties);
        if (inner || typeof rest === "object") return within(member, (inner ?? rest) as JsonSchema);
        return holdsSecret(option, root, new Set()) ? [member] : [];
      }),
    );
  };
  return within(value, { ...schema, "x-secret": undefined });
}
