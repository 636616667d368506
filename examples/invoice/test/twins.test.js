import assert from "node:assert/strict";
import { test } from "node:test";
import { office } from "./invoice.js";
import { cii, HEADER, ubl } from "./samples.js";

const row = (number, name, taxId, amount = "10") => `Invoice,${number},2026-09-14,${name},${taxId},EUR,${amount},1`;
const file = (...rows) => [HEADER, ...rows].join("\n");

/** The counts of the second row, which must be the same in one batch and in two, whichever comes first. */
async function assertSecondCounts(t, pair, [imported, duplicates, failed]) {
  for (const [first, second] of [pair, pair.toReversed()]) {
    const { load } = office(t, { "a.csv": file(first), "b.csv": file(second) });
    assert.deepEqual((await load(".", "--dry-run")).counts, [imported + 1, duplicates, failed], `${pair}`);
    await load("a.csv");
    assert.deepEqual((await load("b.csv")).counts, [imported, duplicates, failed], `${pair}`);
  }
}

test("another spelling of one invoice is a duplicate", async (t) => {
  const pairs = [
    [row("0042", "Uno SL", "ESB1"), row("42", "Uno SL", "ESB1", "10.00")],
    [row("f-1", "Uno SL", "ESB1"), row("F-1", "Uno SL", "B1")],
    [row("1", "Uno SL", "BE0123"), row("1", "Uno SL", "123")],
    [row("1", "Uno SL", "ESB1"), row("1", "UNO S.L.", "")],
    [row("1", "Uno SL", ""), row("1", "Uno S.L.", "N/A")],
  ];
  for (const pair of pairs) await assertSecondCounts(t, pair, [0, 1, 0]);
});

test("invoices that only look alike are both imported", async (t) => {
  const pairs = [
    [row("1", "Uno SL", "DE123"), row("1", "Uno SL", "FR123")],
    [row("1", "Uno SL", "N/A"), row("1", "Dos SL", "N/A")],
    [row("1", "Uno SL", ""), row("1", "", "ESB1")],
    [row("01", "Uno SL", "ESB1"), row("1", "Uno SL", "ESB1", "11")],
  ];
  for (const pair of pairs) await assertSecondCounts(t, pair, [1, 0, 0]);
});

test("one number of one supplier is a conflict, even if only one of the two has the tax id", async (t) => {
  await assertSecondCounts(t, [row("1", "Uno SL", "ESB1"), row("1", "Uno S.L.", "", "11")], [0, 0, 1]);
});

const legal = (id) => `<cac:PartyLegalEntity><cbc:CompanyID>${id}</cbc:CompanyID></cac:PartyLegalEntity>`;
const seller = (id, scheme = "") =>
  `<cac:PartyIdentification><cbc:ID ${scheme && `schemeID="${scheme}"`}>${id}</cbc:ID></cac:PartyIdentification>`;
const endpoint = (id) => `<cbc:EndpointID schemeID="0088">${id}</cbc:EndpointID>`;

test("namesakes with no tax id are told apart by any other identifier", async (t) => {
  const pairs = [
    [legal("HRB 1"), legal("HRB 2")],
    [seller("1"), seller("2")],
    [seller("1", "0088"), seller("2", "0088")],
    [seller("1", "0088"), seller("1", "0060"), "5"],
    [seller("9", "SEPA") + legal("1"), seller("9", "SEPA") + legal("2")],
    [endpoint("1"), endpoint("2")],
    [legal("1"), seller("2", "0088"), "5"],
  ];
  for (const [one, other, amount] of pairs) {
    const files = {
      "a.xml": ubl("1", { taxId: "", party: one }),
      "b.xml": ubl("1", { taxId: "", party: other, amount }),
    };
    const { load, run, ledger } = office(t, files);
    assert.deepEqual(
      [(await load(".")).counts, (await load(".")).counts],
      [
        [2, 0, 0],
        [0, 2, 0],
      ],
      other,
    );
    const first = await run("list", "--ledger", ledger, "--limit", "1");
    const second = await run("list", "--ledger", ledger, "--cursor", first.meta.nextCursor);
    assert.equal(new Set([...first.data.items, ...second.data.items].map((item) => item.supplierId)).size, 2);
  }
});

test("one shared identifier is one supplier", async (t) => {
  const party = "<SpecifiedLegalOrganization><ID>HRB-1</ID></SpecifiedLegalOrganization>";
  const files = { "a.xml": ubl("1", { party: legal("HRB 1") }), "b.xml": cii("1", { taxId: "", party }) };
  assert.deepEqual((await office(t, files).load(".")).counts, [1, 1, 0]);
});

const arca = (party) =>
  [
    `Fecha,Tipo,Punto de Venta,Número Desde,Nro. Doc. ${party},Denominación ${party},Moneda,Imp. Total`,
    "05/03/2021,1,2,7,30111111118,UNO SA,$,121.00",
    "05/03/2021,6,2,7,,,$,50.00",
  ].join("\n");

test("ARCA's issued export comes in once, however its supplier is named", async (t) => {
  const [name, id] = [
    ["--supplier-name", "Yo SA"],
    ["--supplier-tax-id", "30-00000000-7"],
  ];
  const ways = [[], name, id, [...name, ...id]];
  for (const first of ways) {
    const { load, list } = office(t, { "a.csv": arca("Receptor") });
    await load("a.csv", ...first);
    for (const next of ways) assert.deepEqual((await load("a.csv", ...next)).counts, [0, 2, 0], `${first}; ${next}`);
    assert.equal((await list()).length, 2);
  }
});

test("an issued voucher is not a received one, and stays while a batch has it under any name", async (t) => {
  const { load, run, list } = office(t, { "issued.csv": arca("Receptor"), "received.csv": arca("Emisor") });
  await load("issued.csv", "--operation-id", "unnamed");
  await load("issued.csv", "--operation-id", "named", "--supplier-name", "Yo SA");
  await run("operations", "undo", "unnamed");
  assert.equal((await list()).length, 2);
  assert.equal((await load("received.csv")).data.imported, 1);
  await run("operations", "undo", "named");
  assert.equal((await list()).length, 1);
});
