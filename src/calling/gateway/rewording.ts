// Puts a text that was written for a command line into the words of a caller who has none.
import { STANDARD_FLAGS } from "../../foundations/contract/flags.ts";

/** What the caller gives in place of each flag that it has a way to set, by the flag with its dashes. */
export type Names = ReadonlyMap<string, string>;

const FLAG = /(?<![\w-])--[a-z][a-z\d-]*/g;
/** Text in quotes is a value or a whole command line, and is never changed. */
const QUOTED_OR_FLAG = new RegExp(`"[^"]*"|--limit all\\b|${FLAG.source}`, "g");
const FOR_THE_OPERATOR = "Ask whoever runs the gateway: a call cannot set what this needs.";

const flagsIn = (text: string): string[] => text.match(FLAG) ?? [];
const isStandard = (flag: string): boolean => STANDARD_FLAGS.some(({ name }) => flag === `--${name}`);

export const renamed = (text: string, names: Names): string =>
  text.replace(QUOTED_OR_FLAG, (found) => names.get(found) ?? found);

/** Leaves out each choice that still names a flag. */
function withoutFlags(sentence: string): string[] {
  if (flagsIn(sentence).length === 0) return [sentence];
  const choices = sentence.replace(/\.$/, "").split(", or ");
  const kept = choices.filter((choice) => flagsIn(choice).length === 0).join(", or ");
  return kept ? [`${kept.charAt(0).toUpperCase()}${kept.slice(1)}.`] : [];
}

/** The part of a hint that the caller can follow, if there is one. */
export function followable(hint: string, names: Names): string | undefined {
  const worded = renamed(hint, names).replace(
    /, or set (?=[A-Z][A-Z\d_]+\b)/g,
    ", or have the gateway's operator set ",
  );
  const flags = flagsIn(worded);
  if (flags.length === 0) return worded;
  const kept = worded.split(/(?<=[.?!])\s+/).flatMap(withoutFlags);
  if (kept.length > 0) return kept.join(" ");
  return flags.every(isStandard) ? undefined : FOR_THE_OPERATOR;
}
