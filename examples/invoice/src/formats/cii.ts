// UN/CEFACT's Cross Industry Invoice, as XRechnung, Factur-X and ZUGFeRD use it.
import type { Document } from "../invoice.ts";
import { exactDecimal } from "./amounts.ts";
import { calendarDate } from "./dates.ts";
import { documentOf, idsOf } from "./en16931.ts";
import { untdidType } from "./type-codes.ts";
import { all, type Parsed, required, type Syntax, textAt } from "./xml.ts";

const NAMES = {
  context: "ExchangedDocumentContext",
  header: "ExchangedDocument",
  transaction: "SupplyChainTradeTransaction",
  agreement: "ApplicableHeaderTradeAgreement",
  settlement: "ApplicableHeaderTradeSettlement",
  totals: "SpecifiedTradeSettlementHeaderMonetarySummation",
};
type Names = typeof NAMES;

/** ZUGFeRD 1 has the same structure under earlier names. */
const EARLIER_NAMES: Names = {
  context: "SpecifiedExchangedDocumentContext",
  header: "HeaderExchangedDocument",
  transaction: "SpecifiedSupplyChainTradeTransaction",
  agreement: "ApplicableSupplyChainTradeAgreement",
  settlement: "ApplicableSupplyChainTradeSettlement",
  totals: "SpecifiedTradeSettlementMonetarySummation",
};

const PAYMENT = "SpecifiedTradeSettlementPaymentMeans";

function date(text: string): string | undefined {
  const [, year, month, day] = /^(\d{4})(\d\d)(\d\d)$/.exec(text) ?? [];
  return calendarDate(Number(year), Number(month), Number(day));
}

function read({ root, lineCount, digest }: Parsed, names: Names): Document {
  const [header] = all(root, names.header);
  const [seller] = all(root, names.transaction, names.agreement, "SellerTradeParty");
  const [settlement] = all(root, names.transaction, names.settlement);
  const [totals] = all(settlement, names.totals);
  const taxIds = all(seller, "SpecifiedTaxRegistration", "ID");
  const accounts = all(settlement, PAYMENT, "PayeePartyCreditorFinancialAccount");
  // ZUGFeRD 1 may leave out the amount due, which is then the total.
  const due = names === EARLIER_NAMES && !textAt(totals, "DuePayableAmount") ? "GrandTotalAmount" : "DuePayableAmount";
  const profile = textAt(root, names.context, "GuidelineSpecifiedDocumentContextParameter", "ID");
  return documentOf({
    type: untdidType(required(String, header, "TypeCode")),
    number: required(String, header, "ID"),
    issueDate: required(date, header, "IssueDateTime", "DateTimeString"),
    supplierName: textAt(seller, "Name") || textAt(seller, "SpecifiedLegalOrganization", "TradingBusinessName"),
    supplierTaxId: textAt(taxIds.find(({ attributes }) => attributes.schemeID === "VA") ?? taxIds[0]),
    ids: [
      ...idsOf("legal", all(seller, "SpecifiedLegalOrganization", "ID")),
      ...idsOf("seller", [...all(seller, "GlobalID"), ...all(seller, "ID")]),
      ...idsOf("tax", taxIds),
    ],
    electronicAddress: all(seller, "URIUniversalCommunication", "URIID"),
    payableAmount: required(exactDecimal, totals, due),
    currency: textAt(settlement, "InvoiceCurrencyCode"),
    paidIn: all(totals, due)[0]?.attributes.currencyID,
    accounts: accounts.flatMap((account) => [...all(account, "IBANID"), ...all(account, "ProprietaryID")].slice(0, 1)),
    // The smallest profiles leave the lines out.
    lineCount: lineCount || null,
    content: `cii ${profile.slice(0, 200)} ${digest}`,
  });
}

const syntax = (names: Names): Syntax => ({
  kept: [names.context, names.header, names.totals, "SellerTradeParty", "InvoiceCurrencyCode", PAYMENT],
  sections: [names.transaction, names.agreement, names.settlement],
  line: "IncludedSupplyChainTradeLineItem",
  read: (parsed) => read(parsed, names),
});

export const cii: Syntax = syntax(NAMES);
export const zugferd1: Syntax = syntax(EARLIER_NAMES);
