// Reads and rewrites an example's arguments.
import { type Flag, STANDARD_FLAGS } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { grammarOf, negationOf, type Spelling } from "../../foundations/flags/spellings.ts";
import { readWords, type Typed } from "../../foundations/flags/words.ts";
import { type Fields, parsed } from "./run.ts";

const TAKES_VALUE = new Set(STANDARD_FLAGS.filter((flag) => flag.value).map((flag) => flag.name));
const BOOLEAN = /^(?:true|false|yes|no|on|off)$/i;

/** The name in `--name` or `--name=value`. */
export const nameOf = (word: string): string | undefined => /^--([^=]+)/.exec(word)?.[1];

/** Drops the flags whose names match, with their values. */
export function withoutFlags(args: readonly string[], matches: (name: string) => boolean): string[] {
  const kept: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? "";
    if (word === "--") return [...kept, ...args.slice(index)];
    const name = nameOf(word);
    if (name === undefined || !matches(name)) kept.push(word);
    else if (!word.includes("=") && (TAKES_VALUE.has(name) || BOOLEAN.test(args[index + 1] ?? ""))) index++;
  }
  return kept;
}

/** One value that the arguments give to an input property. */
export interface Given {
  property: string;
  flag: Flag | undefined;
  text: string;
  positional: boolean;
  /** The arguments with another value in its place. */
  replaced(text: string): string[];
}

export interface Reading {
  values: Given[];
  /** The same as `--input` would take it. Undefined if the manifest does not explain every argument. */
  input: Fields | undefined;
}

/** The input that a flag without a value gives. */
function bareValue({ flag, role }: Spelling, earlier: unknown): unknown {
  if (role === "negation") return negationOf(flag);
  if (flag.schema["x-count"]) return Number(earlier ?? 0) + 1;
  return flag.schema["x-implied"] === undefined ? true : flag.schema["x-implied"];
}

export function readArguments(args: readonly string[], command: CommandManifest): Reading {
  const grammar = grammarOf(command);
  const { flags, positionals } = readWords(args, grammar);
  const values: Given[] = [];
  const input: Fields = {};
  let understood = true;

  const give = (property: string, flag: Flag | undefined, { text, index }: Typed, positional: boolean): void => {
    const value = !flag?.types.length || flag.types.includes("string") ? text : (parsed(text) ?? text);
    // The tool alone knows what it makes of a word that it takes apart, or of a union.
    const isMixed = flag && (flag.types.length > 1 || flag.repeated !== flag.repeatable || flag.schema["x-separator"]);
    if (isMixed || (flag?.types.includes("object") && value === text)) understood = false;
    input[property] = flag?.repeated ? [...((input[property] as unknown[]) ?? []), value] : value;
    const word = args[index] as string;
    const prefix = word.slice(0, word.length - text.length);
    values.push({ property, flag, text, positional, replaced: (other) => args.with(index, prefix + other) });
  };

  const unknownValues = new Set<number>();
  for (const { label, spelling, values: typed, before } of flags) {
    if (!spelling && before && (TAKES_VALUE.has(label.slice(2)) || label.endsWith("-file"))) {
      unknownValues.add(before.index);
    }
    if (!spelling || ["standard", "secret file"].includes(spelling.role) || spelling.keys.length > 0) {
      understood = false;
      continue;
    }
    const { flag } = spelling;
    for (const one of typed) give(flag.property, flag, one, false);
    if (typed.length === 0) input[flag.property] = bareValue(spelling, input[flag.property]);
  }
  let position = 0;
  for (const typed of positionals.filter(({ index }) => !unknownValues.has(index))) {
    const property = command.positional[position];
    const flag = grammar.own.find((one) => one.property === property);
    if (property === undefined) understood = false;
    else give(property, flag, typed, true);
    if (!flag?.repeatable) position++;
  }
  values.sort((a, b) => Number(b.positional) - Number(a.positional));
  return { values, input: understood ? input : undefined };
}

/** A value that may be any text, such as a path or a title. */
export const isFreeText = ({ flag }: Given): boolean =>
  !flag || (!flag.choices && (flag.types.length === 0 || flag.types.includes("string")));
