import type { Formula } from "./formula.ts";
import { advance, compilePattern } from "./pattern.ts";
import { bestOf, type Demand, offer, type SearchResult, sizeRange } from "./search.ts";

const LONGEST_EXAMPLE = 2 ** 21;

export function findString(demand: Demand): SearchResult {
  const [least, most] = sizeRange(demand);
  if (least > most) return "none";
  if (least > LONGEST_EXAMPLE) return {};
  const samples = demand.affirmed("format").map((claim) => claim.sample);
  const plain = ["a", "b", "c", "!", " "].map((character) => character.repeat(Math.max(least, 1)));
  const tried = bestOf([...samples, ...plain, ""], demand.accepts);
  if (tried !== "none" && tried.sure) return tried;
  const explored = explore(demand, least, most);
  return tried === "none" || (explored !== "none" && explored.sure) ? explored : tried;
}

/** Walks the automaton of all the patterns together, shortest strings first. */
function explore(demand: Demand, least: number, most: number): SearchResult {
  const { logic } = demand;
  const spell = (text: string): string => [...text].map((one) => `\\u{${one.codePointAt(0)?.toString(16)}}`).join("");
  const excluded = demand
    .denied("among")
    .flatMap((claim) => [...claim.values].filter((value) => typeof value === "string"));
  const words = compilePattern(logic, excluded.length > 0 ? `^(?:${excluded.map(spell).join("|")})$` : "^[]");
  const wanted = demand.affirmed("pattern");
  const refused = demand.denied("pattern");
  if (words.kind === "pattern") refused.push(words);
  const patterns = [...wanted, ...refused];
  const alphabet = alphabetOf(patterns.flatMap((claim) => claim.edges ?? []));
  const start = logic.and([...wanted.map((claim) => claim.start), ...refused.map((claim) => logic.not(claim.start))]);

  const moves = new Map<Formula, Map<Formula, string>>();
  const movesFrom = (state: Formula, atBeginning: boolean): Map<Formula, string> => {
    // Reversed, so that the most readable character that leads to a state is the one that stays.
    const found =
      moves.get(state) ??
      new Map(alphabet.toReversed().map((next) => [advance(logic, state, next, atBeginning), next]));
    if (!atBeginning) moves.set(state, found);
    found.delete(logic.nothing);
    return found;
  };
  const seen = new Set<Formula>();
  let layer = new Map([[start, ""]]);
  for (let length = 0; length <= most && layer.size > 0; length++) {
    const following = new Map<Formula, string>();
    for (const [state, text] of layer) {
      logic.spend(1);
      if (length >= least) {
        if (seen.has(state)) continue;
        if (length > 0) seen.add(state);
        if (advance(logic, state, undefined, length === 0) === logic.anything) return offer(demand, text);
      }
      for (const [next, character] of movesFrom(state, length === 0)) {
        if (!following.has(next)) following.set(next, text + character);
      }
    }
    layer = following;
  }
  return patterns.every((claim) => claim.edges) ? "none" : {};
}

/** One character for each run that the patterns treat alike: letters and digits, then the printable, then the rest. */
function alphabetOf(edges: number[]): string[] {
  const isScalar = (code: number): boolean => code < 0xd800 || (code > 0xdfff && code <= 0x10ffff);
  const characters = [...new Set(edges)].filter(isScalar).map((code) => String.fromCodePoint(code));
  const rank = (character: string): number => [/[a-z]/, /\w/, /[!-~]/, /./s].findIndex((kind) => kind.test(character));
  return characters.sort().sort((a, b) => rank(a) - rank(b));
}
