import { mapRuns, uncolored } from "./colors.ts";

/** Anything but Latin, Greek and Cyrillic letters, common punctuation, and the lines, blocks and dots that we draw with. */
const NOT_PLAIN = /[^\x20-\x7e\xa0-\u02ff\u0370-\u0482\u2010-\u2027\u2500-\u259f\u2800-\u28ff]/;

/** Every character is printable and takes one column. */
export const isPlain = (text: string): boolean => !NOT_PLAIN.test(text);

let stringWidth: ((text: string) => number) | undefined;

/** The columns that one line takes in a terminal. */
export function widthOf(text: string): number {
  const bare = uncolored(text);
  if (isPlain(bare)) return bare.length;
  if (!stringWidth) {
    // Most runs show no such character, and do not pay for loading the library.
    const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
    stringWidth = (require("fast-string-width") as typeof import("fast-string-width")).default;
  }
  // Composing matters for Korean names from macOS, which arrive as two or three letters a syllable.
  return stringWidth(bare.normalize());
}

export const widest = (lines: readonly string[]): number =>
  lines.reduce((most, line) => Math.max(most, widthOf(line)), 0);

export const pad = (text: string, width: number): string => text + " ".repeat(Math.max(0, width - widthOf(text)));

let segmenter: Intl.Segmenter | undefined;

/** How many code units at one end of a text fit in `width` columns, in whole characters. */
function fitting(text: string, width: number, end: "start" | "end"): number {
  // No real character has more code units than this for each column, and segmenting long texts is slow.
  const reach = width * 8;
  const part = end === "start" ? text.slice(0, reach) : text.slice(Math.max(0, text.length - reach));
  if (isPlain(part)) return Math.min(width, part.length);
  segmenter ??= new Intl.Segmenter();
  const characters = Array.from(segmenter.segment(part), ({ segment }) => segment);
  let units = 0;
  let left = width;
  for (const character of end === "start" ? characters : characters.reverse()) {
    left -= widthOf(character);
    if (left < 0) break;
    units += character.length;
  }
  return units;
}

/** Cuts a line to `width` columns. A path loses its middle, because its end is what names the file. */
export function shorten(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const plain = uncolored(text);
  const room = Math.max(0, width - 1);
  const name = Math.min(room, widthOf(plain.slice(plain.lastIndexOf("/"))));
  const tail = /[/\\]|^\S+$/.test(plain) ? Math.max(name, Math.ceil((room * 2) / 3)) : 0;
  const from = fitting(plain, room - tail, "start");
  const to = plain.length - fitting(plain, tail, "end");
  let offset = 0;
  return mapRuns(text, (run) => {
    const start = offset;
    offset += run.length;
    const ellipsis = start <= from && from < offset ? "…" : "";
    return run.slice(0, Math.max(0, from - start)) + ellipsis + run.slice(Math.max(0, to - start));
  });
}

/** Breaks a line between words. A word that is too long stays whole, so that it can still be copied. */
function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  let line = "";
  let used = -1;
  for (const word of text.split(" ")) {
    const needed = widthOf(word);
    if (used > 0 && needed > 0 && used + 1 + needed > width) {
      lines.push(line.trimEnd());
      used = -1;
    }
    line = used < 0 ? word : `${line} ${word}`;
    used += 1 + needed;
  }
  return [...lines, line];
}

/** Wraps `text` after `lead`, with later lines indented to where it began. */
export function hang(lead: string, text: string, width: number): string {
  if (width === Infinity) return (lead + text).trimEnd();
  const indent = widthOf(lead);
  return (lead + wrap(text, width - indent).join(`\n${" ".repeat(indent)}`)).trimEnd();
}

export const indented = (text: string): string => text.replace(/^(?=.)/gm, "  ");
