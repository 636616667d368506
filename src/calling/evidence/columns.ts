import { quote } from "./quote.ts";

export interface Column {
  name: string;
  /** Each row's whole value, as written. */
  cells: string[];
  /** Each row's value, where it is a whole untrusted string. */
  texts: (string | undefined)[];
}

/** How a table writes a column. Whatever is stated once is not repeated in the rows. */
export interface Layout {
  name: string;
  /** A line above the rows that gives the value, or builds it from parts. */
  rule?: string;
  /** What each row holds. */
  cells?: string[];
  /** A value that is written above a run of rows, when it changes. */
  heading?: { name: string; cells: string[] };
  /** The whole value of each row that the rule gets wrong. */
  exceptions?: Map<number, string>;
}

function lastSlash(path: string): number {
  let index = path.length - 1;
  while (index >= 0 && path.charCodeAt(index) !== 0x2f && path.charCodeAt(index) !== 0x5c) index--;
  return index;
}
const fileName = (path: string): string => path.slice(lastSlash(path) + 1);
function extension(path: string): string {
  const start = lastSlash(path) + 1;
  let dot = path.length - 1;
  while (dot > start && path.charCodeAt(dot) !== 0x2e) dot--;
  return dot > start ? path.slice(dot) : "";
}

const DERIVED: [string, (path: string) => string][] = [
  ["extension (with the dot)", extension],
  ["lower-case extension (with the dot)", (path) => extension(path).toLowerCase()],
  ["extension (without the dot)", (path) => extension(path).slice(1)],
  ["file name", fileName],
];

/** The rows where a guess is wrong, unless they are more than one in five. */
function exceptionsTo(column: Column, isRight: (row: number) => boolean): Map<number, string> | undefined {
  const exceptions = new Map<number, string>();
  for (let row = 0; row < column.cells.length; row++) {
    if (!isRight(row) && exceptions.set(row, column.cells[row] as string).size * 5 > column.cells.length) return;
  }
  return exceptions;
}

function ruled({ name }: Column, value: string, exceptions: Map<number, string>): Layout {
  return { name, rule: `${name} = ${value}${exceptions.size > 0 ? " unless given" : ""}`, exceptions };
}

function asConstant(column: Column): Layout | undefined {
  // Boyer and Moore's vote finds the majority in one pass.
  let leader = "";
  let lead = 0;
  for (const cell of column.cells) {
    if (lead === 0) leader = cell;
    lead += cell === leader ? 1 : -1;
  }
  const exceptions = exceptionsTo(column, (row) => column.cells[row] === leader);
  return exceptions && ruled(column, leader, exceptions);
}

function asDerived(column: Column, sources: Column[]): Layout | undefined {
  let best: Layout | undefined;
  for (const source of sources) {
    for (const [label, derive] of DERIVED) {
      const exceptions = exceptionsTo(column, (row) => column.texts[row] === derive(source.texts[row] as string));
      if (exceptions && exceptions.size < (best?.exceptions?.size ?? Number.POSITIVE_INFINITY)) {
        best = ruled(column, `${label} of ${source.name}`, exceptions);
        if (exceptions.size === 0) return best;
      }
    }
  }
  return best;
}

/** Whether headings take less room than repeating the values would. */
function runsPay(name: string, values: string[]): boolean {
  let saved = 0;
  values.forEach((value, row) => {
    saved += row > 0 && value === values[row - 1] ? value.length : -(name.length + 8);
  });
  return saved > 0;
}

/** How many characters all the texts share, counted from the start or (with a step of -1) from the end. */
function sharedLength([first = "", ...others]: string[], step: 1 | -1): number {
  let length = first.length;
  for (const text of others) {
    const [own, other] = step === 1 ? [0, 0] : [first.length - 1, text.length - 1];
    let same = 0;
    while (same < length && first.charCodeAt(own + same * step) === text.charCodeAt(other + same * step)) same++;
    length = same;
  }
  return length;
}

/** Shared parts meet the rest at punctuation, so that no word, number or character is split. */
function sharedPrefix(texts: string[]): string {
  const prefix = (texts[0] as string).slice(0, sharedLength(texts, 1));
  const end = Math.max(...Array.from("/\\-_:= ", (mark) => prefix.lastIndexOf(mark))) + 1;
  return end > 1 ? prefix.slice(0, end) : "";
}

function sharedSuffix(texts: string[]): string {
  const first = texts[0] as string;
  const suffix = first.slice(first.length - sharedLength(texts, -1));
  const start = suffix.search(/[./@ _-]/);
  return start >= 0 && suffix.length - start > 2 ? suffix.slice(start) : "";
}

function asParts(column: Column, earlier: Column[]): Layout | undefined {
  const { name } = column;
  // The column holds strings, so no field of the rows has this name.
  const folderName = `${name}.folder`;
  let texts = column.texts as string[];
  let prefix = sharedPrefix(texts);
  const parts: string[] = [];
  const layout: Layout = { name };

  const base = prefix.slice(0, lastSlash(prefix) + 1);
  const folders = texts.map((text) => text.slice(base.length, lastSlash(text) + 1));
  const hasFolders = runsPay(folderName, folders);
  const namesake = earlier.find((source) => source.texts.every((text, row) => isNamesake(text, texts[row])));
  if (hasFolders || namesake) prefix = base;
  if (prefix) parts.push(quote(prefix));
  if (hasFolders) {
    layout.heading = { name: folderName, cells: folders.map((folder) => quote(folder)) };
    parts.push(folderName);
  }
  if (namesake) {
    const own = !hasFolders && folders.some(Boolean);
    if (own) layout.cells = folders.map((folder) => quote(folder));
    parts.push(...(own ? [name] : []), `file name of ${namesake.name}`);
    return { ...layout, rule: `${own ? "full " : ""}${name} = ${parts.join(" + ")}` };
  }

  texts = texts.map((text) => (hasFolders ? fileName(text) : text.slice(prefix.length)));
  const suffix = sharedSuffix(texts);
  parts.push(name, ...(suffix ? [quote(suffix)] : []));
  if (parts.length === 1) return undefined;
  layout.cells = texts.map((text) => quote(text.slice(0, text.length - suffix.length)));
  return { ...layout, rule: `full ${name} = ${parts.join(" + ")}` };
}

function isNamesake(source: string | undefined, text: string | undefined): boolean {
  return fileName(source as string) === fileName(text as string);
}

/** Finds, for each column, the shortest way to write it that loses nothing. */
export function layOut(columns: Column[]): Layout[] {
  const isText = (column: Column): boolean => !column.texts.includes(undefined);
  const constants = columns.map(asConstant);
  const paths = columns.filter(
    (column, index) => !constants[index] && isText(column) && column.texts.some((text) => extension(text as string)),
  );
  const spelled: Column[] = [];

  return columns.map((column, index) => {
    const { name, cells } = column;
    const constant = constants[index];
    if (constant?.exceptions?.size === 0) return constant;
    // A path can only come from earlier ones, so that no two rules rest on each other.
    const derived = asDerived(column, paths.includes(column) ? spelled : paths);
    if (derived ?? constant) return (derived ?? constant) as Layout;
    const runs = cells.filter((cell, row) => row === 0 || cell !== cells[row - 1]).length;
    if (runs * 4 <= cells.length && runsPay(name, cells)) return { name, heading: { name, cells } };

    const parts = isText(column) ? asParts(column, spelled) : undefined;
    if (paths.includes(column)) spelled.push(column);
    return parts ?? { name, cells };
  });
}
