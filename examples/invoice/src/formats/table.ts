// Reads invoices from the rows of a CSV file or of a sheet.
import { BadEntry, bare, checked, type Document, type Found, tidy } from "../invoice.ts";
import type { Settings } from "../schemas.ts";
import { amounts, currencyIn, plainNumber, withoutExponent } from "./amounts.ts";
import { Column } from "./column.ts";
import { dates } from "./dates.ts";
import { LAYOUTS, type Layout } from "./layouts.ts";

/** A workbook knows which cells are numbers, so their decimal mark is never in doubt. */
export type Cell = string | number;

export interface Header {
  layout: Layout;
  /** As `bare` spells them. */
  headings: string[];
  /** Those that the layout needs and the row lacks. */
  missing: string[];
  /** How many of those that it needs the row has. */
  matched: number;
}

export interface Table {
  header: Header;
  /** The rows from the header on, numbered as a spreadsheet does. */
  rows(): AsyncIterable<[Cell[], number]> | Iterable<[Cell[], number]>;
  /** Throws if a row is broken in a way that only its format knows. */
  checkRow?(cells: Cell[]): void;
}

export const undecodable = (): BadEntry =>
  new BadEntry("The text is not UTF-8. Name its encoding, as in --encoding windows-1252.");

/** The layout that a row comes nearest to being the header of. */
export function asHeader(cells: Cell[]): Header {
  const headings = cells.map((cell) => bare(`${cell}`));
  const candidates = LAYOUTS.map((layout) => {
    const needed = [layout.type, ...layout.required, layout.date, layout.amount];
    const missing = needed.filter((heading) => !headings.includes(bare(heading)));
    return { layout, headings, missing, matched: needed.length - missing.length };
  });
  const whole = candidates.find(({ missing }) => missing.length === 0);
  return whole ?? candidates.reduce((best, other) => (other.matched > best.matched ? other : best));
}

/** No row is the header. `resembles` says whether one came near enough for the file to look like invoices. */
export class NoHeader extends BadEntry {
  readonly resembles: boolean;

  constructor(nearest: Header, row: number) {
    const resembles = nearest.matched > 1;
    super("The header lacks {missing}.", { missing: (resembles ? nearest : asHeader([])).missing.join(", ") });
    this.resembles = resembles;
    this.row = resembles ? row : 1;
  }
}

export function columnOf({ headings }: Header, heading: string): number {
  const at = headings.indexOf(bare(heading));
  if (at !== headings.lastIndexOf(bare(heading))) throw new BadEntry("Two columns are named {heading}.", { heading });
  return at;
}

const textOf = (cell: Cell = ""): string => (typeof cell === "number" ? plainNumber(cell) : cell);

/** Leaves out blank rows, rows of totals, and the header wherever it is repeated. */
async function* dataRows({ header, rows }: Table): AsyncGenerator<[Cell[], number]> {
  const dateAt = columnOf(header, header.layout.date);
  const typeAt = columnOf(header, header.layout.type);
  for await (const [cells, row] of rows()) {
    const first = textOf(cells.find((cell) => `${cell}`.trim()));
    const date = textOf(cells[dateAt]);
    if (!first) continue;
    // A supplier's name may begin with "Total" too, but its row has a type, and the name is not its date.
    const isTotal =
      /^(total(e|e?s)?|totaal|sum(me)?|gesamt|suma)\b/i.test(first) &&
      (first === date || [first, ""].includes(textOf(cells[typeAt])));
    const isHeaderOrTotal = !/\d/.test(date) && (isTotal || bare(date) === header.headings[dateAt]);
    if (!isHeaderOrTotal) yield [cells, row];
  }
}

function checkedText(cell: Cell, heading: string): string {
  const value = tidy(textOf(cell));
  if (value.includes("\ufffd")) throw undecodable();
  if (value.includes("\0")) throw new BadEntry("Its {heading} holds a NUL character.", { heading });
  return value;
}

/** Goes through the rows twice: first to learn how the dates and amounts are written, then to read them. */
export async function* readTable(table: Table, settings: Settings): AsyncGenerator<Found> {
  const { layout, headings } = table.header;
  const columns = new Map<string, number>();
  const cellOf = (cells: Cell[], heading: string): Cell => {
    const at = columns.get(heading) ?? columnOf(table.header, heading);
    columns.set(heading, at);
    return cells[at] ?? "";
  };

  const dateColumn = new Column(dates, settings.dateOrder);
  const amountColumn = new Column(amounts, settings.decimal);
  const named = headings.findLastIndex(Boolean) + 1;
  const fits = (cells: Cell[]): boolean =>
    cells.length === headings.length || (cells.length >= named && !cells.slice(named).some(Boolean));
  let narrowest = Number.POSITIVE_INFINITY;
  for await (const [cells] of dataRows(table)) {
    if (!fits(cells)) continue;
    narrowest = Math.min(narrowest, cells.length);
    dateColumn.observe(tidy(textOf(cellOf(cells, layout.date))));
    const amount = cellOf(cells, layout.amount);
    if (typeof amount === "string") amountColumn.observe(tidy(amount));
  }
  dateColumn.prefer(layout.dateOrder);

  function readRow(cells: Cell[]): Document {
    table.checkRow?.(cells);
    // A separator too many or too few would put values under the wrong headings. One at the end of every row does not.
    if (!fits(cells) || cells.length > Math.max(headings.length, narrowest)) {
      throw new BadEntry("It has {cells} cells, but the header has {named}.", { cells: cells.length, named });
    }
    const text = (heading: string): string => checkedText(cellOf(cells, heading), heading);
    const exact = (heading: string): string => withoutExponent(text(heading), "id") ?? text(heading);
    const issueDate = dateColumn.read(exact(layout.date));
    const amount = text(layout.amount);
    const isNumber = typeof cellOf(cells, layout.amount) === "number";
    const payableAmount = withoutExponent(amount, "amount") ?? (isNumber ? amount : amountColumn.read(amount));
    const fields = layout.read(exact, settings);
    const document = checked({ content: null, supplierIds: "", accounts: "", ...fields, issueDate, payableAmount });
    const paidIn = currencyIn(amount) ?? document.currency;
    if (paidIn === document.currency) return document;
    throw new BadEntry("It is in {stated}, but its PayableAmount is in {paidIn}.", {
      stated: document.currency,
      paidIn,
    });
  }

  for await (const [cells, row] of dataRows(table)) {
    try {
      yield { result: readRow(cells), row };
    } catch (error) {
      if (!(error instanceof BadEntry)) throw error;
      yield { result: error, row };
    }
  }
}
