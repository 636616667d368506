import type { Json } from "../../../foundations/contract/envelope.ts";
import type { Formula, Logic, Of } from "./formula.ts";

/** `none` is a proof that no value exists. A `value` that is not `sure` is only a guess. */
export type SearchResult = "none" | { value?: Json | undefined; sure?: boolean };

/** What the builder of one type of value is asked: claims that must be true of it, and claims that must be false. */
export interface Demand {
  readonly logic: Logic;
  affirmed<Kind extends Formula["kind"]>(kind: Kind): Of<Kind>[];
  denied<Kind extends Formula["kind"]>(kind: Kind): Of<Kind>[];
  /** Whether a value meets all of them. */
  accepts(value: Json): boolean | undefined;
  /** Looks for an item, a name or a property's value. */
  find(formula: Formula): SearchResult;
}

/** The first sure answer of several ways. Failing that, the first guess; `none` only if every way gives `none`. */
export function firstOf<Way>(ways: Iterable<Way>, attempt: (way: Way) => SearchResult): SearchResult {
  let best: SearchResult = "none";
  for (const way of ways) {
    const found = attempt(way);
    if (found === "none") continue;
    if (found.sure) return found;
    if (best === "none" || best.value === undefined) best = found;
  }
  return best;
}

/** A builder's value, with how far it can be relied on. */
export const offer = (demand: Demand, value: Json): SearchResult => ({ value, sure: demand.accepts(value) === true });

/** The best of some values, or `none` if all of them fail. */
export function bestOf(values: Iterable<Json>, accepts: (value: Json) => boolean | undefined): SearchResult {
  return firstOf(values, (value) => {
    const sure = accepts(value);
    return sure === false ? "none" : { value, sure: sure === true };
  });
}

/** The fewest and the most characters, items or properties that are allowed. */
export function sizeRange(demand: Demand): [least: number, most: number] {
  return [
    Math.max(0, ...demand.affirmed("size").map((claim) => claim.least)),
    Math.min(...demand.denied("size").map((claim) => claim.least - 1)),
  ];
}
