// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const CONTROLS = /[\u0000-\u001f\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

const spell = (control: string): string =>
  NAMED[control] ?? `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Spells out every character that could move the cursor, start an escape, break a line or reorder text. */
export function visible(text: string): string {
  return text.replace(CONTROLS, spell);
}

const CONTROLS_BUT_LAYOUT = new RegExp(CONTROLS.source.replace("\\u0000-", "\\u0000-\\u0008\\u000b-"), "g");

/** As `visible`, for text that is laid out already: newlines and tabs stay. */
export function visibleLines(text: string): string {
  return text.replace(CONTROLS_BUT_LAYOUT, spell);
}
