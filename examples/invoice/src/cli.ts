import { type Tool, tool } from "sobre";
import { importInvoices } from "./import.ts";
import { listInvoices } from "./list.ts";

export const cli: Tool = tool({
  name: "invoice",
  version: "1.0.0",
  summary: "Load invoices into a ledger, each of them once",
  commands: { import: importInvoices, list: listInvoices },
  translations: { es: () => import("./spanish.ts") },
});
