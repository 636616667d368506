import type { Notation } from "./column.ts";
import { monthNamed } from "./months.ts";

const TIME = /(?:T|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.? ?m\.?)?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?$/i;

/** Little words and endings around the parts of a date, as in "1er mars", "14 de març de 2026" and "2026 r.". */
const FILLER = /(?<=\d)(?:st|nd|rd|th|er|\.?[º°])|(?<= )(?:del?|of) |d['’]| ?r\.$|\.$/g;
const WEEKDAY = /^\p{L}[\p{L}-]*\.?,? (?:den )?(?=\d+\.? \p{L}|\p{L}+\.? \d|\d+[./-]\d)/u;
const WORD = /^\p{L}/u;

/** Days since the end of 1899, as a spreadsheet holds a date. Only those of 1990 to 2049 are taken for one. */
function fromSerial(text: string): string | undefined {
  const days = Number(/^(\d{5})(?:[.,]\d+)?$/.exec(text)?.[1]);
  return days >= 32_874 && days <= 54_788
    ? new Date(Date.UTC(1899, 11, 30 + days)).toISOString().slice(0, 10)
    : undefined;
}

export function calendarDate(year: number, month: number, day: number): string | undefined {
  const date = new Date(Date.UTC(year, month - 1, day));
  const real = date.getUTCFullYear() === year && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return real && year > 999 ? `${year}-${month < 10 ? "0" : ""}${month}-${day < 10 ? "0" : ""}${day}` : undefined;
}

function fromParts(year = "", month = "", day = ""): string | undefined {
  if (!/^(\d\d){1,2}$/.test(year)) return;
  const monthNumber = WORD.test(month) ? monthNamed(month) : Number(month);
  // As POSIX reads two-digit years.
  const century = year.length === 4 ? 0 : Number(year) < 69 ? 2000 : 1900;
  return calendarDate(century + Number(year), monthNumber ?? 0, Number(day));
}

export const dates: Notation<"dmy" | "mdy" | "ymd"> = {
  noun: "date",
  option: "--date-order",
  styles: ["dmy", "mdy", "ymd"],
  customary: (cell) => (/^\d+\./.test(cell) ? ["dmy"] : cell.includes("/") ? ["dmy", "mdy"] : []),
  read(cell, style) {
    const text = cell.replace(TIME, "").toLowerCase().replace(FILLER, "").replace(WEEKDAY, "");
    const parts = /^(\d{4})(\d\d)(\d\d)$/.exec(text)?.slice(1) ?? text.split(/[-/., ]+/);
    const [first = "", second = "", third] = parts;
    if (parts.length !== 3) return fromSerial(text);
    if (/^\d{4}$/.test(first)) return fromParts(first, second, third);
    if (WORD.test(first)) return fromParts(third, first, second);
    if (WORD.test(second)) return fromParts(third, second, first);
    if (style === "ymd") return fromParts(first, second, third);
    return style === "dmy" ? fromParts(third, second, first) : fromParts(third, first, second);
  },
};
