// How OpenAPI spells lists and objects where HTTP has only text.
import { isObject } from "../../foundations/schema/keywords.ts";
import type { Part } from "./description.ts";

type Pair = [name: string, text: string];

const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

export const spelled = (value: unknown): string =>
  typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");

function nestedPairs(name: string, value: unknown): Pair[] {
  if (typeof value !== "object" || value === null) return [[name, spelled(value)]];
  return Object.entries(value).flatMap(([key, member]) => nestedPairs(`${name}[${key}]`, member));
}

/** The fields of a query, a form or a cookie that one value becomes. `rules` is its parameter or its encoding. */
export function pairsOf(name: string, value: unknown, rules: Part): Pair[] {
  const { style = "form", explode = style === "form" } = rules;
  if (rules.content) return [[name, JSON.stringify(value)]];
  if (style === "deepObject") return nestedPairs(name, value);
  if (isObject(value) && explode) return Object.entries(value).map(([key, member]) => [key, spelled(member)]);
  const members = isObject(value) ? Object.entries(value).flat() : [value].flat();
  if (explode) return members.map((member) => [name, spelled(member)]);
  return [[name, members.map(spelled).join(DELIMITERS[style as string] ?? ",")]];
}

/** The text of a header, or of a place in a path, before it is escaped. */
export function textFor(value: unknown, { style, explode, content }: Part): string {
  if (content) return JSON.stringify(value);
  const joiner = explode ? "=" : ",";
  const members = isObject(value) ? Object.entries(value).map((pair) => pair.join(joiner)) : [value].flat();
  return members.map(spelled).join(style === "label" && explode ? "." : (DELIMITERS[style as string] ?? ","));
}
