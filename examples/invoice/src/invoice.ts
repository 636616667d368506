// What every format's invoices must have, and when two of them are the same.
import Big from "big.js";
import type { Invoice } from "./schemas.ts";

export type Document = Omit<Invoice, "supplierId"> & {
  /** What else it says: a digest of an XML document, after its syntax if that is not UBL, or an ARCA customer. */
  content: string | null;
  /** Every identifier of the supplier, one a line. This and `accounts` are null in a row of ledger format 1. */
  supplierIds: string | null;
  /** The bank accounts that it asks to be paid into. */
  accounts: string | null;
};

/** What a reader finds at one place in a file. */
export interface Found {
  result: Document | BadEntry | "no invoices";
  row?: number | undefined;
  sheet?: string | undefined;
}

/** Why a file or a row cannot be imported. The message is a template. */
export class BadEntry extends Error {
  readonly values: Record<string, string | number>;
  readonly code: string;
  row: number | undefined;

  constructor(message: string, values: BadEntry["values"] = {}, code = "INVALID_ENTRY") {
    super(message);
    this.values = values;
    this.code = code;
  }
}

const MAX_FIELD = 1000;
export const MAX_FILE_BYTES = 64 * 2 ** 20;

export const tooLarge = (): BadEntry => new BadEntry("It expands to more than {limit} MiB.", { limit: 64 });

export const tidy = (text: string): string => text.replace(/\s+/g, " ").trim().normalize();

/** Only the letters and digits, in one case and without accents. */
export const bare = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toLowerCase();

export function checked(document: Document): Document {
  for (const [field, value] of Object.entries(document)) {
    if (typeof value === "string" && value.length > MAX_FIELD) {
      throw new BadEntry("Its {field} is longer than {limit} characters.", { field, limit: MAX_FIELD });
    }
  }
  if (!document.number) throw new BadEntry("It has no {field}.", { field: "number" });
  if (!/^[A-Z]{3}$/.test(document.currency)) {
    throw new BadEntry('The currency "{value}" is not a three-letter code.', { value: document.currency });
  }
  return document;
}

type Named = Pick<Invoice, "type" | "number" | "supplierName" | "supplierTaxId" | "supplierId">;

/** The supplier is its tax id however that is punctuated, or else its name and whatever other id it has. */
export function identityOf({ type, number, supplierName, supplierTaxId, supplierId }: Named): string {
  return `${type} ${bare(supplierTaxId) || `"${supplierName.toLowerCase()}"${bare(supplierId ?? "")}`} ${number}`;
}

/** The field that tells namesakes apart, for a supplier with no tax id. */
export function supplierIdOf(document: Pick<Document, "supplierTaxId" | "supplierIds">): Pick<Invoice, "supplierId"> {
  const supplierId = document.supplierIds?.split("\n")[0];
  return supplierId && !bare(document.supplierTaxId) ? { supplierId } : {};
}

/** Digests can be compared only within one syntax and profile, whose name comes before them. */
const syntaxOf = (content: string): string => content.slice(0, content.lastIndexOf(" ") + 1);

/** The fields that differ. What only one of the two knows is no difference. */
export function differences(ours: Document, earlier: Document): (keyof Document)[] {
  const differs = {
    type: ours.type !== earlier.type,
    issueDate: ours.issueDate !== earlier.issueDate,
    supplierName: ours.supplierName && earlier.supplierName && bare(ours.supplierName) !== bare(earlier.supplierName),
    currency: ours.currency !== earlier.currency,
    payableAmount: !Big(ours.payableAmount).eq(earlier.payableAmount),
    lineCount: ours.lineCount !== null && earlier.lineCount !== null && ours.lineCount !== earlier.lineCount,
    accounts: ours.accounts && earlier.accounts && ours.accounts !== earlier.accounts,
  };
  const fields = (Object.keys(differs) as (keyof typeof differs)[]).filter((field) => differs[field]);
  if (fields.length > 0 || !ours.content || !earlier.content) return fields;
  return syntaxOf(ours.content) === syntaxOf(earlier.content) && ours.content !== earlier.content ? ["content"] : [];
}
