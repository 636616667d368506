import { LIMITS } from "../contract/limits.ts";
import { type Step, ValueError } from "./errors.ts";

// A walk over a value reports a refusal by returning a negative position, which costs the usual case nothing.
// The reason waits here, and gathers its path as the walk unwinds.

const TOO_DEEP = `is nested more than ${LIMITS.outputDepth} levels deep`;

let problem = "";
let stepsFromInside: Step[] = [];

export function refuse(reason: string): number {
  problem = reason;
  stepsFromInside = [];
  return -1;
}

export function refuseType(expected: string, value: unknown): number {
  return refuse(value === undefined ? "is missing" : `must be ${expected}, not ${kindOf(value)}`);
}

export const refuseDepth = (): number => refuse(TOO_DEEP);

export function refuseNumber(value: number): number {
  return refuse(
    Number.isFinite(value)
      ? "is an integer beyond 2^53, which JSON cannot carry exactly; use a string"
      : "is NaN or infinite, which JSON cannot carry",
  );
}

/** Passes a refusal outwards through one key or index. */
export function under(step: Step, refusal: number): number {
  stepsFromInside.push(step);
  return refusal;
}

/** The error for the refusal that a walk over `root` has just returned. */
export function refusalError(root: unknown): ValueError {
  const steps = stepsFromInside.toReversed();
  return problem === TOO_DEEP ? nestingError(steps, root) : new ValueError(steps, problem);
}

/** The error for a path that is too long, which it usually is because it goes round a cycle. */
export function nestingError(steps: readonly Step[], root: unknown): ValueError {
  const ancestors = new Set<unknown>();
  let value = root;
  for (const [index, step] of steps.entries()) {
    ancestors.add(value);
    value = (value as Record<Step, unknown> | undefined)?.[step];
    if (ancestors.has(value)) return new ValueError(steps.slice(0, index + 1), "is a cycle, which JSON cannot carry");
  }
  return new ValueError(steps, TOO_DEEP);
}

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

function kindOf(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "an array";
  if (typeof value !== "object") return `a ${typeof value}`;
  if (isRecord(value)) return "an object";
  return tagOf(value) === "Object" ? "an object with toJSON" : `an instance of ${tagOf(value)}`;
}

/** Whether an object's own keys are all there is to it, which is not so for a Map, a Date or a decimal type. */
export function isRecord(value: object): boolean {
  return tagOf(value) === "Object" && typeof (value as { toJSON?: unknown }).toJSON !== "function";
}

/** Whether declared fields may be read from an object. Instances of the author's classes pass. */
export function hasFields(value: object): boolean {
  return !(Array.isArray(value) || value instanceof Map || value instanceof Set || value instanceof Date);
}
