// Marks in a value: the parts of it that its schema marks.
import { isObject } from "./keywords.ts";
import type { Place, Step } from "./place.ts";

/** Gives the replacement for a marked part, or undefined to leave the part out. */
type Replace = (part: unknown, path: readonly Step[]) => unknown;

/** A value with each outermost part that has `mark` replaced. Whatever holds no such part is not copied. */
export function mapMarked(value: unknown, place: Place, mark: string, replace: Replace): unknown {
  const answers = new Map<Place, "has" | "holds" | "none">();

  function visit(part: unknown, at: Place, path: Step[]): unknown {
    const answer = answers.get(at) ?? (at.has(mark) ? "has" : at.holds(mark) ? "holds" : "none");
    answers.set(at, answer);
    if (answer === "none" || part === undefined) return part;
    if (answer === "has") return replace(part, path);
    const member = (inner: unknown, step: Step): unknown => visit(inner, at.at(step), [...path, step]);
    if (Array.isArray(part)) return part.map(member).filter((item) => item !== undefined);
    if (!isObject(part)) return part;
    const fields = Object.entries(part).map(([key, field]) => [key, member(field, key)]);
    return Object.fromEntries(fields.filter(([, field]) => field !== undefined));
  }

  return visit(value, place, []);
}

/** The secret parts of a value. Of `{ host, password }`, that is the password alone. */
export function secretsIn(value: unknown, place: Place): unknown[] {
  const secrets: unknown[] = [];
  mapMarked(value, place, "x-secret", (part) => secrets.push(part));
  return secrets;
}

/** A value with its secret parts left out, or with `mask` in their place. */
export const withoutSecrets = (value: unknown, place: Place, mask?: string): unknown =>
  mapMarked(value, place, "x-secret", () => mask);
