import { bare } from "../invoice.ts";

const LANGUAGES = "en es de de-AT fr it pt nl ca pl cs sv da nb fi ro hu el".split(" ");

let known: Map<string, number> | undefined;

/** A month's name alone and inside a date, which differ in some languages, in full and in short. */
function monthsByName(): Map<string, number> {
  // Excel's own German abbreviation.
  const months = new Map([["mrz", 3]]);
  for (const language of LANGUAGES) {
    for (const length of ["long", "short"] as const) {
      for (const day of [undefined, "numeric"] as const) {
        const format = new Intl.DateTimeFormat(language, { month: length, day, timeZone: "UTC" });
        for (let month = 1; month <= 12; month++) {
          const name = format.formatToParts(Date.UTC(2000, month - 1)).find(({ type }) => type === "month");
          months.set(bare(name?.value.replace(/^d(e |’)/, "") ?? ""), month);
        }
      }
    }
  }
  // Some languages put a number for a month, or leave nothing.
  months.delete("");
  return months;
}

/** The number of the month that a word names, or is the start of, unless it could be two. */
export function monthNamed(word: string): number | undefined {
  known ??= monthsByName();
  const name = bare(word);
  if (known.has(name)) return known.get(name);
  if (name.length < 3) return;
  const [month, another] = new Set([...known].filter(([full]) => full.startsWith(name)).map(([, number]) => number));
  return another ? undefined : month;
}
