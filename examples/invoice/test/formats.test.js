import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { readEntry } from "../dist/formats/read.js";
import { importOne, office } from "./invoice.js";
import { cii, csv, HEADER, pdf, ubl, xlsx, zip } from "./samples.js";

const enveloped = (
  xml,
) => `<StandardBusinessDocument xmlns="http://www.unece.org/cefact/namespaces/StandardBusinessDocumentHeader">
  <StandardBusinessDocumentHeader><InstanceIdentifier>7</InstanceIdentifier></StandardBusinessDocumentHeader>
  ${xml.replace(/<\?xml.*?>/, "")}</StandardBusinessDocument>`;

const zugferd1 = (xml) =>
  xml
    .replace(/urn:[\w:]+:CrossIndustryInvoice:100/, "urn:ferd:CrossIndustryDocument:invoice:1p0")
    .replaceAll("CrossIndustryInvoice", "CrossIndustryDocument")
    .replaceAll(":ExchangedDocument", ":HeaderExchangedDocument")
    .replaceAll(":SupplyChain", ":SpecifiedSupplyChain")
    .replaceAll("HeaderTrade", "SupplyChainTrade")
    .replaceAll("HeaderMonetary", "Monetary")
    .replaceAll("DuePayable", "GrandTotal");

const row = (number, date, amount) => [
  "Invoice",
  number,
  date,
  "Papelería Ejemplo SL",
  "ESB00000000",
  "EUR",
  amount,
  1,
];
const sheet = (...rows) => [["Facturas"], HEADER.split(","), ...rows];

test("one invoice is the same in every format", async (t) => {
  const forms = {
    "ubl.xml": ubl("F-1"),
    "peppol.xml": enveloped(ubl("F-1")),
    "cii.xml": cii("F-1"),
    "peppol-cii.xml": enveloped(cii("F-1")),
    "factur-x.PDF": pdf({ "factur-x.xml": cii("F-1"), "timesheet.xml": "<hours/>" }),
    "zugferd-1.pdf": pdf({ "ZUGFeRD-invoice.xml": zugferd1(cii("F-1")) }),
    "any-name.pdf": pdf({ "invoice.xml": ubl("F-1") }),
    "book.xlsx": xlsx({ A: sheet(row("F-1", new Date("2026-09-14"), "121.00")) }),
    "export.txt": csv(["F-1"]).replaceAll(",", "\t"),
  };
  const expected = (await importOne(t, "a.csv", csv(["F-1"]))).items;
  for (const [name, content] of Object.entries(forms)) {
    const { items, warnings } = await importOne(t, "download", content);
    assert.deepEqual([warnings, items], [[], expected], name);
  }
  const counts = [1, Object.keys(forms).length - 1, 0];
  assert.deepEqual((await office(t, forms).load(".")).counts, counts);
  assert.deepEqual((await importOne(t, "a.zip", zip(forms))).counts, counts);
});

test("another bank account is a conflict, across syntaxes too", async (t) => {
  const files = {
    "a.xml": ubl("1", { iban: "ES00 1" }),
    "b.xml": cii("1", { iban: "ES001" }),
    "c.xml": cii("1", { iban: "ES002" }),
  };
  const { counts, warnings } = await office(t, files).load(".");
  assert.deepEqual(counts, [1, 1, 1]);
  assert.match(warnings[0], /^INVOICE_CONFLICT: c\.xml: .*accounts ES002 instead of ES001/);
});

test("a type code says what is a credit note, and one that is on no list is refused", async (t) => {
  const arca = (code) =>
    `Fecha,Tipo,Punto de Venta,Número Desde,Nro. Doc. Emisor,Denominación Emisor,Moneda,Imp. Total\n14/09/2026,${code},2,7,30111111118,UNO SA,$,1`;
  const european = {
    CreditNote: [81, 83, 261, 381, 396, 532],
    Invoice: [380, 383, 384, 389, 875],
    refused: [220, "38O"],
  };
  const argentine = { CreditNote: [3, 65, 85, 104, 197, 213], Invoice: [1, 2, 195, 201], refused: [0, 999] };
  const syntaxes = [
    [european, (code) => ubl("1", { code })],
    [european, (code) => cii("1", { code })],
    [argentine, arca],
  ];
  for (const [codesByType, write] of syntaxes) {
    for (const [type, codes] of Object.entries(codesByType)) {
      for (const code of codes) {
        const { items, warnings } = await importOne(t, "download", write(code));
        assert.equal(/is not on the list/.test(warnings[0]) ? "refused" : items[0].type, type, write(code));
      }
    }
  }
});

test("a file that may be an invoice and is not read fails the batch, and its format is named", async (t) => {
  const others = {
    "scan.pdf": [pdf(), /PDF with no Factur-X/],
    "huge.pdf": [pdf({ "factur-x.xml": Buffer.alloc(2 ** 26 + 1) }), /expands to more than 64 MiB/],
    "broken.pdf": ["%PDF-1.7", /cannot be read/],
    "it.xml": ['<p:FatturaElettronica xmlns:p="urn:example"/>', /FatturaPA/],
    "es.xsig": ['<fe:Facturae xmlns:fe="urn:example"/>', /Facturae/],
    "it.xml.p7m": ["0\x80", /CAdES/],
    "order.edi": ["UNA:+.? 'UNB+", /EDIFACT/],
    "photo.JPG": ["x", /picture/],
    "old.xls": ["x", /Save it as xlsx or CSV/],
    "unknown.bin": ["\0\x01", /not XML, PDF, CSV or xlsx/],
    "near.txt": ["type;number;currency\n", /header lacks/],
    "empty.xml": [enveloped(""), /holds no document/],
    "two.xml": [enveloped(ubl("1") + ubl("2").replace(/<\?xml.*?>/, "")), /more than one document/],
    "sums.xlsx": [xlsx({ A: [["a", 1]] }), /header lacks/],
  };
  const files = Object.fromEntries(Object.entries(others).map(([name, [content]]) => [name, content]));
  const { exitCode, counts, warnings } = await office(t, files).load(".");
  assert.deepEqual([exitCode, counts], [5, [0, 0, Object.keys(others).length]]);
  for (const [name, [, cause]] of Object.entries(others))
    assert.match(warnings.find((warning) => warning.startsWith(`INVALID_ENTRY: ${name}`)) ?? name, cause);
});

test("a workbook's numbers and dates are taken as they are, from every sheet", async (t) => {
  const book = xlsx({
    Notes: [["Checked on Monday"]],
    March: sheet(row(1, new Date("2026-03-01T23:30Z"), 1.234), row(2, 46_095, 0.1 + 0.2), row(2e15, 46_095, 1)),
    April: sheet(row(3, "1 de abril de 2026", "1.234,50"), ["Total", "", "", "", "", "", 9]),
  });
  const { items, warnings } = await importOne(t, "a.xlsx", book);
  assert.deepEqual(
    items.map(({ number, issueDate, payableAmount }) => `${number} ${issueDate} ${payableAmount}`),
    ["1 2026-03-01 1.234", "2 2026-03-14 0.3", "3 2026-04-01 1234.50"],
  );
  assert.match(
    warnings.join("\n"),
    /^INVALID_ENTRY: .*\[March\], row 5: .*rounded.*\nENTRY_IGNORED: .*\[Notes\][^\n]*$/,
  );
});

test("a damaged file of any format is read or rejected, and never crashes its reader", async () => {
  const samples = [cii("1"), pdf({ "factur-x.xml": cii("1") }), xlsx({ A: sheet(row(1, 46_095, 1)) })].map((one) =>
    Buffer.from(one),
  );
  const damaged = fc.asyncProperty(
    fc.constantFrom(...samples),
    fc.nat(),
    fc.nat(40),
    fc.uint8Array(),
    async (whole, spot, cut, insert) => {
      const at = spot % whole.length;
      const bytes = Buffer.concat([whole.subarray(0, at), insert, whole.subarray(at + cut)]);
      const results = [];
      for await (const { result } of readEntry({ name: "a", kind: "table", read: () => bytes }, {}, true))
        results.push(result);
      assert.equal(results.length, 1);
      assert.ok(results[0].code === "INVALID_ENTRY" || /^-?[\d.]+$/.test(results[0].payableAmount));
    },
  );
  await fc.assert(damaged, { seed: 42, numRuns: 400 });
});
