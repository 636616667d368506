import type { Json } from "../../../foundations/contract/envelope.ts";
import { findArray } from "./find-array.ts";
import { findNumber } from "./find-number.ts";
import { findObject } from "./find-object.ts";
import { findString } from "./find-string.ts";
import { conjuncts, type Formula, JSON_TYPES, type JsonType, type Logic, type Of, typeOf } from "./formula.ts";
import { every, holds } from "./holds.ts";
import { bestOf, type Demand, firstOf, type SearchResult } from "./search.ts";

const BUILDERS: Record<JsonType, (demand: Demand) => SearchResult> = {
  null: (demand) => bestOf([null], demand.accepts),
  boolean: (demand) => bestOf([false, true], demand.accepts),
  number: findNumber,
  string: findString,
  array: findArray,
  object: findObject,
};

/** The ways to meet a formula of the form "not all of these". */
const choicesOf = (formula: Formula): Formula[] | undefined =>
  formula.kind === "not" && formula.part.kind === "and" ? formula.part.parts : undefined;

/** Finds a value that belongs to a formula, or proves that none does. */
export class Solver {
  readonly #logic: Logic;
  readonly #answers = new Map<Formula, SearchResult>();
  /** The keys of `#answers`, oldest first. */
  readonly #order: Formula[] = [];
  /** The searches under way, and for each whether an inner search has assumed that it finds nothing. */
  readonly #underway = new Map<Formula, boolean>();
  readonly #narrowed = new Map<string, Formula>();

  constructor(logic: Logic) {
    this.#logic = logic;
  }

  readonly find = (formula: Formula): SearchResult => {
    this.#logic.spend(1);
    const known = this.#answers.get(formula);
    if (known) return known;
    // JSON is finite, so the smallest value of a formula holds no other value of that formula.
    if (this.#underway.has(formula)) {
      this.#underway.set(formula, true);
      return "none";
    }
    const before = this.#order.length;
    this.#underway.set(formula, false);
    const found = firstOf(JSON_TYPES, (type) => this.#search(type, new Set(conjuncts(this.#narrow(formula, type)))));
    // Inner searches assumed that this one finds nothing. It did find something, so their answers are forgotten.
    if (found !== "none" && this.#underway.get(formula)) {
      for (const inner of this.#order.splice(before)) this.#answers.delete(inner);
    }
    this.#underway.delete(formula);
    this.#answers.set(formula, found);
    this.#order.push(formula);
    return found;
  };

  /** What a formula says about values of one type. */
  #narrow(formula: Formula, type: JsonType): Formula {
    const logic = this.#logic;
    if (formula.kind === "not") return logic.not(this.#narrow(formula.part, type));
    if (formula.kind === "link") {
      logic.spend(1);
      return this.#narrow(formula.target, type);
    }
    if (formula.kind === "type") return formula.type === type ? logic.anything : logic.nothing;
    if (formula.kind !== "and") return "on" in formula && formula.on && formula.on !== type ? logic.anything : formula;
    const key = `${type}${formula.id}`;
    const narrowed = this.#narrowed.get(key) ?? logic.and(formula.parts.map((part) => this.#narrow(part, type)));
    this.#narrowed.set(key, narrowed);
    return narrowed;
  }

  /** Builds a value for the plain claims among `goals`, then branches only on a choice which that value fails. */
  #search(type: JsonType, goals: ReadonlySet<Formula>): SearchResult {
    const logic = this.#logic;
    logic.spend(goals.size);
    const claims: Formula[] = [];
    const open: { goal: Formula; ways: Formula[] }[] = [];
    for (const goal of goals) {
      const choices = choicesOf(goal);
      if (!choices) {
        if (goals.has(logic.not(goal))) return "none";
        claims.push(goal);
        continue;
      }
      logic.spend(choices.length >> 2);
      const ways = choices.filter((choice) => !goals.has(choice)).map((choice) => logic.not(choice));
      if (ways.length === 0) return "none";
      if (!ways.some((way) => goals.has(way))) open.push({ goal, ways });
    }
    open.sort((a, b) => a.ways.length - b.ways.length);
    const meets = (formulas: Iterable<Formula>) => (value: Json) => every(formulas, (one) => holds(logic, one, value));

    let next = open[0];
    if (next?.ways.length !== 1) {
      const listed = claims.find((claim) => claim.kind === "among");
      const values = listed && [...listed.values].filter((value) => typeOf(value) === type);
      const found = values ? bestOf(values, meets(goals)) : BUILDERS[type](this.#demand(claims, meets(claims)));
      if (found === "none" || !next || (values && found.sure)) return found;
      const { value, sure } = found;
      if (value !== undefined) {
        const truths = open.map(({ goal }) => holds(logic, goal, value));
        if (sure && truths.every(Boolean)) return found;
        next = open[truths.indexOf(false)] ?? open[truths.indexOf(undefined)] ?? next;
      }
    }
    const rest = [...claims, ...open.filter((choice) => choice !== next).map((choice) => choice.goal)];
    return firstOf(next.ways, (way) => this.#search(type, new Set([...rest, ...conjuncts(way)])));
  }

  #demand(claims: Formula[], accepts: Demand["accepts"]): Demand {
    const denials = claims.filter((claim) => claim.kind === "not").map((claim) => claim.part);
    const select =
      (formulas: Formula[]) =>
      <Kind>(kind: Kind): Of<Kind>[] =>
        formulas.filter((formula): formula is Of<Kind> => formula.kind === kind);
    return { logic: this.#logic, affirmed: select(claims), denied: select(denials), accepts, find: this.find };
  }
}
