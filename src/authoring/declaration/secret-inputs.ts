import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { holdsMark } from "../../foundations/schema/marks.ts";
import { Place } from "../../foundations/schema/place.ts";
import { secretsIn, withoutSecrets } from "../../foundations/schema/values.ts";

/** Set on a property that is secret only because it holds one. As a symbol it never reaches the manifest. */
const HOLDER = Symbol();
type Marked = JsonSchema & { [HOLDER]?: true };

export type BesideSecrets = Record<string, unknown> | undefined;

/** Marks as secret each property that has a secret inside it, because a flag would put the whole property in argv. */
export function markSecretHolders(input: JsonSchema): JsonSchema {
  if (!JSON.stringify(input).includes('"x-secret"')) return input;
  const properties = Object.entries(input.properties ?? {}).map(([property, schema]): [string, Marked] => [
    property,
    !schema["x-secret"] && holdsMark(schema, input, "x-secret")
      ? { ...schema, "x-secret": true, [HOLDER]: true }
      : schema,
  ]);
  return { ...input, properties: Object.fromEntries(properties) };
}

const insideOf = (holder: JsonSchema, root: JsonSchema): Place =>
  new Place([{ ...holder, "x-secret": undefined }], root);

/** The parts of a property's value to redact. Of `{ host, password }`, that is the password alone. */
export function secretParts(value: unknown, schema: Marked, root: JsonSchema): unknown[] {
  if (!schema["x-secret"]) return [];
  // A value of the wrong shape is about to be quoted by an error, and the secret could be anywhere in it.
  if (!schema[HOLDER] || typeof value !== "object") return [value];
  return secretsIn(value, insideOf(schema, root));
}

/** What is left of the inputs that hold a secret, if any was given. Of `{ host, password }`, that is the host. */
export function besideSecrets(values: Record<string, unknown>, root: JsonSchema): BesideSecrets {
  const properties: [string, Marked][] = Object.entries(root.properties ?? {});
  const holders = properties.filter(([name, schema]) => schema[HOLDER] && typeof values[name] === "object");
  if (holders.length === 0) return undefined;
  return Object.fromEntries(
    holders.map(([name, schema]) => [name, withoutSecrets(values[name], insideOf(schema, root))]),
  );
}
