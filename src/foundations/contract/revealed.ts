import type { Envelope } from "./envelope.ts";

export const MASK = "[redacted]";

function masked(value: unknown, [key, ...rest]: string[]): unknown {
  if (key === undefined) return MASK;
  if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return value;
  const copy = Array.isArray(value) ? [...value] : { ...value };
  return Object.defineProperty(copy, key, { value: masked(Reflect.get(value, key), rest), enumerable: true });
}

/** An envelope without the secrets that its tool revealed to its direct caller. No schema is needed to find them. */
export function withoutRevealed<Answer extends Envelope>(envelope: Answer): Answer {
  const paths = envelope.meta?.revealed;
  if (!Array.isArray(paths)) return envelope;
  const inData = paths.map((path) => `${path}`.split(".")).filter(([first]) => first === "data");
  return { ...envelope, data: inData.reduce<unknown>((data, steps) => masked(data, steps.slice(1)), envelope.data) };
}
