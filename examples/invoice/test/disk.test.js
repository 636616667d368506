import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Sqlite } from "sobre/sqlite";
import { killAtSyscalls, skipWithoutStrace } from "../../../test/support/kill-at-syscalls.js";
import { bin, start } from "../../../test/support/process.js";
import { office } from "./invoice.js";
import { csv } from "./samples.js";

const skip = skipWithoutStrace();
const FORMAT_1 = readFileSync(new URL("format-1/ledger.db", import.meta.url));
const IMPORT = ["import", "a.csv", "--operation-id", "k", "--json"];

function prepared(t, files) {
  const place = office(t, { "a.csv": csv(["F-1", "2", "3"]), ...files });
  const options = { cwd: place.folder, env: { SOBRE_STATE: place.state } };
  return { ...place, options, retry: () => place.load("a.csv", "--operation-id", "k") };
}

const invoice = (...args) => [process.execPath, bin("invoice"), ...args];

function assertIntact(ledger) {
  const db = new Sqlite();
  const found = db.readUntouched(ledger, "ledger", () => db.arrays("PRAGMA ledger.integrity_check"));
  db.close();
  assert.deepEqual(found, [["ok"]]);
}

test("a new ledger survives a kill at any system call of its first import", { skip }, (t) =>
  killAtSyscalls(t, () => {
    const { options, retry, numbers, ledger } = prepared(t);
    async function verify() {
      assert.deepEqual(
        [(await retry()).counts, await numbers()],
        [
          [3, 0, 0],
          ["2", "3", "F-1"],
        ],
      );
      assertIntact(ledger);
    }
    return { argv: invoice(...IMPORT), options, verify };
  }),
);

test("a ledger of format 1 has all of a batch or none after a kill at any system call", { skip }, (t) =>
  killAtSyscalls(t, () => {
    const { options, retry, numbers, ledger } = prepared(t, { "invoices.db": FORMAT_1 });
    async function verify() {
      assert.ok([5, 7].includes((await numbers()).length));
      assert.deepEqual([(await retry()).counts, (await numbers()).length], [[2, 1, 0], 7]);
      assertIntact(ledger);
    }
    return { argv: invoice(...IMPORT), options, verify };
  }),
);

test("an undo can be finished after a kill at any system call", { skip }, (t) =>
  killAtSyscalls(t, async () => {
    const { options, retry, run, numbers, ledger } = prepared(t, { "invoices.db": FORMAT_1 });
    await retry();
    async function verify() {
      assert.ok([5, 7].includes((await numbers()).length));
      assert.deepEqual([(await run("operations", "undo", "k")).exitCode, (await numbers()).length], [0, 5]);
      assertIntact(ledger);
    }
    return { argv: invoice("operations", "undo", "k"), options, verify };
  }),
);

test("a full disk under the ledger is retryable, and the same key then works", { skip }, async (t) => {
  for (const [file, calls] of [
    ["invoices.db", "pwrite64"],
    ["invoices.db-journal", "pwrite64"],
    ["invoices.db-journal", "fsync,fdatasync"],
  ]) {
    const { options, folder, retry } = prepared(t, { "invoices.db": FORMAT_1 });
    const full = ["strace", "-o", "/dev/null", "-P", join(folder, file), "-e", `inject=${calls}:error=ENOSPC`];
    const { error } = JSON.parse((await start([...full, ...invoice(...IMPORT)], options).done).stdout);
    assert.deepEqual([error.code, error.retryable, (await retry()).counts], ["DISK_FULL", true, [2, 1, 0]], file);
  }
});

test("a ledger that another program left in WAL mode, with only the log's header written, opens", async (t) => {
  const ledger = Buffer.from(FORMAT_1).fill(2, 18, 20);
  const header = Buffer.from("377f0682002de21800001000".padEnd(64, "0"), "hex");
  const { numbers, retry } = prepared(t, {
    "invoices.db": ledger,
    "invoices.db-wal": header,
    "invoices.db-shm": Buffer.alloc(32_768),
  });
  assert.deepEqual([(await numbers()).length, (await retry()).counts], [5, [2, 1, 0]]);
});
