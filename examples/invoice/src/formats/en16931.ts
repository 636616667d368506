// What UBL and CII, the two syntaxes of the European standard EN 16931, have in common.
import { BadEntry, bare, checked, type Document } from "../invoice.ts";
import { type Role, spellId } from "../suppliers.ts";
import { type Element, textAt } from "./xml.ts";

/** The identifiers that these elements hold. One for direct debits names a creditor, who need not be the seller. */
export const idsOf = (role: Role, elements: Element[]): string[] =>
  elements
    .filter((element) => bare(textAt(element)) && element.attributes.schemeID !== "SEPA")
    .map((element) => spellId(role === "tax" ? role : element.attributes.schemeID?.trim() || role, textAt(element)));

type Fields = Omit<Document, "supplierIds" | "accounts"> & {
  /** The best first. */
  ids: string[];
  /** It may change while the seller stays the same, so it counts only if there is no other identifier. */
  electronicAddress: Element[];
  accounts: Element[];
  /** The currency that the payable amount names for itself. */
  paidIn: string | undefined;
};

export function documentOf({ ids, electronicAddress, accounts, paidIn, ...fields }: Fields): Document {
  const stated = fields.currency.toUpperCase().slice(0, 100);
  const currency = paidIn?.trim().toUpperCase() || stated;
  if (!currency) throw new BadEntry("It has no {field}.", { field: "currency" });
  const document = checked({
    ...fields,
    currency,
    supplierIds: (ids.length > 0 ? ids : idsOf("address", electronicAddress)).join("\n"),
    accounts: [...new Set(accounts.map((account) => bare(textAt(account)).toUpperCase()))]
      .filter(Boolean)
      .sort()
      .join(" "),
  });
  if (!document.supplierName && !document.supplierIds) throw new BadEntry("It has no {field}.", { field: "supplier" });
  if (stated && stated !== currency) {
    throw new BadEntry("It is in {stated}, but its PayableAmount is in {paidIn}.", { stated, paidIn: currency });
  }
  return document;
}
