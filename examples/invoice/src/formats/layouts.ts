// The layouts of a table. Headings are compared as `bare` spells them.
import { BadEntry, bare } from "../invoice.ts";
import type { Invoice, Settings } from "../schemas.ts";
import { currencyCode } from "./amounts.ts";
import { arcaType } from "./type-codes.ts";

type Fields = Omit<Invoice, "issueDate" | "payableAmount"> & { content?: string };

export interface Layout {
  /** The headings that it needs, besides those of the type, the date and the amount. */
  required: readonly string[];
  type: string;
  date: string;
  amount: string;
  dateOrder?: "dmy";
  read(cell: (heading: string) => string, settings: Settings): Fields;
}

const TYPES = new Map<string, Invoice["type"]>([
  ["invoice", "Invoice"],
  ["creditnote", "CreditNote"],
]);

function whole(text: string, field: string): number {
  const digits = /^(\d{1,15}|\d{1,3}(?:[., ]\d{3}){1,4})(?:[.,]00?)?$/.exec(text)?.[1]?.replace(/\D/g, "");
  if (!digits) throw new BadEntry('Its {field} "{value}" is not valid.', { field, value: text.slice(0, 100) });
  return Number(digits);
}

/** Saved as a number, an id gains decimals that would make it another supplier's. */
const withoutDecimals = (text: string): string => text.replace(/^(\d+|\d{1,3}(?:[., ]\d{3})+)[.,]00?$/, "$1");
/** A word for "none" would make one supplier of all who have no id. */
const taxId = (text: string): string => (/^(na|nd|nan|none|null|0?)$/.test(bare(text)) ? "" : withoutDecimals(text));
const cuit = (text: string): string => withoutDecimals(text).replace(/[-., ]/g, "");

const plain: Layout = {
  required: ["number", "supplierName", "currency"],
  type: "type",
  date: "issueDate",
  amount: "payableAmount",
  read(cell) {
    const type = TYPES.get(bare(cell("type")));
    const supplierName = cell("supplierName");
    const supplierTaxId = taxId(cell("supplierTaxId"));
    if (!type) {
      throw new BadEntry('The type "{type}" is not Invoice or CreditNote.', { type: cell("type").slice(0, 100) });
    }
    if (!supplierName && !supplierTaxId) throw new BadEntry("It has no {field}.", { field: "supplier" });
    const lineCount = cell("lineCount") ? whole(cell("lineCount"), "lineCount") : null;
    const currency = currencyCode(cell("currency"));
    return { type, number: cell("number"), supplierName, supplierTaxId, currency, lineCount };
  },
};

const ARCA_CURRENCIES: Record<string, string> = { $: "ARS", PES: "ARS", DOL: "USD" };

/** "Mis Comprobantes". An export of received vouchers names their issuer; in one of issued vouchers, that is the user. */
function arca(date: string, kind: string, party: "Emisor" | "Receptor"): Layout {
  return {
    required: ["Punto de Venta", "Número Desde", `Nro. Doc. ${party}`, `Denominación ${party}`, "Moneda"],
    type: kind,
    date,
    amount: "Imp. Total",
    read(cell, { supplierName = "", supplierTaxId = "" }) {
      const code = whole(cell(kind).replace(/ ?-.*/, ""), "Tipo");
      const padded = (value: number, width: number): string => `${value}`.padStart(width, "0");
      const first = whole(cell("Número Desde"), "Número Desde");
      const last = cell("Número Hasta") ? whole(cell("Número Hasta"), "Número Hasta") : first;
      // Each kind of voucher is numbered by itself at each point of sale, so both are part of the number.
      const series = `${padded(code, 3)}-${padded(whole(cell("Punto de Venta"), "Punto de Venta"), 5)}`;
      const currency = cell("Moneda").toUpperCase();
      if (party === "Emisor") {
        [supplierName, supplierTaxId] = [cell("Denominación Emisor"), cuit(cell("Nro. Doc. Emisor"))];
        if (!supplierName && !supplierTaxId) throw new BadEntry("It has no {field}.", { field: "supplier" });
      }
      return {
        type: arcaType(code),
        number: `${series}-${padded(first, 8)}${last > first ? `/${padded(last, 8)}` : ""}`,
        supplierName,
        supplierTaxId,
        currency: ARCA_CURRENCIES[currency] ?? currencyCode(currency),
        lineCount: null,
        // With no supplier to tell them apart, two companies' vouchers must not pass for duplicates.
        ...(party === "Receptor" && { content: cuit(cell("Nro. Doc. Receptor")) }),
      };
    },
  };
}

export const LAYOUTS: readonly Layout[] = [
  plain,
  ...(["Emisor", "Receptor"] as const).flatMap((party) => [
    arca("Fecha de Emisión", "Tipo de Comprobante", party),
    { ...arca("Fecha", "Tipo", party), dateOrder: "dmy" as const },
  ]),
];
