import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { scratch, sharedData } from "../../../test/support/process.js";
import { readXmlInvoice } from "../dist/formats/syntaxes.js";
import { BadEntry } from "../dist/invoice.js";
import { importOne, office } from "./invoice.js";
import { ubl } from "./samples.js";

const samples = sharedData("invoices");

test("the public samples agree with their expected values", { skip: samples.skip }, async (t) => {
  const [, ...rows] = readFileSync(join(samples.path, "expected.tsv"), "utf8").trim().split("\n");
  assert.ok(rows.length > 0);
  for (const [file, ...expected] of rows.map((row) => row.split("\t"))) {
    const { items } = await importOne(t, file, readFileSync(join(samples.path, file)));
    const { supplierId, ...fields } = items[0];
    assert.deepEqual(Object.values(fields).map(String), expected, file);
  }
  const { run, ledger } = office(t);
  // Two pairs share a supplier and a number, and the table of answers is not in a layout of ours.
  assert.deepEqual((await run("import", samples.path, "--ledger", ledger)).counts, [rows.length - 2, 0, 3]);
});

test("a document saved another way is the same invoice", async (t) => {
  const xml = ubl("F-1");
  const forms = {
    "a.xml": xml,
    "prefixes.XML": xml
      .replaceAll("cbc", "b")
      .replaceAll("cac", "a")
      .replace(/(<\/?)Invoice\b/g, "$1u:Invoice")
      .replace("xmlns=", "xmlns:u="),
    "windows.Xml": `\ufeff${xml.replaceAll("\n", "\r\n")}`,
    "one-line.xml": xml.replace(/>\s+</g, "><"),
    "latin.xml": Buffer.from(xml.replace("UTF-8", "ISO-8859-1"), "latin1"),
    "wide.xml": Buffer.from(`\ufeff${xml.replace("UTF-8", "UTF-16")}`, "utf16le"),
    "escapes.xml": xml.replace("í", "&#237;").replace("F-1", "<![CDATA[F-]]><!-- serial -->1"),
    "zeros.xml": xml.replace("121.00", "+121.0"),
    "tax-id.xml": xml.replace("ESB0", "ES B0"),
  };
  const { load } = office(t, forms);
  const { counts, warnings } = await load(".");
  assert.deepEqual([counts, warnings], [[1, Object.keys(forms).length - 1, 0], []]);
});

test("amounts keep every digit", async (t) => {
  const { items } = await importOne(t, "a.xml", ubl("F-1", { amount: "-90071992547409931.10" }));
  assert.equal(items[0].payableAmount, "-90071992547409931.10");
});

test("a bad document fails by itself, with its name and the cause", async (t) => {
  const xml = ubl("F-1");
  const secret = pathToFileURL(join(scratch(t, { secret: "hidden-text" }), "secret"));
  const withEntity = (definition) => ubl("&x;").replace("?>", `?><!DOCTYPE Invoice [<!ENTITY x ${definition}>]>`);
  const bad = {
    "cut.xml": [xml.slice(0, -30), /not well-formed/],
    "empty.xml": ["", /not well-formed/],
    "order.xml": [ubl("F-1", { type: "Order" }), /root element Order/],
    "foreign.xml": ["<Invoice><ID>1</ID></Invoice>", /not a UBL/],
    "unnumbered.xml": [ubl(""), /no ID/],
    "nobody.xml": [ubl("F-1", { name: "", taxId: "" }), /no supplier/],
    "date.xml": [xml.replace("09-14", "02-30"), /IssueDate "2026-02-30"/],
    "amount.xml": [ubl("F-1", { amount: "1,50" }), /PayableAmount "1,50"/],
    "currency.xml": [xml.replace(">EUR<", ">USD<"), /USD, but its PayableAmount is in EUR/],
    "bytes.xml": [Buffer.from(xml, "latin1"), /encoding/],
    "deep.xml": [ubl("F-1", { note: "<a>".repeat(200) }), /nested more than 100/],
    "wide.xml": [ubl(`1${"<a/>".repeat(10_000)}`), /more than 10000 elements/],
    "long.xml": [ubl("1".repeat(1001)), /longer than 1000/],
    "entity.xml": [withEntity('"F-1"'), /DOCTYPE/],
    "external.xml": [withEntity(`SYSTEM "${secret}"`), /DOCTYPE/],
  };
  const files = Object.fromEntries(Object.entries(bad).map(([name, [content]]) => [name, content]));
  const { load, numbers } = office(t, { ...files, "good.xml": ubl("F-2") });
  const { exitCode, counts, warnings } = await load(".");
  assert.deepEqual([exitCode, counts, await numbers()], [5, [1, 0, Object.keys(bad).length], ["F-2"]]);
  for (const [name, [, cause]] of Object.entries(bad))
    assert.match(warnings.find((warning) => warning.startsWith(`INVALID_ENTRY: ${name}:`)) ?? name, cause);
});

test("a damaged document is read or rejected, and never crashes the reader", () => {
  const xml = ubl("F-1");
  const damaged = fc.property(fc.nat(xml.length), fc.nat(40), fc.string(), (at, cut, insert) => {
    try {
      assert.match(
        readXmlInvoice(Buffer.from(xml.slice(0, at) + insert + xml.slice(at + cut))).payableAmount,
        /^-?[\d.]+$/,
      );
    } catch (error) {
      if (!(error instanceof BadEntry)) throw error;
    }
  });
  fc.assert(damaged, { seed: 42, numRuns: 1000 });
});
