import { visible } from "../../foundations/display/visible.ts";

const anyOf = (...sources: string[]): string => sources.join("|");
const tags = (letters: string): string =>
  String.fromCodePoint(...Array.from(`${letters}\x7f`, (letter) => 0xe0000 + letter.charCodeAt(0)));

const JOINING_SCRIPTS = "Arab Syrc Nkoo Mong Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Mymr Khmr Tibt";
const JOINING = `[${JOINING_SCRIPTS.replace(/(\w+) ?/g, "\\p{scx=$1}")}]`;

/** Invisible characters where spelling needs them. Each allows only one in a row, so none can carry a message. */
const SPELLING = anyOf(
  String.raw`\u{1f3f4}(?:${anyOf(...["gbeng", "gbsct", "gbwls"].map(tags))})`,
  String.raw`(?<=\p{Extended_Pictographic}[\p{Emoji_Modifier}\ufe0f]?)\u200d(?=\p{Extended_Pictographic})`,
  String.raw`(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]|(?<=[\d#*])\ufe0f(?=\u20e3)`,
  String.raw`(?<=${JOINING})(?<=[\p{L}\p{M}])[\u200c\u200d]`,
  String.raw`(?<=\p{sc=Han})[\ufe00-\ufe02\u{e0100}-\u{e010f}]|(?<=[\u1820-\u18aa])[\u180b-\u180f]`,
);
const INVISIBLE = String.raw`[\p{Default_Ignorable_Code_Point}\p{Surrogate}\p{Private_Use}\ufff9-\ufffb]`;
/** Whatever could begin a tag or a chat template's marker. `a < b` and `<5` stay as they are. */
const TAG_START = String.raw`<(?![\d=]| (?![\s/|]|[eE][vV][iI])[\p{L}\d])|[＜﹤‹〈〈⟨](?=\s*(?:[/／]|[eE][vV][iI]))`;

const PLAIN = /^[ !#-&(-;=-[\]-~]*$/;
let hidden: RegExp | undefined;

function escaped(character: string): string {
  const hex = (character.codePointAt(0) as number).toString(16);
  return hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, "0")}`;
}

/** Spells out line breaks, controls, invisible characters and the starts of tags. */
export function exposed(text: string): string {
  if (PLAIN.test(text)) return text;
  hidden ??= new RegExp(`(${SPELLING})|${INVISIBLE}|${TAG_START}`, "gu");
  return visible(text).replace(hidden, (found, spelling?: string) => spelling ?? escaped(found));
}

/**
 * Puts text between quotes that it cannot leave. Double quotes mark untrusted text, and single quotes what the tool's
 * author wrote.
 */
export function quote(text: string, trusted = false): string {
  const mark = trusted ? "'" : '"';
  if (PLAIN.test(text)) return mark + text + mark;
  return mark + exposed(text.replaceAll("\\", "\\\\").replaceAll(mark, `\\${mark}`)) + mark;
}
