// Reads every sheet of an xlsx workbook that has the header of a layout.
import { readXlsx } from "hucre/xlsx";
import { BadEntry, type Found } from "../invoice.ts";
import type { Settings } from "../schemas.ts";
import { zipFiles } from "../zip.ts";
import { asHeader, type Cell, NoHeader, readTable, type Table } from "./table.ts";

const HEADER_WITHIN = 100;
const MAX_EXPANDED_MIB = 256;

/** The xlsx library would expand parts of any size, so their sizes are first checked here. */
async function requireWorkbook(bytes: Buffer): Promise<void> {
  let expanded = 0;
  let hasWorkbook = false;
  for await (const { name, size, read } of zipFiles(bytes)) {
    expanded += size;
    if (expanded > MAX_EXPANDED_MIB * 2 ** 20) {
      throw new BadEntry("It expands to more than {limit} MiB.", { limit: MAX_EXPANDED_MIB });
    }
    hasWorkbook ||= /^xl\/workbook\d*\.xml$/i.test(name);
    await read();
  }
  if (!hasWorkbook) throw new BadEntry("A zip inside a zip or a folder must be imported by itself.");
}

async function sheetsOf(bytes: Buffer): Promise<{ name: string; rows: unknown[][] }[]> {
  try {
    await requireWorkbook(bytes);
    return (await readXlsx(bytes)).sheets;
  } catch (error) {
    if (error instanceof BadEntry) throw error;
    throw new BadEntry("It cannot be read ({reason}).", { reason: (error as Error).message.slice(0, 200) });
  }
}

function cellOf(value: unknown): Cell {
  // A sheet's dates have no time zone, and the library gives them as UTC.
  if (value instanceof Date) return value.toJSON()?.slice(0, 10) ?? "";
  return typeof value === "number" && Number.isFinite(value) ? value : `${value ?? ""}`;
}

function tableOf(rows: unknown[][]): Table {
  const headers = rows.slice(0, HEADER_WITHIN).map((row) => asHeader(row.map(cellOf)));
  const headerAt = headers.findIndex(({ missing }) => missing.length === 0);
  const header = headers[headerAt];
  if (!header) {
    const nearest = headers.reduce((best, other) => (other.matched > best.matched ? other : best));
    throw new NoHeader(nearest, headers.indexOf(nearest) + 1);
  }
  return {
    header,
    *rows() {
      for (const [at, row] of rows.entries()) if (at > headerAt) yield [row.map(cellOf), at + 1];
    },
  };
}

export async function* readWorkbook(bytes: Buffer, settings: Settings): AsyncGenerator<Found> {
  const sheets = (await sheetsOf(bytes)).filter(({ rows }) => rows.some((row) => row.some((cell) => cell !== null)));
  if (sheets.length === 0) throw new BadEntry("It is empty.");
  const asides: Found[] = [];
  for (const { name, rows } of sheets) {
    const sheet = sheets.length > 1 ? name : undefined;
    try {
      for await (const found of readTable(tableOf(rows), settings)) yield { ...found, sheet };
    } catch (error) {
      if (!(error instanceof BadEntry)) throw error;
      const found = { result: error, row: error.row, sheet };
      if (error instanceof NoHeader && !error.resembles) asides.push(found);
      else yield found;
    }
  }
  // A sheet of notes or of sums beside the invoices is no failure.
  if (asides.length === sheets.length) yield* asides;
  else for (const { sheet } of asides) yield { result: "no invoices", sheet };
}
