// A Factur-X or ZUGFeRD invoice is a PDF with the invoice attached to it as XML. Its pages are never looked at.
import { inflateSync } from "node:zlib";
import { PDF, PdfDict, type PdfRef, PdfStream } from "@libpdf/core";
import { BadEntry, type Document, MAX_FILE_BYTES, tooLarge } from "../invoice.ts";
import { readXmlInvoice } from "./syntaxes.ts";

/** The names that the standards give the invoice. */
const STANDARD_NAME = /^(factur-x|xrechnung|zugferd-invoice)\.xml$/i;

/** The library would inflate a stream of any size. */
function contentOf(stream: PdfStream): Buffer {
  try {
    inflateSync(stream.data, { maxOutputLength: MAX_FILE_BYTES });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw tooLarge();
  }
  return Buffer.from(stream.getDecodedData());
}

async function attachedInvoices(bytes: Buffer): Promise<Buffer[]> {
  const pdf = await PDF.load(new Uint8Array(bytes));
  if (pdf.isEncrypted && !pdf.isAuthenticated) throw new BadEntry("It is protected by a password.");
  const resolve = (ref: PdfRef) => pdf.getObject(ref);
  const attached = [...pdf.getAttachments().values()].filter(({ filename }) => /\.xml$/i.test(filename));
  const standard = attached.filter(({ filename }) => STANDARD_NAME.test(filename));
  return (standard.length > 0 ? standard : attached).flatMap(({ name }) => {
    const file = pdf.context.catalog.getEmbeddedFilesTree()?.get(name);
    const streams = file instanceof PdfDict ? file.getDict("EF", resolve) : undefined;
    const stream = streams?.get("F", resolve) ?? streams?.get("UF", resolve);
    return stream instanceof PdfStream ? [contentOf(stream)] : [];
  });
}

/** There may be several, as when one invoice is attached in two versions of ZUGFeRD. */
export async function readPdf(bytes: Buffer): Promise<Document[]> {
  const invoices = await attachedInvoices(bytes).catch((error: Error) => {
    if (error instanceof BadEntry) throw error;
    throw new BadEntry("It cannot be read ({reason}).", { reason: error.message.slice(0, 200) });
  });
  if (invoices.length === 0) throw new BadEntry("It is a PDF with no Factur-X or ZUGFeRD invoice attached.");
  return invoices.map(readXmlInvoice);
}
