// Chooses the reader of a file, by its first bytes where they tell. Each reader is loaded when its first file turns up.
import { BadEntry, type Found } from "../invoice.ts";
import type { Settings } from "../schemas.ts";
import type { Entry } from "../source.ts";

function once<Module>(load: () => Promise<Module>): () => Promise<Module> {
  let loading: Promise<Module> | undefined;
  return () => (loading ??= load());
}

const syntaxes = once(() => import("./syntaxes.ts"));
const pdf = once(() => import("./pdf.ts"));
const csv = once(() => import("./csv.ts"));
const workbook = once(() => import("./workbook.ts"));

const OTHER_WORKBOOK = /\.(xls|xlsb|ods|numbers)$/i;

/** Formats that are not read, by extension, so that a refusal can name them. */
const OTHERS: [RegExp, string][] = [
  [/\.p7m$/i, "CAdES (.p7m)"],
  [/\.(docx?|odt|rtf|pages)$/i, "word processor"],
  [/\.(jpe?g|png|tiff?|heic|webp|gif|bmp)$/i, "picture"],
  [/\.(eml|msg)$/i, "e-mail"],
  [/\.html?$/i, "HTML"],
  [/\.json$/i, "JSON"],
  [/\.(7z|rar|tar|t?gz)$/i, "archive"],
];

function refusalOf(name: string, start: string): BadEntry | undefined {
  if (OTHER_WORKBOOK.test(name) || (/\.xls[xm]$/i.test(name) && start.startsWith("\xd0\xcf"))) {
    return new BadEntry("This kind of workbook is not read. Save it as xlsx or CSV, with no password.");
  }
  const format = /^UN[AB][:+]/.test(start) ? "EDIFACT" : OTHERS.find(([pattern]) => pattern.test(name))?.[1];
  if (format) return new BadEntry("It is in the {format} format, which is not read. Ask for UBL or CII.", { format });
}

async function* readText({ name }: Entry, bytes: Buffer, settings: Settings, alone: boolean): AsyncGenerator<Found> {
  const { NoHeader } = await import("./table.ts");
  try {
    yield* (await csv()).readCsv(bytes, settings);
  } catch (error) {
    if (alone || /\.[ct]sv$/i.test(name) || !(error instanceof BadEntry)) throw error;
    if (error instanceof NoHeader && error.resembles) throw error;
    if (/\.txt$/i.test(name) && (error instanceof NoHeader || bytes.length === 0)) yield { result: "no invoices" };
    else throw new BadEntry("It is not XML, PDF, CSV or xlsx.");
  }
}

async function* readByFormat(entry: Entry, settings: Settings, alone: boolean): AsyncGenerator<Found> {
  const { name } = entry;
  const bytes = await entry.read();
  const start = bytes.toString("latin1", 0, 64);
  const refusal = refusalOf(name, start);
  if (start.startsWith("%PDF-") || /\.pdf$/i.test(name)) {
    for (const result of await (await pdf()).readPdf(bytes)) yield { result };
  } else if (refusal) throw refusal;
  else if (/^PK[^ -~]/.test(start)) yield* (await workbook()).readWorkbook(bytes, settings);
  else if (/\.xml$/i.test(name) || /^[^!-~]*</.test(start)) yield { result: (await syntaxes()).readXmlInvoice(bytes) };
  else yield* readText(entry, bytes, settings, alone);
}

/** `alone` says that the file was named by itself, and so is meant to hold invoices whatever it is called. */
export async function* readEntry(entry: Entry, settings: Settings, alone: boolean): AsyncGenerator<Found> {
  try {
    if (entry.kind === "aside") yield { result: "no invoices" };
    else if (entry.kind === "zip") throw new BadEntry("A zip inside a zip or a folder must be imported by itself.");
    else yield* readByFormat(entry, settings, alone);
  } catch (error) {
    if (!(error instanceof BadEntry)) throw error;
    yield { result: error, row: error.row };
  }
}
