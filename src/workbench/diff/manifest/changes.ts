import type { MessageValues } from "../../../foundations/contract/failure.ts";
import type { Rule } from "./rules.ts";

/** Records one change at a dotted path of a command's manifest. */
export type Note = (rule: Rule, path: string, values?: MessageValues) => void;

/** Notes the names that only one of two lists has. */
export function compareNames(
  note: Note,
  [removed, added]: [Rule, Rule],
  path: string | ((name: string) => string),
  before: readonly string[] = [],
  after: readonly string[] = [],
): void {
  const only = (rule: Rule, names: readonly string[], others: Set<string>): void => {
    for (const name of new Set(names)) {
      if (!others.has(name)) note(rule, typeof path === "string" ? path : path(name), { name });
    }
  };
  only(removed, before, new Set(after));
  only(added, after, new Set(before));
}

/** Notes a mark that was lost or gained. */
export function compareMark(
  note: Note,
  [lost, gained]: [Rule, Rule],
  path: string,
  before: unknown,
  after: unknown,
): void {
  if (Boolean(before) !== Boolean(after)) note(before ? lost : gained, path);
}

/** The entries that two records share. */
export function inBoth<Value>(
  before: Record<string, Value> = {},
  after: Record<string, Value> = {},
): [name: string, before: Value, after: Value][] {
  return Object.entries(before)
    .filter(([name]) => Object.hasOwn(after, name))
    .map(([name, value]) => [name, value, after[name] as Value]);
}

/** A name that could be mistaken for several steps is quoted. */
export const step = (path: string, name: string): string =>
  /^[\p{L}\p{N}_$-]+$/u.test(name) ? `${path}.${name}` : `${path}[${JSON.stringify(name)}]`;

const LONGEST_QUOTE = 200;

export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? "none";
  if (text.length <= LONGEST_QUOTE) return text;
  const size = typeof value === "string" || Array.isArray(value) ? ` (length ${[...value].length})` : "";
  return `${text.slice(0, LONGEST_QUOTE / 2).toWellFormed()}…${size}`;
}
