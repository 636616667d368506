// Text with `{name}` places for the values of inputs.
import { failure } from "../../foundations/contract/failure.ts";
import type { JsonSchema } from "../../index.ts";
import type { Place } from "./place.ts";

export type Values = Readonly<Record<string, unknown>>;
/** The inputs and lookups that a template may name, each with its schema. */
export type Names = Readonly<Record<string, JsonSchema>>;

export interface Template {
  /** The fixed text before, between and after the names. */
  texts: string[];
  names: string[];
}

const PLACEHOLDER = /(\\?)\{([A-Za-z_][\w-]*)\}/g;
/** What stands before a brace in other languages: `${HOME}`, `@{upstream}`, `%{http_code}`, `HEAD^{tree}`, `{{end}}`. */
const FOREIGN_BRACE = /[$@%^{]/;

export function templateOf(text: string, known: Names, place: Place): Template {
  const template: Template = { texts: [], names: [] };
  let fixed = "";
  let from = 0;
  for (const { 0: whole, 1: escaped, 2: name = "", index } of text.matchAll(PLACEHOLDER)) {
    fixed += text.slice(from, index);
    from = index + whole.length;
    if (escaped) fixed += `{${name}}`;
    else if (Object.hasOwn(known, name)) {
      template.texts.push(fixed);
      template.names.push(name);
      fixed = "";
    } else if (FOREIGN_BRACE.test(text.charAt(index - 1))) fixed += whole;
    else {
      throw place.mistake("{place}: {word} is not an input. If the braces are meant, write \\{word}.", { word: whole });
    }
  }
  template.texts.push(fixed + text.slice(from));
  return template;
}

export const givenValue = (values: Values, name: string): unknown =>
  (Object.hasOwn(values, name) ? values[name] : undefined) ?? undefined;

export const textOf = (value: unknown): string => (typeof value === "object" ? JSON.stringify(value) : String(value));

/** Gives nothing if a value is absent. */
export function filled({ texts, names }: Template, values: Values): string | undefined {
  const given = names.map((name) => givenValue(values, name));
  if (given.includes(undefined)) return undefined;
  return texts.map((text, index) => (index < given.length ? text + textOf(given[index]) : text)).join("");
}

/** The system would cut an argument or a variable short at a NUL character. */
export function withoutNul(text: string, { names }: Template): string {
  if (!text.includes("\0")) return text;
  throw failure("INVALID_ARGUMENTS", "The input {name} holds a NUL character, which no program can be given.", {
    values: { name: names.join(", ") },
  });
}

/** If one of `names` is a list, gives a copy of the values for each of its elements. Otherwise gives them once. */
export function rounds(names: readonly string[], values: Values): Values[] {
  const repeated = names.find((name) => Array.isArray(givenValue(values, name)));
  if (repeated === undefined) return [values];
  return (values[repeated] as unknown[]).map((one) => ({ ...values, [repeated]: one === null ? null : textOf(one) }));
}

export const filledEach = (template: Template, values: Values): string[] =>
  rounds(template.names, values).flatMap((round) => filled(template, round) ?? []);
