// Few descriptions mark their secrets, so the names of fields are read too.
import { flagName } from "../../foundations/contract/flags.ts";
import type { JsonSchema } from "../../index.ts";
import { hasType } from "./schemas.ts";

const SECRET_NAME =
  /(?:^|-)(?:password|passwd|passphrase|secret|(?:api|private|secret|access)-?key)$|^(?:.*-)?(?:access|auth|api|refresh|bearer)-token$|^token$/;
/** What an answer may call the token or the key that was just made. */
const MADE_SECRET = /^(?:key|value|sha1)$/;

export const isSecret = (name: string, schema: JsonSchema): boolean =>
  hasType(schema, "string") && !schema.enum && (schema.format === "password" || SECRET_NAME.test(flagName(name)));

/** The dotted paths of the secrets in the answer to a write. */
export function secretsOfAnswer(schema: JsonSchema, path: string): string[] {
  const makesSecret = /(?:token|secret|api[-_]?key)s?\/?$/i.test(path);
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    if (name.includes(".")) return [];
    if (isSecret(name, field) || (makesSecret && hasType(field, "string") && MADE_SECRET.test(name))) return name;
    return secretsOfAnswer(field, path).map((inner) => `${name}.${inner}`);
  });
}
