import type { View } from "sobre";
import type { Invoice } from "./schemas.ts";

/** Below this, all eight fields would not fit on a line, and each invoice would take a block of its own. */
const WIDE = 110;

export function invoiceTable(invoices: Invoice[], view: View): string {
  if (invoices.length === 0) return view.width === Infinity ? "" : view.t("No invoices.");
  const wide = view.width >= WIDE;
  const rows = invoices.map((one) => [
    view.t(one.type),
    one.number,
    one.issueDate,
    ...(wide
      ? [one.supplierName, one.supplierTaxId || (one.supplierId ?? ""), one.lineCount]
      : [one.supplierName || one.supplierTaxId]),
    `${one.payableAmount} ${one.currency}`,
  ]);
  const header = ["Type", "Number", "Date", "Supplier", ...(wide ? ["Tax id", "Lines"] : []), "Amount"];
  return view.table(rows, {
    header: header.map((word) => view.t(word)),
    // Numbers and tax ids are names, even where all of them are digits.
    align: header.map((word) => (word === "Lines" || word === "Amount" ? "right" : "left")),
  });
}
