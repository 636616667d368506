import { deflateSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";

const UBL = "urn:oasis:names:specification:ubl:schema:xsd";

/** A made-up UBL document. */
export function ubl(number, { type = "Invoice", amount = "121.00", lines = 1, note = "", ...more } = {}) {
  const { name = "Papelería Ejemplo SL", taxId = "ESB00000000", party = "", code, iban } = more;
  const typeCode = code ? `<cbc:${type}TypeCode>${code}</cbc:${type}TypeCode>` : "";
  const account = `<cac:PayeeFinancialAccount><cbc:ID>${iban}</cbc:ID></cac:PayeeFinancialAccount>`;
  const line = (_, at) => `
  <cac:${type}Line>
    <cbc:ID>${at + 1}</cbc:ID>
    <cbc:LineExtensionAmount currencyID="EUR">100.00</cbc:LineExtensionAmount>
    <cac:Item><cbc:Name>Sobres, caja de 500</cbc:Name></cac:Item>
    <cac:Price><cbc:PriceAmount currencyID="EUR">100.00</cbc:PriceAmount></cac:Price>
  </cac:${type}Line>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<${type} xmlns="${UBL}:${type}-2"
    xmlns:cac="${UBL}:CommonAggregateComponents-2"
    xmlns:cbc="${UBL}:CommonBasicComponents-2">
  <cbc:ID>${number}</cbc:ID>
  <cbc:IssueDate>2026-09-14</cbc:IssueDate>${typeCode}
  <cbc:Note>${note}</cbc:Note>
  <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>
  <cac:AccountingSupplierParty>
    <cac:Party>${party}
      <cac:PartyTaxScheme>
        <cbc:CompanyID>${taxId}</cbc:CompanyID>
        <cac:TaxScheme><cbc:ID>VAT</cbc:ID></cac:TaxScheme>
      </cac:PartyTaxScheme>
      <cac:PartyLegalEntity><cbc:RegistrationName>${name}</cbc:RegistrationName></cac:PartyLegalEntity>
    </cac:Party>
  </cac:AccountingSupplierParty>${iban ? `<cac:PaymentMeans>${account}</cac:PaymentMeans>` : ""}
  <cac:LegalMonetaryTotal><cbc:PayableAmount currencyID="EUR">${amount}</cbc:PayableAmount></cac:LegalMonetaryTotal>${Array.from({ length: lines }, line).join("")}
</${type}>
`;
}

/** The same made-up invoice in CII. */
export function cii(
  number,
  { code = 380, amount = "121.00", lines = 1, taxId = "ESB00000000", party = "", iban = "" } = {},
) {
  const standard = "urn:un:unece:uncefact:data:standard";
  return `<?xml version="1.0" encoding="UTF-8"?>
<rsm:CrossIndustryInvoice xmlns:rsm="${standard}:CrossIndustryInvoice:100"
    xmlns="${standard}:ReusableAggregateBusinessInformationEntity:100" xmlns:udt="${standard}:UnqualifiedDataType:100">
  <rsm:ExchangedDocument>
    <ID>${number}</ID>
    <TypeCode>${code}</TypeCode>
    <IssueDateTime><udt:DateTimeString format="102">20260914</udt:DateTimeString></IssueDateTime>
  </rsm:ExchangedDocument>
  <rsm:SupplyChainTradeTransaction>
    ${"<IncludedSupplyChainTradeLineItem><Name>Sobres, caja de 500</Name></IncludedSupplyChainTradeLineItem>".repeat(lines)}
    <ApplicableHeaderTradeAgreement>
      <SellerTradeParty>${party}
        <Name>Papelería Ejemplo SL</Name>
        <SpecifiedTaxRegistration><ID schemeID="VA">${taxId}</ID></SpecifiedTaxRegistration>
      </SellerTradeParty>
      <BuyerTradeParty><Name>Cliente de Muestra SA</Name></BuyerTradeParty>
    </ApplicableHeaderTradeAgreement>
    <ApplicableHeaderTradeSettlement>
      <InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
      <SpecifiedTradeSettlementPaymentMeans>
        <PayeePartyCreditorFinancialAccount><IBANID>${iban}</IBANID></PayeePartyCreditorFinancialAccount>
      </SpecifiedTradeSettlementPaymentMeans>
      <SpecifiedTradeSettlementHeaderMonetarySummation>
        <DuePayableAmount>${amount}</DuePayableAmount>
      </SpecifiedTradeSettlementHeaderMonetarySummation>
    </ApplicableHeaderTradeSettlement>
  </rsm:SupplyChainTradeTransaction>
</rsm:CrossIndustryInvoice>
`;
}

/** A PDF of one blank page, with these files attached. */
export function pdf(attachments = {}) {
  const files = Object.entries(attachments).map(([name, text]) => [name, deflateSync(text).toString("latin1")]);
  const names = files.map(([name], at) => `(${name}) ${4 + 2 * at} 0 R`).join(" ");
  const objects = [
    `<</Type/Catalog/Pages 2 0 R/Names<</EmbeddedFiles<</Names[${names}]>>>>>>`,
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]>>",
    ...files.flatMap(([name, data], at) => [
      `<</Type/Filespec/F(${name})/EF<</F ${5 + 2 * at} 0 R>>>>`,
      `<</Type/EmbeddedFile/Filter/FlateDecode/Length ${data.length}>>\nstream\n${data}\nendstream`,
    ]),
  ];
  let [body, table] = ["%PDF-1.7\n", `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  for (const [at, object] of objects.entries()) {
    table += `${`${body.length}`.padStart(10, "0")} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + table + trailer, "latin1");
}

/** A workbook of these sheets, by name. A Date is stored as a spreadsheet does: a number of days with a date's format. */
export function xlsx(sheets) {
  const formats = "http://schemas.openxmlformats.org";
  const [main, links] = [`${formats}/spreadsheetml/2006/main`, `${formats}/officeDocument/2006/relationships`];
  const relationships = (targets) => `<Relationships xmlns="${formats}/package/2006/relationships">
    ${targets.map(([type, to], at) => `<Relationship Id="r${at}" Type="${links}/${type}" Target="${to}"/>`).join("")}
  </Relationships>`;
  function cell(value) {
    if (value instanceof Date) return `<c s="1"><v>${value / 864e5 + 25_569}</v></c>`;
    return typeof value === "number" ? `<c><v>${value}</v></c>` : `<c t="inlineStr"><is><t>${value}</t></is></c>`;
  }
  const names = Object.keys(sheets);
  const parts = Object.values(sheets).map((rows, at) => [
    `xl/sheet${at}.xml`,
    `<worksheet xmlns="${main}"><sheetData>${rows.map((row) => `<row>${row.map(cell).join("")}</row>`).join("")}</sheetData></worksheet>`,
  ]);
  return zip({
    "[Content_Types].xml": `<Types xmlns="${formats}/package/2006/content-types"/>`,
    "_rels/.rels": relationships([["officeDocument", "xl/workbook.xml"]]),
    "xl/_rels/workbook.xml.rels": relationships([
      ...names.map((_, at) => ["worksheet", `sheet${at}.xml`]),
      ["styles", "styles.xml"],
    ]),
    "xl/workbook.xml": `<workbook xmlns="${main}" xmlns:r="${links}"><sheets>
      ${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`).join("")}</sheets></workbook>`,
    "xl/styles.xml": `<styleSheet xmlns="${main}"><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(parts),
  });
}

export function zip(files, options) {
  const entries = Object.entries(files).map(([name, data]) => [name, typeof data === "string" ? strToU8(data) : data]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { mtime: "2026-09-30T12:00:00", ...options }));
}

export const HEADER = "type,number,issueDate,supplierName,supplierTaxId,currency,payableAmount,lineCount";

/** A plain CSV file of invoices with these numbers. */
export const csv = (numbers, amount = "121.00") =>
  [
    HEADER,
    ...numbers.map((number) => `Invoice,${number},2026-09-14,Papelería Ejemplo SL,ESB00000000,EUR,${amount},1`),
    "",
  ].join("\n");
