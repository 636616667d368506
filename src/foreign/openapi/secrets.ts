// Few descriptions mark their secrets, so the names of fields are read too.
import { flagName } from "../../foundations/contract/flags.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import type { JsonSchema } from "../../index.ts";
import { hasType } from "./schemas.ts";

const SECRET_NAME =
  /(?:^|-)(?:password|passwd|passphrase|secret|(?:api|private|secret|access)-?key)$|^(?:.*-)?(?:access|auth|api|refresh|bearer)-token$|^token$/;
/** What an answer may call the token or the key that was just made. */
const MADE_SECRET = /^(?:key|value|sha1)$/;

/** Stands for a secret in the state of a resource. */
export const HIDDEN = "[hidden]";

const hasSecretName = (name: string): boolean => SECRET_NAME.test(flagName(name));

export const isSecret = (name: string, schema: JsonSchema): boolean =>
  hasType(schema, "string") && !schema.enum && (schema.format === "password" || hasSecretName(name));

/** The dotted paths of the secrets in the answer to a write. */
export function secretsOfAnswer(schema: JsonSchema, path: string): string[] {
  const makesSecret = /(?:token|secret|api[-_]?key)s?\/?$/i.test(path);
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    if (name.includes(".")) return [];
    if (isSecret(name, field) || (makesSecret && hasType(field, "string") && MADE_SECRET.test(name))) return name;
    return secretsOfAnswer(field, path).map((inner) => `${name}.${inner}`);
  });
}

type Change = (secret: string, name: string) => string;

/** Changes each text whose field has a secret's name or one of `moreNames`, however deep it is and whatever the schema says. */
function mapSecrets(value: unknown, moreNames: readonly string[], change: Change, name = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => mapSecrets(item, moreNames, change, name));
  if (isObject(value)) {
    const fields = Object.entries(value).map(([key, field]) => [key, mapSecrets(field, moreNames, change, key)]);
    return Object.fromEntries(fields);
  }
  const isSecretText = typeof value === "string" && value !== "" && (moreNames.includes(name) || hasSecretName(name));
  return isSecretText ? change(value, name) : value;
}

/** The secrets in a value, each with the name of its field. */
export function secretsByName(value: unknown): { secret: string; name: string }[] {
  const found: { secret: string; name: string }[] = [];
  mapSecrets(value, [], (secret, name) => {
    found.push({ secret, name });
    return secret;
  });
  return found;
}

/** What a service shows of a secret is a mask or the secret itself, and neither may be kept or sent back. */
export const withSecretsHidden = <Value>(value: Value, moreNames: readonly string[]): Value =>
  mapSecrets(value, moreNames, () => HIDDEN) as Value;
