import type { Json } from "../../../foundations/contract/envelope.ts";
import type { Formula } from "./formula.ts";
import { holds } from "./holds.ts";
import { type Demand, firstOf, offer, type SearchResult, sizeRange } from "./search.ts";

/** A property whose name no claim spells out: what its name and its value must be. */
interface Unnamed {
  name: Formula;
  value: Formula;
}
type Named = ReadonlyMap<string, Formula>;

export function findObject(demand: Demand): SearchResult {
  const { logic } = demand;
  const [least, most] = sizeRange(demand);
  if (least > most) return "none";
  const rules = demand.affirmed("properties");
  const exceptions = demand.denied("properties");
  const mentions = [
    demand.denied("property"),
    demand.affirmed("has"),
    demand.denied("has"),
    demand.affirmed("property"),
  ];
  const spelled = [...new Set(mentions.flat().map((claim) => claim.name))];
  const own = new Map<string, Formula[]>(spelled.map((name) => [name, []]));
  for (const { name, value } of demand.affirmed("property")) own.get(name)?.push(value);
  for (const { name, value } of demand.denied("property")) own.get(name)?.push(logic.not(value));
  for (const { name } of demand.denied("has")) own.get(name)?.push(logic.nothing);
  // A rule that only may apply is left out: that can give a wrong guess, but no wrong proof.
  const ruleFor = (name: string): Formula =>
    logic.and([
      ...(own.get(name) ?? []),
      ...rules.filter((rule) => holds(logic, rule.names, name)).map((rule) => rule.value),
    ]);
  const isPossible = (formula: Formula): boolean => demand.find(formula) !== "none";

  /** The kinds of unnamed property within `slot`: one for each set of rules that can apply to a name. */
  function* kindsOf(slot: Unnamed, decided = 0): Generator<Unnamed> {
    if (!isPossible(slot.value) || !isPossible(slot.name)) return;
    const rule = rules[decided];
    if (!rule) return yield slot;
    yield* kindsOf({ name: logic.without(slot.name, rule.names), value: slot.value }, decided + 1);
    yield* kindsOf(
      { name: logic.and([slot.name, rule.names]), value: logic.and([slot.value, rule.value]) },
      decided + 1,
    );
  }
  const unspelled = (): Formula => logic.without(logic.type("string"), logic.among(spelled));

  /** Gives each denied claim, in turn, a property that breaks it. */
  function place(placed: number, named: Named, unnamed: readonly Unnamed[]): SearchResult {
    if (named.size + unnamed.length > most) return "none";
    const exception = exceptions[placed];
    if (!exception) return fill(named, unnamed);
    const breaking = ({ name, value }: Unnamed): Unnamed => ({
      name: logic.and([name, exception.names]),
      value: logic.without(value, exception.value),
    });
    const byName = (): SearchResult =>
      firstOf(spelled, (name) => {
        if (holds(logic, exception.names, name) === false) return "none";
        const value = logic.without(named.get(name) ?? ruleFor(name), exception.value);
        return isPossible(value) ? place(placed + 1, new Map(named).set(name, value), unnamed) : "none";
      });
    const byKind = (): SearchResult =>
      firstOf([...unnamed, { name: unspelled(), value: logic.anything }].entries(), ([index, slot]) =>
        firstOf(kindsOf(breaking(slot)), (kind) => place(placed + 1, named, unnamed.toSpliced(index, 1, kind))),
      );
    return firstOf([byName, byKind], (way) => way());
  }

  function fill(named: Named, unnamed: readonly Unnamed[]): SearchResult {
    const fields = new Map<string, Json | undefined>();
    const add = (name: string, formula: Formula): void => {
      const found = demand.find(formula);
      if (found !== "none") fields.set(name, found.value);
    };
    const addUnnamed = (slot: Unnamed): boolean => {
      const name = demand.find(logic.without(slot.name, logic.among([...fields.keys()])));
      if (name === "none" || typeof name.value !== "string" || fields.has(name.value)) return false;
      add(name.value, slot.value);
      return true;
    };
    for (const [name, formula] of named) add(name, formula);
    if (!unnamed.every(addUnnamed)) return {};
    for (const name of spelled) if (fields.size < least && !fields.has(name)) add(name, ruleFor(name));
    if (fields.size < least) {
      const kinds = [...kindsOf({ name: unspelled(), value: logic.anything })];
      if (kinds.length === 0 && unnamed.length === 0) return "none";
      while (fields.size < least) if (!kinds.some(addUnnamed)) return {};
    }
    return [...fields.values()].includes(undefined) ? {} : offer(demand, Object.fromEntries(fields) as Json);
  }

  const present = new Map<string, Formula>();
  for (const { name } of [...demand.denied("property"), ...demand.affirmed("has")]) {
    const value = ruleFor(name);
    if (!isPossible(value)) return "none";
    present.set(name, value);
  }
  return place(0, present, []);
}
