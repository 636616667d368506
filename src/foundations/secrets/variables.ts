// A variable that no schema marks as secret can be judged only by its name and its value.

/** It takes in `AUTH` and `AUTHORIZATION`, but not `AUTHOR`. */
const SECRET_NAME = /token|secret|pass|_pwd|key|credential|auth(?!or(?!i))/i;
const PASSWORD_IN_URL = /:\/\/[^/:]*:([^/]+)@/;

export const hasSecretName = (variable: string): boolean => SECRET_NAME.test(variable);

/** A shorter value, such as `true`, gives little away and would mask ordinary text. */
export const isWorthMasking = (value: string): boolean => value.length >= 6;

/** The variable's value, or the password in it, if either looks like a secret. */
export function likelySecretsOf(variable: string, value: string): string[] {
  const password = PASSWORD_IN_URL.exec(value)?.[1];
  const whole = hasSecretName(variable) && isWorthMasking(value) ? value : undefined;
  return [whole, password].filter((secret) => secret !== undefined);
}
