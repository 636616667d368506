import type { Json } from "../../../foundations/contract/envelope.ts";
import { isMultiple } from "./decimal.ts";
import { type Formula, type Logic, type Primitive, typeOf } from "./formula.ts";
import { matches } from "./pattern.ts";

/** Undefined when it depends on an unknown keyword, or on which validator is asked. */
type Truth = boolean | undefined;

const opposite = (truth: Truth): Truth => (truth === undefined ? truth : !truth);

export function every<Part>(parts: Iterable<Part>, test: (part: Part) => Truth): Truth {
  let truth: Truth = true;
  for (const part of parts) {
    const answer = test(part);
    if (answer === false) return false;
    truth &&= answer;
  }
  return truth;
}

/** Whether a value belongs to a formula. Every value that is shown as a proof has passed through here. */
export function holds(logic: Logic, formula: Formula, value: Json): Truth {
  logic.spend(1);
  if ("on" in formula && formula.on && formula.on !== typeOf(value)) return true;
  // From here on, the value has the type that the formula is about.
  const number = value as number;
  const text = value as string;
  const list = value as Json[];
  const record = value as Record<string, Json>;
  switch (formula.kind) {
    case "and":
      return every(formula.parts, (part) => holds(logic, part, value));
    case "not":
      return opposite(holds(logic, formula.part, value));
    case "link":
      return holds(logic, formula.target, value);
    case "type":
      return formula.type === typeOf(value);
    case "among":
      return formula.values.has(value as Primitive);
    case "size":
      if (formula.on === "string") logic.spend(text.length >> 6);
      return (formula.on === "object" ? Object.keys(record) : [...list]).length >= formula.least;
    case "bound":
      return formula.upper ? number <= formula.limit : number >= formula.limit;
    case "multiple": {
      // Validators that divide in binary find that 0.3 is no multiple of 0.1.
      const exact = isMultiple(number, formula.of);
      return exact === Number.isInteger(number / formula.of) ? exact : undefined;
    }
    case "pattern":
      return matches(logic, formula.start, text);
    case "format":
      return text === formula.sample || (formula.outline.test(text) ? undefined : false);
    case "items":
      return every(list.slice(formula.from, formula.to), (item) => holds(logic, formula.value, item));
    case "count": {
      const truths = list.map((item) => holds(logic, formula.value, item));
      if (truths.filter((truth) => truth).length >= formula.least) return true;
      return truths.filter((truth) => truth !== false).length >= formula.least ? undefined : false;
    }
    case "unique":
      return new Set(list.map((item) => logic.exactly(item))).size === list.length;
    case "has":
      return Object.hasOwn(record, formula.name);
    case "property":
      return !Object.hasOwn(record, formula.name) || holds(logic, formula.value, record[formula.name] as Json);
    case "properties":
      return every(Object.entries(record), ([name, field]) => {
        const applies = holds(logic, formula.names, name);
        if (applies === false) return true;
        const fits = holds(logic, formula.value, field);
        return fits || (applies && fits);
      });
    default:
      return undefined;
  }
}
