import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";
import type { Formula, Logic } from "./formula.ts";

// A pattern becomes an automaton instead of a RegExp: patterns can then be compared, and none can backtrack for ever.

class Unsupported extends Error {}

/** The code points at which `\d`, `\w`, `\s` or `.` can change its answer. */
const BUILT_IN_EDGES = [
  ...[0, 0x09, 0x0a, 0x0b, 0x0d, 0x0e, 0x20, 0x21, 0x30, 0x3a, 0x41, 0x5b, 0x5f, 0x60, 0x61, 0x7b, 0xa0, 0xa1],
  ...[0x1680, 0x1681, 0x2000, 0x200b, 0x2028, 0x202a, 0x202f, 0x2030, 0x205f, 0x2060, 0x3000, 0x3001, 0xe000],
  ...[0xfeff, 0xff00],
];

function character(logic: Logic, source: string, rest: Formula): Formula {
  let test: RegExp | undefined;
  const accepts = (one: string): boolean => {
    test ??= new RegExp(source, "u");
    return test.test(one);
  };
  return logic.named(`character ${rest.id} ${source}`, { kind: "character", accepts, rest });
}

function repeat(logic: Logic, each: (rest: Formula) => Formula, rest: Formula): Formula {
  const loop = logic.link();
  loop.target = logic.or([rest, each(loop)]);
  return loop;
}

/** The strings that begin with a match of `node` and go on with `rest`. */
function followedBy(logic: Logic, node: AST.Node, rest: Formula): Formula {
  logic.spend(1);
  const either = (alternatives: AST.Alternative[], after: Formula): Formula =>
    logic.or(
      alternatives.map(({ elements }) => elements.reduceRight((tail, one) => followedBy(logic, one, tail), after)),
    );
  switch (node.type) {
    case "Pattern":
    case "CapturingGroup":
    case "Group":
      if (node.type === "Group" && node.modifiers) break;
      return either(node.alternatives, rest);
    case "Character":
      return character(logic, `\\u{${node.value.toString(16)}}`, rest);
    case "CharacterClass":
    case "CharacterSet":
      return character(logic, node.raw, rest);
    case "Quantifier": {
      const once = (tail: Formula): Formula => followedBy(logic, node.element, tail);
      let tail = node.max === Infinity ? repeat(logic, once, rest) : rest;
      for (let count = node.max; count < Infinity && count > node.min; count--) tail = logic.or([rest, once(tail)]);
      for (let count = 0; count < node.min; count++) tail = once(tail);
      return tail;
    }
    case "Assertion": {
      if (node.kind === "start") return logic.and([logic.named("beginning", { kind: "beginning" }), rest]);
      if (node.kind === "end") return logic.without(rest, character(logic, "[^]", logic.anything));
      if (node.kind !== "lookahead") break;
      const ahead = either(node.alternatives, logic.anything);
      return logic.and([node.negate ? logic.not(ahead) : ahead, rest]);
    }
  }
  throw new Unsupported();
}

/** Between one of these code points and the next, the pattern treats all alike. Undefined with a Unicode property. */
function edgesOf(pattern: AST.Pattern): number[] | undefined {
  const edges = [...BUILT_IN_EDGES];
  let complete = true;
  visitRegExpAST(pattern, {
    onCharacterEnter: ({ value }) => edges.push(value, value + 1),
    onCharacterSetEnter: ({ kind }) => {
      complete &&= kind !== "property";
    },
  });
  return complete ? edges : undefined;
}

export function compilePattern(logic: Logic, source: string): Formula {
  const key = `pattern ${source}`;
  const known = logic.find(key);
  if (known) return known;
  try {
    const pattern = new RegExpParser().parsePattern(source, 0, source.length, { unicode: true });
    const match = followedBy(logic, pattern, logic.anything);
    const start = repeat(logic, (rest) => character(logic, "[^]", rest), match);
    return logic.named(key, { kind: "pattern", on: "string", start, edges: edgesOf(pattern) });
  } catch (error) {
    if (!(error instanceof Unsupported || error instanceof SyntaxError)) throw error;
    return logic.named(key, { kind: "opaque", on: "string" });
  }
}

/** The state after one more character. With none, the string ends there and the state is `anything` or `nothing`. */
export function advance(logic: Logic, state: Formula, next: string | undefined, atBeginning: boolean): Formula {
  const entered = new Set<Formula>();
  const step = (formula: Formula): Formula => {
    logic.spend(1);
    if (formula.kind === "and") return logic.and(formula.parts.map(step));
    if (formula.kind === "not") return logic.not(step(formula.part));
    if (formula.kind === "beginning") return atBeginning ? logic.anything : logic.nothing;
    if (formula.kind === "character") return next !== undefined && formula.accepts(next) ? formula.rest : logic.nothing;
    // A loop that comes round without reading anything adds no match.
    if (formula.kind !== "link" || entered.has(formula)) return logic.nothing;
    entered.add(formula);
    const after = step(formula.target);
    entered.delete(formula);
    return after;
  };
  return step(state);
}

export function matches(logic: Logic, start: Formula, text: string): boolean {
  const moves = new Map<string, Formula>();
  let state = start;
  let atBeginning = true;
  for (const next of text) {
    const move = `${state.id} ${atBeginning} ${next}`;
    state = moves.get(move) ?? advance(logic, state, next, atBeginning);
    moves.set(move, state);
    atBeginning = false;
  }
  logic.spend(text.length >> 4);
  return advance(logic, state, undefined, atBeginning) === logic.anything;
}
