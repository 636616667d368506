// Reads and rewrites an example's arguments.
import { type Flag, flagsOf, STANDARD_FLAGS } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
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

function spellings({ name, schema }: Flag): string[] {
  const long = [name, ...(schema["x-aliases"] ?? [])].map((alias) => `--${alias}`);
  return schema["x-short"] ? [...long, `-${schema["x-short"]}`] : long;
}

export function readArguments(args: readonly string[], command: CommandManifest): Reading {
  const flags = flagsOf(command.input);
  const values: Given[] = [];
  const input: Fields = {};
  let understood = true;
  let position = 0;
  let flagsEnded = false;

  const give = (property: string, index: number, prefix: string, positional: boolean): boolean => {
    const flag = flags.find((candidate) => candidate.property === property);
    const text = args[index]?.slice(prefix.length) ?? "";
    const value = !flag?.types.length || flag.types.includes("string") ? text : (parsed(text) ?? text);
    input[property] = flag?.repeated ? [...((input[property] as unknown[]) ?? []), value] : value;
    values.push({ property, flag, text, positional, replaced: (other) => args.with(index, prefix + other) });
    return flag?.repeated ?? false;
  };

  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? "";
    if (word === "--" && !flagsEnded) flagsEnded = true;
    else if (flagsEnded || !/^-./.test(word)) {
      const property = command.positional[position];
      if (property === undefined) understood = false;
      else if (!give(property, index, "", true)) position++;
    } else {
      const [spelling = ""] = word.split("=");
      const flag = flags.find((candidate) => spellings(candidate).includes(spelling));
      const negated = flags.find((candidate) => candidate.toggle && word === `--no-${candidate.name}`);
      if (flag && word !== spelling) give(flag.property, index, `${spelling}=`, false);
      else if (flag?.toggle) input[flag.property] = true;
      else if (flag && index + 1 < args.length) give(flag.property, ++index, "", false);
      else if (negated) input[negated.property] = false;
      else {
        understood = false;
        const name = spelling.slice(2);
        if (word === spelling && (TAKES_VALUE.has(name) || name.endsWith("-file"))) index++;
      }
    }
  }
  return { values, input: understood ? input : undefined };
}

/** A value that may be any text, such as a path or a title. */
export const isFreeText = ({ flag }: Given): boolean =>
  !flag || (!flag.choices && (flag.types.length === 0 || flag.types.includes("string")));
