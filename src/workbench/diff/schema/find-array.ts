import type { Json } from "../../../foundations/contract/envelope.ts";
import type { Formula } from "./formula.ts";
import { type Demand, firstOf, offer, type SearchResult, sizeRange } from "./search.ts";

const LONGEST_EXAMPLE = 2 ** 16;

export function findArray(demand: Demand): SearchResult {
  const { logic } = demand;
  const rules = demand.affirmed("items");
  const exceptions = demand.denied("items");
  const needsTwins = demand.denied("unique").length > 0;
  const [fewest, most] = sizeRange(demand);
  const least = Math.max(fewest, needsTwins ? 2 : 0);
  if (least > most) return "none";
  // From this index on, every position is like every other.
  const tail = Math.max(0, ...[...rules, ...exceptions].map(({ from, to }) => (to < Infinity ? to : from)));
  const ruleAt = (index: number): Formula => {
    logic.spend(rules.length);
    return logic.and(rules.filter(({ from, to }) => from <= index && index < to).map((claim) => claim.value));
  };

  /** Gives each denied claim, in turn, an item that breaks it. */
  function place(placed: number, special: ReadonlyMap<number, Formula>): SearchResult {
    const exception = exceptions[placed];
    if (!exception) return needsTwins ? twin(special) : fill(special);
    const end = Math.min(exception.to, most, tail + placed + 1);
    return firstOf(range(exception.from, end), (index) => {
      const item = logic.without(special.get(index) ?? ruleAt(index), exception.value);
      return demand.find(item) === "none" ? "none" : place(placed + 1, new Map(special).set(index, item));
    });
  }

  function twin(special: ReadonlyMap<number, Formula>): SearchResult {
    const indexes = range(0, Math.min(most, tail + exceptions.length + 2));
    return firstOf(indexes, (second) =>
      firstOf(range(0, second), (first) => {
        const both = demand.find(logic.and([first, second].map((index) => special.get(index) ?? ruleAt(index))));
        if (both === "none") return both;
        if (both.value === undefined) return {};
        const same = logic.exactly(both.value);
        return fill(new Map(special).set(first, same).set(second, same));
      }),
    );
  }

  function fill(special: ReadonlyMap<number, Formula>): SearchResult {
    const length = Math.max(least, ...[...special.keys()].map((index) => index + 1));
    const isUnique = demand.affirmed("unique").length > 0;
    const items: Json[] = [];
    for (let index = 0; index < length; index++) {
      const wanted = special.get(index) ?? ruleAt(index);
      let item = demand.find(wanted);
      if (item === "none") return item;
      if (isUnique) item = demand.find(logic.without(wanted, logic.or(items.map((one) => logic.exactly(one)))));
      // Other choices for the earlier items might have left a value for this one, so this proves nothing.
      if (item === "none" || item.value === undefined || length > LONGEST_EXAMPLE) return {};
      items.push(item.value);
    }
    return offer(demand, items);
  }

  return place(0, new Map());
}

const range = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, index) => from + index);
