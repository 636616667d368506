import { isUtf8 } from "node:buffer";
import { Readable } from "node:stream";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { CsvError, parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { BadEntry, type Found, tidy } from "../invoice.ts";
import type { Settings } from "../schemas.ts";
import { dates } from "./dates.ts";
import { asHeader, type Cell, columnOf, type Header, NoHeader, readTable, undecodable } from "./table.ts";

interface Csv {
  header: Header;
  delimiter: string;
  headerRow: number;
  /** The file from the header on, in UTF-8. */
  bytes: Buffer;
}

const DELIMITERS = [",", ";", "\t", "|"];
const HEADER_WITHIN = 64 * 1024;
const LENIENT = { relax_column_count: true, relax_quotes: true, ltrim: true, record_delimiter: ["\r\n", "\n", "\r"] };

const atRow = (row: number, error: BadEntry): BadEntry => Object.assign(error, { row });

/** A stray quote runs on to the next one, and makes one record of several rows. Each of them has a date in its place. */
function requireOneRow(cells: Cell[], { header, delimiter }: Csv): void {
  if (!cells.some((cell) => /[\r\n]/.test(`${cell}`))) return;
  const dateAt = columnOf(header, header.layout.date);
  const hasDate = (line: string): boolean => {
    const cell = tidy(line.split(delimiter)[dateAt]?.replaceAll('"', "").slice(0, 100) ?? "");
    return dates.styles.some((style) => dates.read(cell, style));
  };
  const lines = cells.join(delimiter).split(/[\r\n]+/);
  const count = lines.filter(hasDate).length;
  if (count > 1) throw new BadEntry("A quote in it is not closed, so {count} rows read as one.", { count });
}

/** The first line that holds a layout's headings, under any separator. What is above it is a title. */
function findHeader(text: string): Csv {
  let nearest = { header: asHeader([]), row: 1, line: "" };
  let row = 0;
  for (const { 1: line = "", index: offset } of text.slice(0, HEADER_WITHIN).matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    row++;
    for (const delimiter of DELIMITERS.filter((one) => line.includes(one))) {
      const [cells = []] = parseAll(line, { ...LENIENT, delimiter, skip_records_with_error: true });
      const header = asHeader(cells);
      if (header.missing.length === 0) {
        return { header, delimiter, headerRow: row, bytes: Buffer.from(text.slice(offset)) };
      }
      if (header.matched > nearest.header.matched) nearest = { header, row, line };
    }
  }
  if (!text.trim()) throw new BadEntry("It is empty.");
  if (nearest.line.includes("\ufffd") || text.includes("\0")) throw atRow(nearest.row, undecodable());
  throw new NoHeader(nearest.header, nearest.row);
}

async function* rowsOf({ bytes, delimiter, headerRow }: Csv): AsyncGenerator<[string[], number]> {
  function* pieces(): Generator<Buffer> {
    for (let at = 0; at < bytes.length; at += 16_384) yield bytes.subarray(at, at + 16_384);
  }
  const parser = Readable.from(pieces()).pipe(parse({ ...LENIENT, delimiter, max_record_size: 1e6 }));
  let row = headerRow;
  try {
    for await (const cells of parser as AsyncIterable<string[]>) yield [cells, row++];
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const reason = error.message.replace(/:.*/s, "");
    throw atRow(headerRow + parser.info.records, new BadEntry("It is not valid CSV ({reason}).", { reason }));
  }
}

export function readCsv(bytes: Buffer, settings: Settings): AsyncGenerator<Found> {
  const csv = findHeader(legacyHookDecode(bytes, isUtf8(bytes) ? "utf-8" : settings.encoding));
  const checkRow = (cells: Cell[]): void => requireOneRow(cells, csv);
  return readTable({ header: csv.header, rows: () => rowsOf(csv), checkRow }, settings);
}
