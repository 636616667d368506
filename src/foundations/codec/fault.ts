import { LIMITS } from "../contract/limits.ts";
import { type Step, ValueError } from "./errors.ts";

// A walk over a value reports a refusal by returning a negative number, because a union may try many alternatives and
// a throw costs far more than a return. The reason waits here, and gathers its path as the walk unwinds.

/** Another alternative may still fit. */
export const MISMATCH = -1;
/** No alternative can fit, so none is tried. */
const TOO_DEEP = -2;

let problem = "";
let stepsFromInside: Step[] = [];

export function refuse(reason: string): number {
  problem = reason;
  stepsFromInside = [];
  return MISMATCH;
}

export function refuseType(expected: string, value: unknown): number {
  return refuse(value === undefined ? "is missing" : `must be ${expected}, not ${kindOf(value)}`);
}

export function refuseDepth(): number {
  refuse(`is nested more than ${LIMITS.outputDepth} levels deep`);
  return TOO_DEEP;
}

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
export function refusalError(refusal: number, root: unknown): ValueError {
  const steps = stepsFromInside.toReversed();
  if (refusal === TOO_DEEP) {
    const ancestors = new Set<unknown>();
    let value = root;
    for (const [index, step] of steps.entries()) {
      ancestors.add(value);
      value = (value as Record<Step, unknown> | undefined)?.[step];
      if (ancestors.has(value)) return new ValueError(steps.slice(0, index + 1), "is a cycle, which JSON cannot carry");
    }
  }
  return new ValueError(steps, problem);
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
