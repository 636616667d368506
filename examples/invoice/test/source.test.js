import assert from "node:assert/strict";
import { existsSync, readdirSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runTool } from "sobre/testing";
import { cli } from "../dist/cli.js";
import { importOne, office, snapshot } from "./invoice.js";
import { csv, ubl, zip } from "./samples.js";

/** Changes the size that each entry of a zip claims to expand to. */
function claiming(size, archive) {
  const mark = "PK\x01\x02";
  for (let at = archive.indexOf(mark); at >= 0; at = archive.indexOf(mark, at + 1))
    archive.writeUInt32LE(size, at + 24);
  return archive;
}

test("a zip and a folder give the same, without their clutter", async (t) => {
  const files = {
    "lote/a.xml": ubl("1"),
    "lote/más/B.XML": ubl("2"),
    "lote/c.csv": csv(["3"]),
    "lote/notes.txt": "Sent on Monday",
    "lote/README": "x",
    "lote/inner.zip": zip({ "d.xml": ubl("4") }),
    "lote/.DS_Store": "x",
    "lote/._a.xml": "x",
    "lote/Thumbs.db": "x",
    "__MACOSX/lote/a.xml": "x",
  };
  const [folder, zipped] = [await office(t, files).load("."), await importOne(t, "lote.ZIP", zip(files))];
  for (const { counts, warnings } of [folder, zipped]) {
    assert.deepEqual(counts, [3, 0, 1]);
    assert.deepEqual(warnings.toSorted(), [
      "ENTRY_IGNORED: lote/README holds no invoices.",
      "ENTRY_IGNORED: lote/notes.txt holds no invoices.",
      "INVALID_ENTRY: lote/inner.zip: A zip inside a zip or a folder must be imported by itself.",
    ]);
  }
});

test("a file named by itself is known by its content", async (t) => {
  for (const content of [ubl("1"), csv(["1"]), zip({ "a.xml": ubl("1") }, { level: 0 })])
    assert.deepEqual((await importOne(t, "download", content)).counts, [1, 0, 0]);
});

test("entry names never become paths", async (t) => {
  const archive = zip({ "../up.xml": ubl("1"), "/root.xml": ubl("2"), "a\\b.xml": ubl("3") });
  const { load, folder } = office(t, { "in/a.zip": archive });
  assert.deepEqual((await load("in/a.zip")).counts, [3, 0, 0]);
  assert.deepEqual([Object.keys(snapshot(folder)), readdirSync(join(folder, "in"))], [["invoices.db"], ["a.zip"]]);
});

test("a damaged entry or a broken link fails alone", async (t) => {
  const archive = zip({ "a.xml": ubl("1", { amount: "555.00" }), "b.xml": ubl("2") }, { level: 0 });
  archive.write("9", archive.indexOf("555.00"));
  const { counts, warnings } = await importOne(t, "a.zip", archive);
  assert.deepEqual(counts, [1, 0, 1]);
  assert.match(warnings[0], /a\.xml: .*checksum/);
  assert.deepEqual((await importOne(t, "a.zip", claiming(10, zip({ "a.xml": ubl("1") })))).counts, [0, 0, 1]);

  const { load, folder } = office(t, { "a.xml": ubl("1") });
  symlinkSync("gone", join(folder, "b.xml"));
  assert.deepEqual((await load(".")).counts, [1, 0, 1]);
});

test("an empty source is a warning", async (t) => {
  const { exitCode, warnings, items } = await importOne(t, "a.zip", zip({}));
  assert.deepEqual([exitCode, items], [0, []]);
  assert.match(warnings[0], /^NO_INVOICES/);
});

test("a source that is missing, cut short or past a limit is refused whole", async (t) => {
  const many = Object.fromEntries(Array.from({ length: 65 }, (_, at) => [`${at}.xml`, "x"]));
  const { load, folder, ledger } = office(t, {
    "cut.zip": zip({ "a.xml": ubl("1") }).subarray(0, -30),
    "entry.zip": claiming(2 ** 26 + 1, zip({ "a.xml": "x" })),
    "total.zip": claiming(2 ** 26, zip(many)),
    "entries.zip": zip64Claiming(500_001),
    "large/a.csv": "",
  });
  truncateSync(join(folder, "large/a.csv"), 2 ** 26 + 1);
  const refusals = {
    "gone.zip": /^3 SOURCE_NOT_FOUND/,
    "cut.zip": /^3 SOURCE_UNREADABLE/,
    "entry.zip": /^2 INPUT_TOO_LARGE a\.xml .* 64 MiB/,
    "total.zip": /^2 INPUT_TOO_LARGE .* 4096 MiB/,
    "entries.zip": /^2 INPUT_TOO_LARGE .* 500000 entries/,
    large: /^2 INPUT_TOO_LARGE a\.csv/,
  };
  for (const [file, expected] of Object.entries(refusals)) {
    const { exitCode, error } = await load(file);
    assert.match(`${exitCode} ${error.code} ${error.message}`, expected);
  }
  assert.equal(existsSync(ledger), false);
});

/** The closing records of a zip that has this many entries. */
function zip64Claiming(entries) {
  const [record, locator] = [Buffer.alloc(56), Buffer.alloc(20)];
  record.write("PK\x06\x06");
  record.writeUInt32LE(entries, 32);
  locator.write("PK\x06\x07");
  return Buffer.concat([record, locator, zip({})]);
}

test("the last event counts invoices", async (t) => {
  const { folder, ledger, state } = office(t, { "a.csv": csv(["1", "2", "3"]), "b.xml": "<" });
  const { events } = await runTool(cli, ["import", folder, "--ledger", ledger, "--format", "ndjson"], { state });
  assert.deepEqual([events.at(-1).completed, events.at(-1).failed], [3, 1]);
});
