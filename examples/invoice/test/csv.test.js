import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { amounts } from "../dist/formats/amounts.js";
import { Column } from "../dist/formats/column.js";
import { dates } from "../dist/formats/dates.js";
import { importOne, office } from "./invoice.js";
import { csv, HEADER, ubl } from "./samples.js";

const fixture = (name) => readFileSync(new URL(`../fixture/${name}`, import.meta.url), "utf8");
const table = (...rows) =>
  [HEADER, ...rows.map(([date, amount], at) => `Invoice,${at + 1},"${date}",Ñu SA,,EUR,"${amount}",1`)].join("\n");
const values = ({ items }) => items.map(({ issueDate, payableAmount }) => [issueDate, payableAmount]);
const cells = ({ items }) => items.map((item) => Object.values(item).join("|"));

test("a file as people save it gives the clean file's invoices", async (t) => {
  const clean = fixture("facturas.csv");
  const separated = (separator) => clean.replace(/,(?! )/g, separator);
  const forms = {
    european: separated(";")
      .replace(/\.(\d\d;)/g, ",$1")
      .replace("1234,", "1.234,")
      .replace(/(\d{4})-(\d\d)-(\d\d)/g, "$3/$2/$1"),
    american: clean.replace("1234.50", '"$1,234.50"').replace(/20(\d\d)-(\d\d)-(\d\d)/g, "$2/$3/$1 0:00"),
    tabs: Buffer.from(`\ufeff${separated("\t")}`, "utf16le"),
    bars: separated(" | ").replace('" |', '"|').replaceAll("\n", "\r"),
    windows: `\ufeffsep=,\r\n${clean.replaceAll("\n", ",\r\n")}`,
    titled: `"Facturas; 2025, T4\n\n${clean.replaceAll("\n", "\n,,,,,,,\n\n")}Total,,,,,,13358.90,\n`,
    headings: clean.replace(
      HEADER,
      "TYPE,Number,Issue Date,supplier_name,SUPPLIER TAX ID,Currency,payable-amount,Line_Count",
    ),
    repeated: `${clean}${HEADER}\n`.replace("CreditNote", "credit note").replace("USD", "usd"),
  };
  const expected = await importOne(t, "a.csv", clean);
  assert.equal(cells(expected).at(-1), "Invoice|0047|2025-11-28|Muestra, Prueba y Cía|ESB11111111|EUR|89.90|1");
  for (const [form, content] of Object.entries(forms)) {
    const { items, warnings } = await importOne(t, "A.CSV", content);
    assert.deepEqual([warnings, items], [[], expected.items], form);
  }
});

test("any row settles how its whole column is read", async (t) => {
  const read = async (...rows) => values(await importOne(t, "a.csv", table(...rows)))[0];
  assert.deepEqual(await read(["01/02/2026", "1,234"], ["13/02/26", "5,50"]), ["2026-02-01", "1.234"]);
  assert.deepEqual(await read(["01/02/2026", "1,234"], ["02/13/2026", "5.50"]), ["2026-01-02", "1234"]);
  assert.deepEqual(await read(["01.02.2026", "(1 234,50 €)"]), ["2026-02-01", "-1234.50"]);
  assert.deepEqual(await read(["1 de febrero de 2026", "0,125"]), ["2026-02-01", "0.125"]);
  assert.deepEqual(await read(["Feb 1st, 2026", "1,23,456.00"]), ["2026-02-01", "123456.00"]);
});

test("what stays ambiguous names the file, the row and the option that settles it", async (t) => {
  const content = `Title\n\n${table(["01/02/2026", "5"], ["2026-03-04", "1.234"], ["05/05/2026", "7"])}`;
  const { exitCode, counts, warnings } = await importOne(t, "a.csv", content);
  assert.deepEqual([exitCode, counts], [5, [1, 0, 2]]);
  assert.match(warnings[0], /^AMBIGUOUS_VALUE: .*a\.csv, row 4: .*01\/02\/2026.*--date-order dmy for 2026-02-01/);
  assert.match(warnings[1], /^AMBIGUOUS_VALUE: .*a\.csv, row 5: .*1\.234.*--decimal comma for 1234/);
  const settled = await importOne(t, "a.csv", content, "--date-order", "mdy", "--decimal", "comma");
  assert.deepEqual(values(settled).join(" "), "2026-01-02,5 2026-03-04,1234 2026-05-05,7");
  const mixed = table(["13/01/2026", "1.50"], ["01/13/2026", "1,50"], ["01/02/2026", "1"], ["2026-01-01", "1,500"]);
  assert.deepEqual((await importOne(t, "a.csv", mixed)).counts, [2, 0, 2]);
});

test("text that is not UTF-8 is read only in the encoding that is named", async (t) => {
  const content = Buffer.from(table(["2026-01-02", "\x805"]), "latin1");
  assert.match((await importOne(t, "a.csv", content)).warnings[0], /a\.csv, row 2: .*not UTF-8.*--encoding/);
  const arca = Buffer.from(fixture("recibidos.csv"), "latin1");
  assert.match((await importOne(t, "a.csv", arca)).warnings[0], /a\.csv, row 1: .*not UTF-8.*--encoding/);
  const { load, list } = office(t, { "old.csv": content, "new.csv": csv(["F-1"]) });
  assert.equal((await load(".", "--encoding", "klingon")).exitCode, 2);
  await load(".", "--encoding", "windows-1252");
  assert.deepEqual(
    (await list()).map((item) => item.supplierName),
    ["Ñu SA", "Papelería Ejemplo SL"],
  );
});

test("a row or a file that cannot be trusted is rejected with the cause", async (t) => {
  const good = csv(["1", "2"]);
  const cases = [
    [good.replace("121.00", "121,00"), 1, /row 2: It has 9 cells/],
    [good.replace("121.00,1", "121,00,"), 1, /row 2: It has 9 cells/],
    [good.slice(0, -7), 1, /row 3: It has 7 cells/],
    [good.replace("ESB00000000", "2.01235E+10"), 1, /row 2: A spreadsheet has rounded/],
    [good.replace("Invoice", "Receipt"), 1, /row 2: The type "Receipt"/],
    [good.replace("EUR", "euros"), 1, /row 2: The currency/],
    [good.replace("09-14", "09-31"), 1, /row 2: "2026-09-31" is not a valid date/],
    [good.replace("Invoice,2", 'Invoice,"2'), 0, /row 3: It is not valid CSV \(Quote Not Closed\)/],
    [good.replace("payableAmount", "sum"), 0, /row 1: The header lacks payableAmount/],
    [good.replace("lineCount", "Payable Amount"), 0, /Two columns are named payableAmount/],
  ];
  for (const [content, imported, cause] of cases) {
    const { exitCode, counts, warnings } = await importOne(t, "a.csv", content);
    assert.match(warnings.join("\n"), cause);
    assert.deepEqual([exitCode, counts], [5, [imported, 0, 1]], `${cause}`);
  }
});

test("a stray quote never makes one invoice of several rows", async (t) => {
  const name = "Papelería Ejemplo SL";
  const rows = csv(["1", "2", "3", "4"]).split("\n");
  const stray = rows.with(1, rows[1].replace(name, '"Uno')).with(3, rows[3].replace(name, 'Tres"'));
  const { counts, warnings } = await importOne(t, "a.csv", stray.join("\n"));
  assert.deepEqual(counts, [1, 0, 1]);
  assert.match(warnings[0], /row 2: A quote in it is not closed, so 3 rows/);
  const noted = `${HEADER},note\n${rows[1]},"Due:\n2026-10-14, or, if late, 2026-11-14"`;
  assert.deepEqual((await importOne(t, "a.csv", noted)).counts, [1, 0, 0]);
});

test("a supplier called Total is not taken for a row of totals", async (t) => {
  const content = "supplierName,type,number,issueDate,currency,payableAmount\nTotal SA,Invoice,1,,EUR,5\nTotal,,,,,5";
  assert.deepEqual((await importOne(t, "a.csv", content)).counts, [0, 0, 1]);
});

test("a row of totals that adds up ARCA's type codes too is skipped", async (t) => {
  const { counts } = await importOne(
    t,
    "a.csv",
    `${fixture("recibidos.csv").trimEnd()}\nTotal;5;18${";".repeat(27)}9\n`,
  );
  assert.deepEqual(counts, [3, 0, 0]);
});

test("an empty cell or file is called that", async (t) => {
  assert.match((await importOne(t, "a.csv", "\n")).warnings[0], /a\.csv: It is empty\.$/);
  const { warnings } = await importOne(t, "a.csv", fixture("facturas.csv").replace("1234.50", ""));
  assert.match(warnings[0], /row 2: It has no amount\.$/);
});

test("cells are read as spreadsheets save them", async (t) => {
  const read = async (date, amount) => {
    const result = await importOne(t, "a.csv", table([date, amount]).replace("EUR", "€"));
    return result.warnings[0] ?? values(result).join();
  };
  const forms = [
    ["46095", "1.234,-", "1234.00"],
    ["46095,75", "1,23450E+03", "1234.50"],
    ["14. März 2026", "1.2345e3", "1234.5"],
    ["Samstag, 14. Mrz 2026", "-1'234.– €", "-1234.00"],
    ["14-mar-26", "EUR 5,50", "5.50"],
    ["14 marca 2026 r.", "5,50EUR", "5.50"],
  ];
  for (const [date, amount, value] of forms) assert.equal(await read(date, amount), `2026-03-14,${value}`);
  assert.match(await read("46095", "1.23E+03"), /has rounded/);
  assert.match(await read("46095", "5.55E+01"), /has rounded/);
  assert.match(await read("46095", "£5"), /in EUR, but .* GBP/);
  assert.match(await read("14 jui 2026", "5"), /not a valid date/);
  assert.match(await read("1234", "5"), /not a valid date/);
  const { items } = await importOne(t, "a.csv", csv(["1E5"]).replace("ESB00000000", "3.0111111118E+10"));
  assert.deepEqual([items[0].number, items[0].supplierTaxId], ["1E5", "30111111118"]);
});

test("every month is read by its name in the main European languages", () => {
  for (const language of "en en-GB es de de-AT fr it pt nl ca pl cs sv da nb fi ro el".split(" ")) {
    for (const style of [{ month: "long" }, { month: "short" }, { month: "long", weekday: "long" }]) {
      const format = new Intl.DateTimeFormat(language, { day: "numeric", year: "numeric", timeZone: "UTC", ...style });
      for (let month = 0; month < 12; month++) {
        const date = new Date(Date.UTC(2026, month, 14));
        assert.equal(dates.read(format.format(date), "dmy"), date.toISOString().slice(0, 10), format.format(date));
      }
    }
  }
});

test("a row and a UBL document can be the same invoice", async (t) => {
  const { load } = office(t, { "a.csv": csv(["F-1"], "121").replace("ESB0", "es-b0"), "b.xml": ubl("F-1") });
  assert.deepEqual((await load(".")).counts, [1, 1, 0]);
});

test("ARCA's current form, received and issued", async (t) => {
  const received = fixture("recibidos.csv");
  assert.deepEqual(cells(await importOne(t, "a.csv", received)), [
    "CreditNote|003-00003-00000088|2026-09-17|IMPRENTA DE EJEMPLO SA|30111111118|ARS|1270.50|",
    "Invoice|001-00003-00001207|2026-09-02|IMPRENTA DE EJEMPLO SA|30111111118|ARS|121000.00|",
    "Invoice|001-00012-00000045|2026-09-25|LOGÍSTICA DE MUESTRA SRL|30222222229|USD|242.00|",
  ]);
  const issued = received
    .replace(/;("Tipo Doc. Receptor";"Nro. Doc. Receptor"|80;30000000007)/g, "")
    .replaceAll("Emisor", "Receptor");
  const named = await importOne(t, "a.csv", issued, "--supplier-name", "Yo SA", "--supplier-tax-id", "30000000007");
  assert.equal(cells(named)[0], "CreditNote|003-00003-00000088|2026-09-17|Yo SA|30000000007|ARS|1270.50|");
  assert.deepEqual(named.warnings, []);

  const { load } = office(t, { "ours.csv": issued, "theirs.csv": issued.replace("30222222229", "30333333339") });
  const unnamed = await load("ours.csv");
  assert.deepEqual([unnamed.exitCode, unnamed.counts], [0, [3, 0, 0]]);
  assert.match(unnamed.warnings[0], /^SUPPLIER_UNKNOWN: .*--supplier-tax-id.* undo this import/);
  assert.deepEqual((await load("theirs.csv")).counts, [0, 2, 1]);
});

test("a tax id that was saved as a number is the same supplier", async (t) => {
  const received = fixture("recibidos.csv");
  const expected = cells(await importOne(t, "a.csv", received));
  for (const id of ["30111111118.0", "30 111 111 118", "30.111.111.118,00"])
    assert.deepEqual(cells(await importOne(t, "a.csv", received.replaceAll("30111111118", id))), expected, id);
  const { items } = await importOne(t, "a.csv", csv(["1"]).replace("ESB00000000", "123456789.0"));
  assert.equal(items[0].supplierTaxId, "123456789");
});

test("ARCA's older form, where invoices A and B may share a number", async (t) => {
  const received = `"Fecha","Tipo","Punto de Venta","Número Desde","Número Hasta","Cód. Autorización","Tipo Doc. Emisor","Nro. Doc. Emisor","Denominación Emisor","Tipo Cambio","Moneda","Imp. Neto Gravado","Imp. Neto No Gravado","Imp. Op. Exentas","IVA","Imp. Total"
"05/03/2021","1 - Factura A","2","7","","1","CUIT","30111111118","UNO SA","1.00","PES","100.00","","","21.00","121.00"
"05/03/2021","6 - Factura B","2","7","9","2","CUIT","30111111118","UNO SA","95.00","DOL","","","","","50.00"
"06/03/2021","8 - Nota de Crédito B","2","7","7","3","CUIT","30111111118","UNO SA","1.00","$","","","","","5.00"`;
  const expected = [
    "CreditNote|008-00002-00000007|2021-03-06|UNO SA|30111111118|ARS|5.00|",
    "Invoice|001-00002-00000007|2021-03-05|UNO SA|30111111118|ARS|121.00|",
    "Invoice|006-00002-00000007/00000009|2021-03-05|UNO SA|30111111118|USD|50.00|",
  ];
  assert.deepEqual(cells(await importOne(t, "a.csv", received)), expected);
  const issued = await importOne(t, "a.csv", received.replaceAll("Emisor", "Receptor"), "--supplier-name", "Yo SA");
  assert.deepEqual(
    cells(issued),
    expected.map((row) => row.replace("UNO SA|30111111118", "Yo SA|")),
  );
});

/** Each cell gives the value that it was written from, or is called ambiguous. */
function assertNeverMisread(notation, pairs) {
  const column = new Column(notation, undefined);
  for (const [cell] of pairs) column.observe(cell);
  for (const [cell, value] of pairs) {
    try {
      assert.equal(column.read(cell), value);
    } catch (error) {
      if (error.code !== "AMBIGUOUS_VALUE") throw error;
    }
  }
}

test("amounts and dates in any one locale are never misread", () => {
  const locale = fc.constantFrom("en-US", "en-GB", "es-AR", "de-DE", "de-CH", "fr-FR", "en-IN", "sv-SE", "nl-NL");
  const day = fc.date({ min: new Date("2000-01-01"), max: new Date("2040-01-01"), noInvalidDate: true });
  const rows = fc.array(fc.tuple(fc.integer({ min: -1e9, max: 1e9 }), day), { minLength: 1, maxLength: 4 });
  const property = fc.property(locale, fc.nat(3), rows, (locale, scale, rows) => {
    const money = new Intl.NumberFormat(locale, { minimumFractionDigits: scale });
    const calendar = new Intl.DateTimeFormat(locale, { timeZone: "UTC" });
    const sums = rows.map(([units]) => units / 10 ** scale);
    assertNeverMisread(
      amounts,
      sums.map((sum) => [money.format(sum).replace(/\s/g, " "), sum.toFixed(scale)]),
    );
    assertNeverMisread(
      dates,
      rows.map(([, date]) => [calendar.format(date), date.toISOString().slice(0, 10)]),
    );
  });
  fc.assert(property, { seed: 42, numRuns: 500 });
});
