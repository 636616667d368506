// From an adapter's `run` and a call's values to a program's arguments. A value is never more than part of one.

import { existsSync } from "node:fs";
import { failure } from "../../foundations/contract/failure.ts";
import type { JsonSchema } from "../../index.ts";
import type { Word } from "./adapter.ts";
import type { Place } from "./place.ts";
import {
  filled,
  givenValue,
  type Names,
  rounds,
  type Template,
  templateOf,
  type Values,
  withoutNul,
} from "./template.ts";

type Part =
  | { kind: "word"; template: Template; place: Place }
  | { kind: "group"; parts: Part[]; names: string[] }
  | { kind: "choice"; name: string; yes: Part; no: Part };

type Argument = { text: string; template: Template };

export interface CommandLine {
  /** The inputs and lookups that it uses. */
  names: string[];
  expand(values: Values): string[];
}

const SHELL = /(?:^|[\\/])(?:(?:a|ba|da|fi|k|z|t?c)?sh|cmd|powershell|pwsh)(?:\.exe)?$/i;
const SCRIPT_FLAG = /^(?:-[a-z]*c|\/c|-command)$/i;
/** A name that a program could take for a flag, a file of arguments, another machine or a special form. */
const MISLEADING_PATH = /^[-@+]|^(?![a-z]:\\)[^/]*:/i;

/** The adapter lists every value that the input may have. */
const isListed = (schema: JsonSchema | undefined): boolean =>
  Boolean(schema?.enum ?? (schema?.items as JsonSchema | undefined)?.enum);

/** The caller cannot make the value any text that it likes. */
const isChosen = (schema: JsonSchema): boolean => isListed(schema) || schema.type === "integer";

function requireOneList(names: string[], known: Names, place: Place): void {
  const lists = [...new Set(names)].filter((name) => known[name]?.type === "array");
  if (lists.length > 1) {
    throw place.mistake("{place}: only one of {names} can repeat here.", { names: lists.join(", ") });
  }
}

function wordOf(text: string, known: Names, place: Place): Part {
  const template = templateOf(text, known, place);
  const { names, texts } = template;
  const secret = names.find((name) => known[name]?.["x-secret"]);
  if (secret) throw place.mistake("{place}: pass the secret {name} through env or stdin.", { name: secret });
  if (names[0] && /^(?:-|--[^=]*)$/.test(texts[0] ?? "") && !isChosen(known[names[0]] ?? {})) {
    throw place.mistake("{place}: a value would choose the flag in {word}. Give the input an enum.", { word: text });
  }
  requireOneList(names, known, place);
  return { kind: "word", template, place };
}

function partOf(word: Word, known: Names, place: Place): Part {
  if (typeof word !== "object") return wordOf(place.text(word), known, place);
  if (Array.isArray(word)) {
    const parts = word.map((inner, index) => partOf(inner, known, place.at(index)));
    const names = parts.flatMap((part) => (part.kind === "word" ? part.template.names : []));
    requireOneList(names, known, place);
    return { kind: "group", parts, names };
  }
  if (!Object.hasOwn(known, word.if)) {
    throw place.at("if").mistake("{place}: {word} is not an input.", { word: word.if });
  }
  const branch = (key: "then" | "else"): Part => partOf(word[key] ?? [], known, place.at(key));
  return { kind: "choice", name: word.if, yes: branch("then"), no: branch("else") };
}

function wordsIn(part: Part): (Part & { kind: "word" })[] {
  if (part.kind === "word") return [part];
  return (part.kind === "group" ? part.parts : [part.yes, part.no]).flatMap(wordsIn);
}

/** Refuses the places in which a value would be run: as the program, or in a shell's script. */
function requireNoCode(parts: Part[], known: Names, place: Place): void {
  const words = parts.flatMap(wordsIn);
  if (words.length === 0) throw place.mistake("{place}: name a program.");
  let inShell = false;
  for (const [index, { template, place: here }] of words.entries()) {
    const previous = words[index - 1]?.template.texts[0] ?? "";
    const isScript: boolean = inShell && SCRIPT_FLAG.test(previous);
    if ((index === 0 || isScript) && template.names.some((name) => !isChosen(known[name] ?? {}))) {
      throw here.mistake("{place}: a value would be run as code. Pass it as an argument of its own.");
    }
    // The words after a script are its arguments, and no longer the shell's.
    inShell = !isScript && (inShell || SHELL.test(template.texts[0] ?? ""));
  }
}

const isOn = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : (value ?? false) !== false);

function expand(part: Part, values: Values): Argument[] {
  if (part.kind === "choice") return expand(isOn(givenValue(values, part.name)) ? part.yes : part.no, values);
  const { names } = part.kind === "word" ? part.template : part;
  return rounds(names, values)
    .filter((round) => names.every((name) => givenValue(round, name) !== undefined))
    .flatMap((round) =>
      part.kind === "word"
        ? { text: filled(part.template, round) as string, template: part.template }
        : part.parts.flatMap((inner) => expand(inner, round)),
    );
}

/** The text of an argument, unless the program could take it for something other than a value. */
function guarded({ text, template }: Argument, known: Names, optionsEnded: boolean): string {
  const [name] = template.names;
  const [prefix = ""] = template.texts;
  if (name === undefined) return text;
  withoutNul(text, template);
  const refusal = (message: string): Error => failure("INVALID_ARGUMENTS", message, { values: { name } });
  // `-e` with nothing attached would take the next argument for its value.
  if (text === prefix && /^-[^=]*$/.test(text)) throw refusal("The input {name} may not be empty.");
  if (prefix !== "" || isListed(known[name])) return text;
  if (known[name]?.["x-path"]) return MISLEADING_PATH.test(text) ? `./${text}` : text;
  if (optionsEnded) return text;
  if (text.startsWith("-")) throw refusal('The input {name} starts with "-", so the program could take it for a flag.');
  if (text.startsWith("@") && existsSync(text.slice(1))) {
    throw refusal('The input {name} is "@" and the name of a file, which the program could read arguments from.');
  }
  return text;
}

/** `endOfOptions` is the word after which the adapter promises that the program takes no flags. */
export function commandLineOf(
  words: Word[],
  known: Names,
  endOfOptions: string | undefined,
  place: Place,
): CommandLine {
  const parts = words.map((word, index) => partOf(word, known, place.at(index)));
  requireNoCode(parts, known, place);
  return {
    names: parts.flatMap(wordsIn).flatMap(({ template }) => template.names),
    expand(values) {
      const all = parts.flatMap((part) => expand(part, values));
      const end = all.findIndex(({ text, template }) => text === endOfOptions && template.names.length === 0);
      return all.map((argument, index) => guarded(argument, known, end >= 0 && index > end));
    },
  };
}
