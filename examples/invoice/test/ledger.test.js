import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Database from "libsql";
import { bin, jsonLines, runJson, runNode, scratch } from "../../../test/support/process.js";
import { listed, office, snapshot } from "./invoice.js";
import { csv, ubl, zip } from "./samples.js";

const fixture = (name) => readFileSync(new URL(`../fixture/${name}`, import.meta.url));

test("a retry replays its answer, and the same key with another file is refused", async (t) => {
  const cwd = scratch(t, { "lote-42.zip": fixture("lote-42.zip") });
  const args = ["import", "lote-42.zip", "--operation-id", "2026-09-proveedor-17"];
  const run = () => runJson(bin("invoice"), args, { cwd, env: { SOBRE_STATE: join(cwd, "state") } });
  const first = await run();
  assert.deepEqual([first.code, first.data], [0, { dryRun: false, imported: 3, duplicates: 0, failed: 0 }]);
  const before = snapshot(cwd);
  const again = await run();
  assert.deepEqual([again.data, again.meta.replayed, snapshot(cwd)], [first.data, true, before]);
  writeFileSync(join(cwd, "lote-42.zip"), zip({ "a.xml": ubl("9") }));
  assert.equal((await run()).error.code, "OPERATION_ID_REUSED");
  assert.equal((await listed(join(cwd, "invoices.db"))).length, 3);
});

test("duplicates are counted and conflicts are reported, alike in a dry run that changes nothing", async (t) => {
  const { load, list, folder, state } = office(t, {
    "first.zip": zip({ "1.xml": ubl("1"), "2.xml": ubl("2"), "3.xml": ubl("3") }),
    "second.zip": zip({
      "same.xml": ubl("1"),
      "dearer.xml": ubl("2", { amount: "999" }),
      "account.xml": ubl("3", { note: "Pay into another account" }),
      "credit.xml": ubl("1", { type: "CreditNote" }),
      "supplier.xml": ubl("1", { taxId: "ESB22222222" }),
      "new.xml": ubl("4"),
      "new-again.xml": ubl("4"),
      "new-dearer.xml": ubl("4", { amount: "999" }),
    }),
  });
  const rehearsed = async (file) => {
    const before = [snapshot(folder), existsSync(state)];
    const dry = await load(file, "--dry-run");
    assert.deepEqual([snapshot(folder), existsSync(state)], before);
    const real = await load(file, "--expect-plan", dry.meta.planDigest);
    assert.deepEqual([real.exitCode, real.counts, real.warnings], [dry.exitCode, dry.counts, dry.warnings]);
    return real;
  };
  assert.deepEqual((await rehearsed("first.zip")).counts, [3, 0, 0]);
  const { exitCode, counts, warnings } = await rehearsed("second.zip");
  assert.deepEqual([exitCode, counts], [5, [3, 2, 3]]);
  assert.match(warnings[0], /^INVOICE_CONFLICT: dearer\.xml: .*payableAmount 999 instead of 121\.00/);
  assert.deepEqual(
    warnings.slice(1).map((warning) => warning.split(": ")[1]),
    ["account.xml", "new-dearer.xml"],
  );
  const before = snapshot(folder);
  assert.deepEqual(
    (await list()).map((item) => item.payableAmount),
    Array(6).fill("121.00"),
  );
  assert.deepEqual(snapshot(folder), before);
});

test("undo removes its batch, but not what another batch counted as a duplicate", async (t) => {
  const { load, run, numbers, ledger } = office(t, {
    "a.csv": csv(["1", "2", "5"]),
    "b.csv": csv(["2", "3"]) + csv(["5"], "999"),
    "c.csv": csv(["3", "4"]),
  });
  for (const key of "abc") await load(`${key}.csv`, "--operation-id", key);
  await run("operations", "undo", "c");
  assert.deepEqual(await numbers(), ["1", "2", "3", "5"]);
  assert.match((await run("operations", "undo", "a")).warnings[0], /^INVOICES_KEPT: .*: 1\./);
  assert.deepEqual(await numbers(), ["2", "3"]);

  renameSync(ledger, `${ledger}.moved`);
  assert.equal((await run("operations", "undo", "b")).error.code, "LEDGER_NOT_FOUND");
  renameSync(`${ledger}.moved`, ledger);
  await run("operations", "undo", "b");
  assert.deepEqual(await numbers(), []);
  assert.deepEqual((await load("a.csv")).counts, [3, 0, 0]);
});

test("a ledger of format 1 is read and added to", async (t) => {
  const files = { "invoices.db": fixture("2025.db"), "a.csv": fixture("facturas.csv"), "b.xml": ubl("F-1") };
  const { load, list } = office(t, files);
  const shown = (await list()).map(({ number, payableAmount }) => `${number} ${payableAmount}`);
  assert.deepEqual(shown, ["A-7 34.50", "INV-9 12000.00", "2025-031 1234.50", "0047 89.90"]);
  assert.deepEqual((await load(".")).counts, [1, 4, 0]);
});

test("a file that is not a ledger, or is a newer one, is refused untouched", async (t) => {
  const newer = fixture("2025.db");
  newer.writeUInt32BE(3, 60);
  const damaged = fixture("2025.db").fill(0xff, 100);
  const files = { "a.xml": ubl("1"), "notes.db": "Dear diary", "newer.db": newer, "damaged.db": damaged };
  const { run, folder } = office(t, files);
  const other = new Database(join(folder, "other.db"));
  other.exec("PRAGMA journal_mode = WAL; CREATE TABLE invoices (id)");
  other.close();
  const before = snapshot(folder);
  for (const name of ["notes.db", "other.db", "damaged.db", "newer.db", "."]) {
    const source = join(folder, "a.xml");
    for (const args of [["list"], ["import", source], ["import", source, "--dry-run"]]) {
      const { exitCode, error } = await run(...args, "--ledger", join(folder, name));
      assert.deepEqual([exitCode, error.code], [3, name === "newer.db" ? "LEDGER_TOO_NEW" : "NOT_A_LEDGER"], name);
    }
  }
  assert.equal((await run("list", "--ledger", join(folder, "new.db"))).error.code, "LEDGER_NOT_FOUND");
  const nowhere = await run("import", join(folder, "a.xml"), "--ledger", join(folder, "no/a.db"), "--dry-run");
  assert.equal(nowhere.error.code, "LEDGER_UNAVAILABLE");
  assert.deepEqual(snapshot(folder), before);
});

test("imports that race under different keys bring each invoice in once", async (t) => {
  const { folder: cwd, state, numbers } = office(t, { "a.csv": csv(["1", "2"]) });
  const run = () => runJson(bin("invoice"), ["import", "a.csv"], { cwd, env: { SOBRE_STATE: state } });
  const results = await Promise.all([run(), run(), run()]);
  assert.deepEqual(results.map(({ code, data }) => `${code} ${data.imported}`).sort(), ["0 0", "0 0", "0 2"]);
  assert.deepEqual(await numbers(), ["1", "2"]);
});

test("50,000 invoices go through a small heap, with progress, and are listed in pages", async (t) => {
  const all = Array.from({ length: 50_000 }, (_, at) => `${at}`.padStart(5, "0"));
  const { folder: cwd, state, ledger, run, numbers } = office(t, { "a.csv": csv(all) });
  const env = { SOBRE_STATE: state, NODE_OPTIONS: "--max-old-space-size=32" };
  const { stdout } = await runNode(bin("invoice"), ["import", "a.csv", "--format", "ndjson"], { cwd, env });
  const events = jsonLines(stdout);
  assert.equal(events.at(-1).result.data.imported, 50_000);
  assert.ok(events.some(({ type, completed }) => type === "progress" && completed > 1 && completed < 50_000));
  assert.deepEqual(await numbers(), all);
  const { meta } = await run("list", "--ledger", ledger);
  const { data } = await run("list", "--ledger", ledger, "--cursor", meta.nextCursor);
  assert.deepEqual(
    data.items.map(({ number }) => number),
    all.slice(100, 200),
  );
});
