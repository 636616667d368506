import { isDeepStrictEqual } from "node:util";
import type { Json } from "../../../foundations/contract/envelope.ts";
import { isObject, type Subschema } from "../../../foundations/schema/keywords.ts";
import { Compiler } from "./compile.ts";
import { type Formula, Logic, OutOfSteps } from "./formula.ts";
import { Solver } from "./solver.ts";

export type Comparison =
  | { verdict: "yes" }
  /** The first schema accepts `value`, and the second rejects it. */
  | { verdict: "no"; value: Json }
  | { verdict: "unknown"; reason: string };

const STEPS = 4_000_000;

export const TOO_INTRICATE = "The schemas are too deep or too intricate to compare.";

/** A RangeError is a stack overflow, which a very deep schema causes, and so does one that only refers to itself. */
export const isOverwork = (error: unknown): boolean => error instanceof OutOfSteps || error instanceof RangeError;

const isFunction = (value: unknown): boolean => typeof value === "function";

/**
 * Each schema becomes a formula, which stands for the set of values that it accepts. The solver then looks for a value
 * that is in the first set and not in the second. If it proves that there is none, the change is safe.
 *
 * A pair is two schema documents whose parts can be compared, within one allowance of work.
 */
export class SchemaPair {
  readonly logic = new Logic();
  readonly first: Compiler;
  readonly second: Compiler;

  constructor(first: Subschema, second: Subschema) {
    this.logic.steps = STEPS;
    this.first = new Compiler(this.logic, first);
    this.second = new Compiler(this.logic, second);
  }

  /** Whether the second formula holds all that the first does. Building them counts as part of the work. */
  compare(build: () => [Formula, Formula]): Comparison {
    try {
      // Work that was cut short leaves formulas half built, so nothing may follow it.
      this.logic.spend(1);
      const [narrow, wide] = build();
      const found = narrow === wide ? "none" : new Solver(this.logic).find(this.logic.without(narrow, wide));
      if (found === "none") return { verdict: "yes" };
      if (found.sure) return { verdict: "no", value: found.value as Json };
      return { verdict: "unknown", reason: "It depends on a keyword, format or pattern that cannot be compared." };
    } catch (error) {
      if (!isOverwork(error)) throw error;
      this.logic.steps = -1;
      return { verdict: "unknown", reason: TOO_INTRICATE };
    }
  }
}

/** Does `b` accept every value that `a` accepts? Both are JSON Schemas, of draft 07 or 2020-12. */
export function isSubschema(a: object | boolean, b: object | boolean): Comparison {
  for (const schema of [a, b]) {
    // A validation library's own schema would read as a JSON Schema full of unknown keywords.
    if (typeof schema !== "boolean" && (!isObject(schema) || [schema.parse, schema["~run"]].some(isFunction))) {
      throw new TypeError("isSubschema takes two JSON Schemas, each an object or a boolean.");
    }
  }
  const pair = new SchemaPair(a as Subschema, b as Subschema);
  return pair.compare(() => {
    if (isDeepStrictEqual(a, b)) return [pair.logic.anything, pair.logic.anything];
    return [pair.first.compile(a as Subschema), pair.second.compile(b as Subschema)];
  });
}
