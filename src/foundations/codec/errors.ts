import type { Step } from "../schema/place.ts";

export type { Step };

const PLAIN_KEY = /^[A-Za-z_$][\w$-]*$/;
const MAX_STEPS = 24;
const MAX_KEY_LENGTH = 60;

/** Spells steps as `moves[3].to`. Keys may come from data, so odd ones are quoted and long ones are cut. */
export function formatPath(steps: readonly Step[]): string {
  const spelled = steps.slice(0, MAX_STEPS).map((step, index) => {
    if (typeof step === "number") return `[${step}]`;
    if (step.length > MAX_KEY_LENGTH) return "[…]";
    return PLAIN_KEY.test(step) ? `${index > 0 ? "." : ""}${step}` : `[${JSON.stringify(step)}]`;
  });
  return spelled.join("") + (steps.length > MAX_STEPS ? "…" : "");
}

/** The schema itself cannot be used: a mistake in the calling code. */
export class SchemaError extends TypeError {
  override name = "SchemaError";
}

/** Runs something that can only fail on a malformed schema. */
export function blameSchema<T>(action: () => T): T {
  try {
    return action();
  } catch (cause) {
    if (cause instanceof SchemaError) throw cause;
    throw new SchemaError(`The schema cannot be used: ${(cause as Error).message.split("\n")[0]}`, { cause });
  }
}

/** A value does not fit its schema, or JSON cannot carry it. The value may be secret, so it is never quoted. */
export class ValueError extends Error {
  override name = "ValueError";
  /** Empty for the value as a whole. */
  readonly path: string;
  readonly steps: readonly Step[];
  /** The message without its subject, such as "must be a string". */
  readonly problem: string;

  constructor(steps: readonly Step[], problem: string) {
    const path = formatPath(steps);
    super(`${path || "the value"} ${problem}`);
    this.path = path;
    this.steps = steps;
    this.problem = problem;
  }
}

export class TooLargeError extends RangeError {
  override name = "TooLargeError";
  override message = "the value is too large to write";
}

export class JsonError extends Error {
  override name = "JsonError";
  readonly kind: "syntax" | "depth" | "number" | "encoding";

  constructor(kind: JsonError["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

export class UnknownFieldError extends Error {
  override name = "UnknownFieldError";
  readonly field: string;
  readonly valid: string[];

  constructor(field: string, valid: string[]) {
    super(`there is no field ${field}`);
    this.field = field;
    this.valid = valid;
  }
}
