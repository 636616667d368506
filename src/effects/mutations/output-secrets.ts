// Keeping the secret fields of a command's data out of its journal, whichever step or outcome they come from.
import type { Command } from "../../authoring/declaration/model.ts";
import { MASK } from "../../foundations/contract/revealed.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import { type Place, placeOf } from "../../foundations/schema/place.ts";
import { secretsIn } from "../../foundations/schema/values.ts";
import type { JournalEntry, Ledger } from "../operations/ledger.ts";
import type { OutputSecrets } from "../operations/pages.ts";
import { type AnyReport, dataOf } from "./data.ts";
import type { AnyMutation } from "./declaration.ts";
import { leavesOf, mapLeaves } from "./leaves.ts";

/** A shorter secret is withheld only where it is a whole value, since it could be part of any text. */
const TELLING_LENGTH = 4;
/**
 * To keep a plan of more steps than this linear, `result` is given one step at a time, and only the latest secrets are
 * searched for.
 */
const FEW = 100;

export class SecretFields implements OutputSecrets {
  /** The schema marks secrets, whose values may come from the plan itself and not only from outcomes. */
  readonly mayBeInSteps: boolean;
  readonly #declaration: AnyMutation;
  readonly #place: Place;
  readonly #values = new Set<unknown>();
  readonly #latest: string[] = [];

  constructor(declaration: AnyMutation, place: Place) {
    this.#declaration = declaration;
    this.#place = place;
    this.mayBeInSteps = place.holds("x-secret");
  }

  learn(ledger: Ledger, entry: JournalEntry): void {
    if (entry[0] === "result") this.#learnFrom(entry[1]);
    if (entry[0] === "plan") this.#learnFromReport(ledger.report(() => true));
    if (entry[0] !== "step" || !entry[2].done) return;
    const done = [{ step: ledger.steps[entry[1]], outcome: entry[2].outcome }];
    const alone = { dryRun: false, facts: ledger.head.facts, steps: [done[0]?.step], done, failed: [] };
    this.#remember(this.#declaration.secretsIn?.(entry[2].outcome) ?? []);
    this.#learnFrom(entry[2].outcome);
    this.#learnFromReport(ledger.steps.length <= FEW ? ledger.report() : alone);
  }

  withhold<Value>(value: Value): Value {
    if (this.#values.size === 0) return value;
    return mapLeaves(value, (leaf) => {
      if (this.#values.has(leaf)) return MASK;
      return typeof leaf === "string" ? this.#latest.reduce((text, one) => text.replaceAll(one, MASK), leaf) : leaf;
    });
  }

  #learnFromReport(report: AnyReport): void {
    try {
      this.#learnFrom(dataOf(this.#declaration, report));
    } catch {
      // A `result` that cannot describe this part of the work is asked again at the end, where a fault is reported.
    }
  }

  #learnFrom(data: unknown): void {
    if (isObject(data)) this.#remember(secretsIn(data, this.#place));
  }

  #remember(secrets: readonly unknown[]): void {
    for (const leaf of leavesOf(secrets)) {
      if (leaf === "" || leaf === MASK || this.#values.has(leaf)) continue;
      this.#values.add(leaf);
      if (`${leaf}`.length >= TELLING_LENGTH && this.#latest.unshift(`${leaf}`) > FEW) this.#latest.pop();
    }
  }
}

/** Gives undefined for a command whose data can hold no secret. */
export function outputSecretsOf({ shape, declaration }: Command): SecretFields | undefined {
  const mutation = declaration as AnyMutation;
  const place = placeOf(shape.output);
  return place.holds("x-secret") || mutation.secretsIn ? new SecretFields(mutation, place) : undefined;
}
