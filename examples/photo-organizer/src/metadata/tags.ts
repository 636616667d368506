/** What one block of metadata says. Dates are as written, best first, and may be blank or nonsense. */
export interface Tags {
  /** When the shutter was pressed. */
  original?: (string | undefined)[];
  /** When the file was made. */
  created?: (string | undefined)[];
  keywords?: string[];
  /** Why the block could not be read. */
  damage?: string;
}

export interface Metadata {
  /** `YYYY-MM-DD` on the camera's own clock: no time zone is applied. */
  day: string | undefined;
  keywords: string[];
  damage?: string;
}

const DATE = /^\s*(?:UTC )?(?:(\d{4})[-:/.] ?(\d\d?)[-:/.] ?(\d\d?)(?!\d)|(\d{4})(\d\d)(\d\d))/;
// What a clock that was never set writes, in the Unix and QuickTime epochs.
const ZERO = /^\s*(?:UTC )?(?:1970|1904)\D01\D01\D00\D00\D00/;
const FIRST_PHOTOGRAPH = 1826;

// `SAT SEP 12 18:00:00 2026`, as in most AVI files.
const IN_WORDS = /^\w{3} (\w{3}) +(\d\d?) ([\d:]{8}) (\d{4})/;
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

export function dayOf(written = ""): string | undefined {
  const numeric = written.replace(IN_WORDS, (_, month: string, day: string, time: string, year: string) => {
    return `${year}:${String(MONTHS.indexOf(month.toLowerCase()) + 1).padStart(2, "0")}:${day.padStart(2, "0")} ${time}`;
  });
  const parts = ZERO.test(numeric) ? null : DATE.exec(numeric);
  if (!parts) return undefined;
  const [year = 0, month = 0, day = 0] = parts.slice(1).filter(Boolean).map(Number);
  const date = new Date(Date.UTC(year, month - 1, day));
  const real = year >= FIRST_PHOTOGRAPH && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return real ? date.toISOString().slice(0, 10) : undefined;
}

export function summarise(blocks: Tags[]): Metadata {
  const dates = [...blocks.flatMap((tags) => tags.original ?? []), ...blocks.flatMap((tags) => tags.created ?? [])];
  const keywords = blocks.flatMap((tags) => tags.keywords ?? []).map((keyword) => keyword.trim());
  const day = dates.map((date) => dayOf(date)).find(Boolean);
  const damage = blocks.find((tags) => tags.damage)?.damage;
  return { day, keywords: [...new Set(keywords)].filter(Boolean), ...(damage && { damage }) };
}
