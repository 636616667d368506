// The journalled values that a step can read. The journal omits secrets, so a step that needs one must fail.

import type { Failure } from "../../foundations/contract/failure.ts";
import { MASK } from "../../foundations/contract/revealed.ts";
import { stepFailure } from "../operations/failures.ts";
import type { Ledger } from "../operations/ledger.ts";
import { leavesOf } from "./leaves.ts";

export const lostSecret = (value: unknown): boolean => leavesOf(value).some((leaf) => `${leaf}`.includes(MASK));

export const secretGone = (): Failure =>
  stepFailure("STEP_CONFLICT", "This step needs a secret from an earlier run, and secrets are not kept.", {
    hint: "Nothing can give the secret back, so make this change by other means.",
    details: { lostSecret: true },
  });

/** Reading a text that lost a secret throws. The rest of the outcome can be used. */
function show(holder: object, key: string | number, value: unknown): void {
  if (typeof value === "string" && lostSecret(value)) {
    const get = (): never => {
      throw secretGone();
    };
    Object.defineProperty(holder, key, { get, enumerable: true });
  } else if (lostSecret(value)) {
    const copy = Array.isArray(value) ? [] : {};
    for (const [name, part] of Object.entries(value as object)) show(copy, name, part);
    Reflect.set(holder, key, copy);
  } else Reflect.set(holder, key, value);
}

const shown = new WeakMap<Ledger, unknown[]>();

/** The outcomes of the steps before one, by index. While every step succeeds, one growing array serves them all. */
export function outcomesBefore(ledger: Ledger, index: number): readonly unknown[] {
  const outcomes = shown.get(ledger) ?? [];
  shown.set(ledger, outcomes);
  while (outcomes.length < index && ledger.records[outcomes.length]?.done) {
    show(outcomes, outcomes.length, ledger.records[outcomes.length]?.outcome);
  }
  if (outcomes.length === index) return outcomes;
  const uneven: unknown[] = [];
  for (let at = 0; at < index; at++) show(uneven, at, ledger.records[at]?.outcome);
  return uneven;
}
