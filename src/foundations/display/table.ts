import { type Colors, oneLine, uncolored } from "./colors.ts";
import { hang, isPlain, pad, shorten, widest, widthOf } from "./width.ts";

export type Alignment = "left" | "right";

export interface Column {
  header: string | undefined;
  cells: string[];
  /** Every cell was made from a number, so none needs to be escaped or measured. */
  numbers?: boolean;
  /** Without this, a column of numbers and sizes goes right. */
  align?: Alignment | undefined;
}

export interface Layout {
  /** `Infinity` when the text goes to no terminal. */
  width: number;
  colors: Colors;
  /** Cells may be cut to fit. Otherwise a table that is too wide becomes one block for each row. */
  cut: boolean;
}

const GAP = 2;
/** A column that is cut below this no longer says anything. */
const NARROWEST = 16;
/** One very long cell would otherwise be paid for in spaces on every row. */
const LONGEST_PADDING = 256;
const ROWS_AT_A_TIME = 256;
const NUMERIC = /^(?:[-+]?\d[\d.,]*(?: ?%| [kMGTP]?B)?|-|)$/;

interface Measured extends Column {
  widths: Uint32Array;
  width: number;
  right: boolean;
}

function measure({ header, cells, numbers, align }: Column, colors: Colors): Measured {
  const right = align ? align === "right" : numbers || cells.every((cell) => NUMERIC.test(uncolored(cell)));
  const all = header === undefined ? [...cells] : [colors.bold(header)].concat(cells);
  const widths = new Uint32Array(all.length);
  let width = 0;
  for (let row = 0; row < all.length; row++) {
    let cell = all[row] as string;
    let used = cell.length;
    if (!(numbers && row > 0) && !isPlain(cell)) {
      cell = all[row] = oneLine(cell);
      used = widthOf(cell);
    }
    widths[row] = used;
    if (used > width) width = used;
  }
  return { header, cells: all, widths, width, right };
}

/** Narrows the widest columns of text until the table fits, and tells whether it does. Numbers are never cut. */
function fit(columns: Measured[], { width, cut }: Layout): boolean {
  const narrowed = (column: Measured, cap: number): number =>
    column.right ? column.width : Math.min(column.width, cap);
  const total = (cap: number): number => columns.reduce((sum, column) => sum + GAP + narrowed(column, cap), -GAP);
  if (total(Infinity) <= width) return true;
  let cap = width;
  while (cap >= NARROWEST && total(cap) > width) cap--;
  if (!cut || cap < NARROWEST) return false;
  for (const column of columns) column.width = narrowed(column, cap);
  return true;
}

function renderRow(columns: Measured[], row: number, spaces: string[]): string {
  let line = "";
  // Padding is owed until a cell follows it, so no line ends in spaces.
  let owed = 0;
  for (const column of columns) {
    let cell = column.cells[row] as string;
    let slack = column.width - (column.widths[row] as number);
    if (slack < 0) {
      cell = shorten(cell, column.width);
      slack = column.width - widthOf(cell);
    }
    if (column.right) owed += slack;
    if (cell !== "") {
      spaces[owed] ??= " ".repeat(owed);
      line += spaces[owed] + cell;
      owed = 0;
    }
    owed += column.right ? GAP : GAP + slack;
  }
  return line;
}

/** Labels with their values aligned beside them. Values wrap, and are never cut. */
export function renderPairs(pairs: readonly (readonly [string, string])[], { width, colors }: Layout): string {
  const labels = pairs.map(([label]) => oneLine(label));
  const labelWidth = Math.min(widest(labels), LONGEST_PADDING, Math.floor(width / 2));
  return pairs
    .map(([, value], index) => hang(`${pad(colors.dim(labels[index] as string), labelWidth)}  `, oneLine(value), width))
    .join("\n");
}

function renderBlocks(given: readonly Column[], layout: Layout): string {
  const [{ header, cells }] = given as [Column];
  const block = (_: string, row: number): string =>
    header === undefined
      ? given
          .map(({ cells }, index) => hang(index ? "  " : "", oneLine(cells[row] ?? ""), layout.width))
          .filter(Boolean)
          .join("\n")
      : renderPairs(
          given.map(({ header = "", cells }) => [header, cells[row] ?? ""]),
          layout,
        );
  return cells.map(block).join(header === undefined ? "\n" : "\n\n");
}

/** A table whose rows may come in several parts. Its columns never get narrower, and its header is not repeated. */
export class Table {
  readonly #layout: Layout;
  #earlier: Pick<Measured, "header" | "width" | "right">[] = [];

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  /** Columns have the same number of cells, and a header each or none. */
  add(given: readonly Column[]): string {
    const layout = this.#layout;
    const columns = given.map((column) => measure(column, layout.colors));
    const [first] = columns;
    if (!first) return "";
    const earlier = this.#earlier;
    const goesOn =
      earlier.length === columns.length && columns.every(({ header }, at) => header === earlier[at]?.header);
    for (const [index, column] of goesOn ? columns.entries() : []) {
      column.width = Math.max(column.width, earlier[index]?.width ?? 0);
      column.right &&= earlier[index]?.right === true;
    }
    if (!fit(columns, layout)) return (earlier.length > 0 ? "\n" : "") + renderBlocks(given, layout);
    for (const column of columns) if (column.width > LONGEST_PADDING) letOverflow(column);
    this.#earlier = columns.map(({ header, width, right }) => ({ header, width, right }));

    const spaces: string[] = [];
    const blocks: string[] = [];
    if (first.header !== undefined && !goesOn) {
      blocks.push(renderRow(columns, 0, spaces));
      const rule = columns.map(({ width }) => "─".repeat(width)).join(" ".repeat(GAP));
      if (layout.width !== Infinity) blocks.push(layout.colors.dim(rule));
    }
    // Joining a few rows at a time frees their pieces while that is still cheap.
    for (let row = first.header === undefined ? 0 : 1; row < first.cells.length; ) {
      const lines: string[] = [];
      while (row < first.cells.length && lines.length < ROWS_AT_A_TIME) lines.push(renderRow(columns, row++, spaces));
      blocks.push(lines.join("\n"));
    }
    return blocks.join("\n");
  }
}

/** Sizes a column by its ordinary cells. The longer ones push the rest of their own row to the right. */
function letOverflow(column: Measured): void {
  column.width = column.widths.reduce((most, used) => (used > LONGEST_PADDING ? most : Math.max(most, used)), 0);
  column.widths = column.widths.map((used) => Math.min(used, column.width));
}
