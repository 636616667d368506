import { head } from "../evidence/excerpts.ts";
import { exposed, quote } from "../evidence/quote.ts";

const LONGEST = 2000;

/** A manifest's text on one line, bounded, with nothing hidden in it. */
export function authored(text: string, longest = LONGEST): string {
  const line = text
    .slice(0, 4 * longest)
    .replace(/[ \t\r\n]+/g, " ")
    .trim();
  // A placeholder such as <dir> is ordinary in a description.
  const shown = exposed(line).replace(/\\u003c(?=[\w -]{1,30}>)(?!evidence|system)/gi, "<");
  return shown.length > longest ? `${head(shown, longest - 1)}…` : shown;
}

/** A name from a model, for a message. */
export const named = (name: unknown): string => quote(head(String(name), 100));

export const sentence = (text: string): string => (/[.!?…。]$/.test(text) || !text ? text : `${text}.`);
