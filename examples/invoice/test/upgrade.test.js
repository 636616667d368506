// format-1/ledger.db is what version 0.1.0 made of format-1/batch.zip. It took both credit notes there for invoices.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { office, snapshot } from "./invoice.js";
import { cii, ubl } from "./samples.js";

const stored = (name) => readFileSync(new URL(`format-1/${name}`, import.meta.url));
const oldOffice = (t, files) =>
  office(t, { "invoices.db": stored("ledger.db"), "batch.zip": stored("batch.zip"), ...files });
const types = async ({ list }) => (await list()).map(({ type, number }) => `${type} ${number}`).sort();

const AS_FILED = [
  "Invoice 001-00002-00000007",
  "Invoice 197-00002-00000007",
  "Invoice F-1",
  "Invoice N-1",
  "Invoice R-1",
];

test("a ledger of format 1 is read without being changed", async (t) => {
  const place = oldOffice(t);
  const before = snapshot(place.folder);
  assert.deepEqual(await types(place), AS_FILED);
  assert.deepEqual((await place.load("batch.zip", "--dry-run")).counts, [0, 5, 0]);
  assert.deepEqual(snapshot(place.folder), before);
});

test("its files come in again as duplicates, and correct the rows that had the wrong type", async (t) => {
  const place = oldOffice(t);
  const { counts, warnings } = await place.load("batch.zip", "--operation-id", "again");
  assert.deepEqual(
    [counts, warnings],
    [[0, 5, 0], ["TYPE_CORRECTED: Credit notes that the ledger had as invoices: 2."]],
  );
  const corrected = AS_FILED.map((row) => row.replace(/Invoice(?= (197|R))/, "CreditNote")).sort();
  assert.deepEqual(await types(place), corrected);
  assert.deepEqual((await place.load("batch.zip")).warnings, []);
  await place.run("operations", "undo", "again");
  assert.deepEqual(await types(place), corrected);
});

test("a real credit note is new, and one that may be an old row stays out until that row is read again", async (t) => {
  const files = { "real.xml": ubl("F-1", { type: "CreditNote" }), "cii.xml": cii("R-1", { code: 381 }) };
  const { load } = oldOffice(t, files);
  assert.deepEqual((await load("real.xml")).counts, [1, 0, 0]);
  assert.match((await load("cii.xml")).warnings[0], /^INVOICE_CONFLICT: .*type CreditNote instead of Invoice/);
  await load("batch.zip");
  assert.deepEqual((await load("cii.xml")).counts, [0, 1, 0]);
});
