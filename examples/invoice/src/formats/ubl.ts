// UBL 2.1 invoices and credit notes, as Peppol and XRechnung use them.
import type { Document } from "../invoice.ts";
import { exactDecimal } from "./amounts.ts";
import { calendarDate } from "./dates.ts";
import { documentOf, idsOf } from "./en16931.ts";
import { untdidType } from "./type-codes.ts";
import { all, type Parsed, required, type Syntax, textAt } from "./xml.ts";

function date(text: string): string | undefined {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)(?:Z|[+-]\d\d:\d\d)?$/.exec(text) ?? [];
  return calendarDate(Number(year), Number(month), Number(day));
}

function read({ root, lineCount, digest }: Parsed): Document {
  const code = textAt(root, `${root.name}TypeCode`);
  const coded = code ? untdidType(code) : "Invoice";
  const [party] = all(root, "AccountingSupplierParty", "Party");
  const schemes = all(party, "PartyTaxScheme");
  const scheme = schemes.find((one) => textAt(one, "TaxScheme", "ID").toUpperCase() === "VAT") ?? schemes[0];
  return documentOf({
    type: root.name === "CreditNote" ? "CreditNote" : coded,
    number: required(String, root, "ID"),
    issueDate: required(date, root, "IssueDate"),
    supplierName: textAt(party, "PartyLegalEntity", "RegistrationName") || textAt(party, "PartyName", "Name"),
    supplierTaxId: textAt(scheme, "CompanyID"),
    ids: [
      ...idsOf("legal", all(party, "PartyLegalEntity", "CompanyID")),
      ...idsOf("seller", all(party, "PartyIdentification", "ID")),
      ...idsOf("tax", all(party, "PartyTaxScheme", "CompanyID")),
    ],
    electronicAddress: all(party, "EndpointID"),
    payableAmount: required(exactDecimal, root, "LegalMonetaryTotal", "PayableAmount"),
    currency: textAt(root, "DocumentCurrencyCode"),
    paidIn: all(root, "LegalMonetaryTotal", "PayableAmount")[0]?.attributes.currencyID,
    accounts: all(root, "PaymentMeans", "PayeeFinancialAccount", "ID"),
    lineCount,
    content: digest,
  });
}

const HEADER = [
  "ID",
  "IssueDate",
  "DocumentCurrencyCode",
  "AccountingSupplierParty",
  "PaymentMeans",
  "LegalMonetaryTotal",
];

export const ubl = (root: "Invoice" | "CreditNote"): Syntax => ({
  kept: [...HEADER, `${root}TypeCode`],
  sections: [],
  line: `${root}Line`,
  read,
});
