import type { PlanContext } from "sobre";
import * as v from "valibot";

export const described = <S extends v.GenericSchema>(schema: S, text: string) => v.pipe(schema, v.description(text));
export const path = v.pipe(v.string(), v.nonEmpty());
export const count = v.pipe(v.number(), v.integer(), v.minValue(0));

export const ledger = v.optional(described(path, "The ledger, a SQLite file"), "./invoices.db");

export const invoice = v.object({
  type: v.picklist(["Invoice", "CreditNote"]),
  number: v.string(),
  issueDate: described(v.string(), "YYYY-MM-DD"),
  supplierName: v.string(),
  supplierTaxId: described(v.string(), "Empty if the document gives none"),
  supplierId: v.optional(described(v.string(), "Another identifier, as scheme:value, if there is no tax id")),
  currency: described(v.string(), "An ISO 4217 code"),
  payableAmount: described(v.string(), "An exact decimal, with a point"),
  lineCount: described(v.nullable(count), "Null if the document does not say"),
});
export type Invoice = v.InferOutput<typeof invoice>;

/** What a CSV file or a sheet may leave open. */
export const settings = v.object({
  dateOrder: v.optional(described(v.picklist(["dmy", "mdy", "ymd"]), "How to read a CSV date such as 01/02/2026")),
  decimal: v.optional(described(v.picklist(["point", "comma"]), "The decimal mark of a CSV amount such as 1,234")),
  encoding: v.optional(described(v.string(), "The encoding of CSV that is not UTF-8, such as windows-1252")),
  supplierName: v.optional(described(v.string(), "Your name, for ARCA's list of issued invoices")),
  supplierTaxId: v.optional(described(v.string(), "Your CUIT, for ARCA's list of issued invoices")),
});
export type Settings = v.InferOutput<typeof settings>;

export const ledgerErrors = {
  LEDGER_NOT_FOUND: { exit: 3, retryable: false, summary: "The ledger does not exist" },
  NOT_A_LEDGER: { exit: 3, retryable: false, summary: "The file is something else, or is damaged" },
  LEDGER_TOO_NEW: { exit: 3, retryable: false, summary: "A later version of this tool wrote the ledger" },
  LEDGER_BUSY: { exit: 3, retryable: true, summary: "Another program holds the ledger" },
  LEDGER_UNAVAILABLE: { exit: 3, retryable: false, summary: "The ledger cannot be opened or written" },
  DISK_FULL: { exit: 3, retryable: true, summary: "There is no room for the ledger or for temporary files" },
} as const;
export type LedgerContext = Pick<PlanContext<keyof typeof ledgerErrors>, "error" | "defer">;

export const importErrors = {
  ...ledgerErrors,
  SOURCE_NOT_FOUND: { exit: 3, retryable: false, summary: "The file or folder does not exist" },
  SOURCE_UNREADABLE: { exit: 3, retryable: false, summary: "The file, folder or zip cannot be opened" },
  SOURCE_CHANGED: { exit: 3, retryable: false, summary: "The invoices are not those that were planned" },
  LEDGER_CHANGED: { exit: 3, retryable: false, summary: "Another run changed which invoices are in conflict" },
} as const;
export type ImportContext = PlanContext<keyof typeof importErrors>;
