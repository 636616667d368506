import type { Flag } from "../../foundations/contract/flags.ts";
import { entryOf, type Grammar, membersOf, type Spelling } from "../../foundations/flags/spellings.ts";
import { type FlagUse, takenAfter, type Words } from "../../foundations/flags/words.ts";
import { Given, SecretFile } from "./given.ts";
import { unknownName, usageError } from "./usage.ts";
import { booleanIn } from "./values.ts";

export interface Arguments {
  /** The command's input, by property. */
  given: Record<string, unknown>;
  /** The standard flags, by name. */
  standard: ReadonlyMap<string, unknown>;
}

function knownFlags({ own, standard }: Grammar): string[] {
  const inputs = own.flatMap((flag) => {
    const { name, schema } = flag;
    if (schema["x-hidden"]) return [];
    if (schema["x-secret"]) return `${name}-file`;
    return [name, ...(schema["x-aliases"] ?? []), ...membersOf(flag).map((member) => `${name}.${member.name}`)];
  });
  return [...inputs, ...standard.map(({ name }) => name)].map((name) => `--${name}`);
}

/**
 * Read as a flag and an argument, `--yes no` would mean the opposite of what it says. `isNeeded` tells that the command
 * would lack an argument without this word, so that `show --web 1` has only one reading.
 */
function checkNextWord({ label, before }: FlagUse, { flag, role }: Spelling, isNeeded: boolean): void {
  if (!before) return;
  const { text } = before;
  const isNumber = /^\d+$/.test(text);
  if (role === "standard" && flag.name === "json" && (isNumber || isNeeded)) return;
  if (isNeeded && isNumber && text !== "0") return;
  const isChoice = flag.literals.some((literal) => String(literal) === text);
  if (booleanIn(text) === undefined && !isChoice && !(flag.schema["x-count"] && isNumber)) return;
  throw usageError(
    '{flag} takes no separate value, so "{value}" is unclear.',
    { flag: label, value: text },
    role === "negation" ? "Put the argument after --." : "Write {flag}={value}, or put the argument after --.",
  );
}

async function readFlag({ label, values }: FlagUse, spelling: Spelling, given: Given): Promise<void> {
  const { flag, role } = spelling;
  const { schema } = flag;
  if (role === "input" && schema["x-secret"]) {
    throw usageError(
      "{flag} is a secret, and other users can read a command line.",
      { flag: label, variable: schema["x-env"] ?? "" },
      "Set {variable}, or use {flag}-file.",
    );
  }
  if (role === "negation") {
    if (values.length > 0) throw usageError("{flag} takes no value.", { flag: label });
    return given.negate(spelling, label);
  }
  for (const { text } of values) {
    if (role === "secret file") given.set(spelling, new SecretFile(text), label);
    else await given.read(spelling, text, label);
  }
  if (values.length > 0) return;
  if (["value", "values"].includes(takenAfter(spelling)))
    throw usageError("{flag} needs a value.", { flag: label }, "If the value starts with a dash, write {flag}=VALUE.");
  const implied = schema["x-implied"] === undefined ? true : schema["x-implied"];
  if (Array.isArray(implied)) given.set(spelling, implied, label);
  else given.add(spelling, schema["x-count"] ? 1 : implied, label);
}

async function readPositionals({ positionals, terminatorAt }: Words, slots: Flag[], given: Given): Promise<void> {
  const last = slots.at(-1);
  const rest = last && (last.repeatable || entryOf(last)) ? last : undefined;
  for (const [index, { text }] of positionals.entries()) {
    const isLiteral = index >= terminatorAt;
    const flag = isLiteral && last?.schema["x-command"] ? last : (slots[index] ?? rest);
    if (!flag) throw usageError('Unexpected argument "{value}".', { value: text }, "See --help.");
    await given.read({ owner: flag, flag, keys: [] }, text, `<${flag.name}>`, isLiteral || flag.schema["x-command"]);
  }
}

/** Reads a command line, without the command's own words. `positional` names the inputs that are given by position. */
export async function parseArguments(words: Words, grammar: Grammar, positional: string[]): Promise<Arguments> {
  const slots = positional.map((name) => grammar.own.find((flag) => flag.property === name) as Flag);
  const needed = slots.filter((flag) => flag.required && !flag.repeated).length;
  const [own, common] = [new Given(), new Given()];
  for (const use of words.flags) {
    const { spelling } = use;
    if (!spelling) throw await unknownName("Unknown flag {name}.", use.label, knownFlags(grammar));
    await readFlag(use, spelling, spelling.role === "standard" ? common : own);
    checkNextWord(use, spelling, words.positionals.length <= needed);
  }
  await readPositionals(words, slots, own);

  const standard = common.values();
  // The standard flag has the spelling that turns off an input called `color`.
  const color = grammar.own.find(({ name, types }) => name === "color" && types.includes("boolean"));
  if (color && standard.get("no-color")) own.negate({ owner: color, flag: color, keys: [] }, "--color");
  if (standard.get("json") && (standard.get("format") ?? "json") !== "json") {
    throw usageError("{first} and {second} cannot be used together.", {
      first: "--json",
      second: `--format ${standard.get("format")}`,
    });
  }
  return { given: Object.fromEntries(own.values()), standard };
}
