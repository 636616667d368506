import { type Command, list } from "sobre";
import * as v from "valibot";
import { identityOf } from "./invoice.ts";
import { invoice, ledger, ledgerErrors } from "./schemas.ts";
import { invoiceTable } from "./table.ts";

export const listInvoices: Command = list({
  summary: "List the invoices in a ledger, by type, supplier and number",
  input: v.object({ ledger }),
  flags: { ledger: { path: true } },
  item: invoice,
  errors: ledgerErrors,
  trusted: ["issueDate", "currency", "payableAmount"],
  key: identityOf,
  examples: [{ args: ["--ledger", "2025.db"] }],

  async *run(input, ctx) {
    const { readInvoices } = await import("./ledger.ts");
    yield* readInvoices(input.ledger, ctx.after ?? "", ctx);
  },

  text: ({ items }, view) => invoiceTable(items, view),
});
