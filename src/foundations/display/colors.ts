import { visible, visibleLines } from "./visible.ts";

// Until it is written, a colour is an escape that carries a number no outside text knows. That is how our colours
// are told from the same bytes arriving in a file name.
const MARK = `\u001b[${Math.floor(Math.random() * 1e12)};`;
const MARKED = new RegExp(`(${MARK.replace("[", "\\[")}(?:1|2|22|3[12369])m)`, "g");

export type Paint = (text: string) => string;
export type Colors = Record<"bold" | "dim" | "red" | "green" | "yellow" | "cyan", Paint>;

export function createColors(enabled: boolean): Colors {
  const paint = (on: number, off: number): Paint => {
    const open = `${MARK}${on}m`;
    const close = `${MARK}${off}m`;
    return (text) => (enabled && text !== "" ? open + `${text}`.replaceAll(close, close + open) + close : `${text}`);
  };
  return {
    bold: paint(1, 22),
    dim: paint(2, 22),
    red: paint(31, 39),
    green: paint(32, 39),
    yellow: paint(33, 39),
    cyan: paint(36, 39),
  };
}

/** As no-color.org and force-color.org define them: any value but an empty one counts, and forcing wins. */
export function wantsColor(env: Readonly<Record<string, string | undefined>>, isTerminal: boolean): boolean {
  return Boolean(env.FORCE_COLOR) || (isTerminal && !env.NO_COLOR && env.TERM !== "dumb");
}

/** Changes each run of text between colours, and optionally the colours. */
export function mapRuns(text: string, run: Paint, color: Paint = (same) => same): string {
  if (!text.includes(MARK)) return run(text);
  return text
    .split(MARKED)
    .map((piece, index) => (index % 2 ? color(piece) : run(piece)))
    .join("");
}

export const uncolored = (text: string): string => (text.includes(MARK) ? text.replace(MARKED, "") : text);

/** One safe line that keeps its colours. */
export const oneLine = (text: string): string => mapRuns(text, visible);

/** The last step before a channel: only newlines, tabs and our own colours pass. */
export const printable = (text: string): string =>
  mapRuns(text, visibleLines, (color) => `\u001b[${color.slice(MARK.length)}`);
