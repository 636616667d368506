import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { afterStep, createWorld, snapshot, worksBin } from "../operations/world.js";
import { root, scratch, start } from "../support/process.js";
import { storeBehaviour } from "./behaviour.js";

/** In another process, which is the only sure way to have the file closed afterwards. */
function runSql(state, sql) {
  const script = "new (require('libsql'))(process.argv[1]).exec(require('fs').readFileSync(0, 'utf8'))";
  const { status, stderr } = spawnSync(process.execPath, ["-e", script, join(state, "operations.db")], {
    cwd: root,
    input: sql,
  });
  assert.equal(status, 0, `${stderr}`);
}

describe("the SQLite store", () => {
  storeBehaviour((t) => join(scratch(t), "state"));

  it("is untouched by dry runs, refusals and reads, whatever a past run left", async (t) => {
    const parent = scratch(t);
    const { run, start, dir, state, write } = createWorld(t, join(parent, "state"));
    write("old.txt");
    async function assertUntouched(made) {
      const before = [snapshot(parent), snapshot(dir)];
      const dry = await run("make", dir, "a", "b", "--dry-run", "--operation-id", "k");
      assert.deepEqual(dry.data.made, ["a", "b"]);
      assert.equal((await run("make", dir, "a", "b", "--dry-run", "--operation-id", "k")).stdout, dry.stdout);
      assert.equal((await run("wipe", dir)).code, "CONFIRMATION_REQUIRED");
      assert.equal((await run("operations", "list")).data.items.length, made);
      assert.equal((await run("operations", "prune", "--dry-run")).exit, 0);
      assert.deepEqual([snapshot(parent), snapshot(dir)], before);
    }
    await assertUntouched(0);
    await run("make", dir, "z");
    assert.deepEqual(readdirSync(state), ["operations.db"]);
    await assertUntouched(1);
    await start(["make", dir, "a", "b", "--operation-id", "k"], { env: { SOBRE_CRASH_AT: `${afterStep(1) + 1}` } })
      .done;
    await assertUntouched(2);
    await run("operations", "resume", "k");
    assert.deepEqual(readdirSync(state), ["operations.db"]);
  });

  it("is private, in the user's state folder by default", async (t) => {
    const home = scratch(t);
    const world = createWorld(t, "", { HOME: home, XDG_STATE_HOME: "" });
    await world.hold("a", ["make", world.dir, "a"]);
    const names = readdirSync(home, { recursive: true });
    assert.ok(names.some((name) => name.endsWith("sobre/works/operations.db")));
    assert.deepEqual(
      names.filter((name) => statSync(join(home, name)).mode & 0o077),
      [],
    );
  });

  it("syncs the name of each folder that it makes", { skip: process.platform !== "linux" }, async (t) => {
    const spy = `const fs = require("fs"), { fsyncSync } = fs;
      fs.fsyncSync = (fd) => (fs.appendFileSync(__dirname + "/synced", fs.readlinkSync("/proc/self/fd/" + fd) + "\\n"), fsyncSync(fd));`;
    const parent = realpathSync(scratch(t, { "spy.cjs": spy, synced: "" }));
    const { start, dir } = createWorld(t, join(parent, "a/b"));
    const env = { NODE_OPTIONS: `--require ${join(parent, "spy.cjs")}` };
    for (const name of ["x", "y"]) assert.equal((await start(["make", dir, name], { env }).done).code, 0);
    const synced = new Set(readFileSync(join(parent, "synced"), "utf8").trim().split("\n"));
    assert.deepEqual([...synced], [parent, join(parent, "a"), join(parent, "a/b")]);
  });

  const spoilers = {
    "is not a database": [
      "STATE_DAMAGED",
      (state) => writeFileSync(join(state, "operations.db"), "my notes ".repeat(999)),
    ],
    "is empty": ["STATE_DAMAGED", (state) => writeFileSync(join(state, "operations.db"), "")],
    "is cut short": [
      "STATE_DAMAGED",
      (state) =>
        writeFileSync(join(state, "operations.db"), readFileSync(join(state, "operations.db")).subarray(0, 6000)),
    ],
    "has lost a table": ["STATE_DAMAGED", (state) => runSql(state, "DROP TABLE sobre_pages")],
    "has a garbled journal": ["STATE_DAMAGED", (state) => runSql(state, "UPDATE sobre_pages SET entries = '[['")],
    "is newer": ["STATE_UNSUPPORTED", (state) => runSql(state, "UPDATE sobre_format SET version = 99")],
  };
  for (const [name, [code, spoil]] of Object.entries(spoilers)) {
    it(`is refused and left alone if it ${name}`, async (t) => {
      const { run, dir, state, log } = createWorld(t);
      await run("make", dir, "a", "--operation-id", "k");
      spoil(state);
      const before = snapshot(state);
      const refused = await run("make", dir, "a", "--operation-id", "k");
      assert.deepEqual([refused.exit, refused.code], [3, code]);
      for (const flags of /table|journal/.test(name) ? [] : [[], ["--dry-run"]]) {
        assert.equal((await run("make", dir, "b", ...flags)).code, code);
      }
      assert.deepEqual([snapshot(state), log()], [before, ["+a"]]);
    });
  }

  it("names a state that cannot be used", async (t) => {
    const file = createWorld(t, join(scratch(t, { file: "" }), "file"));
    assert.equal((await file.run("make", file.dir, "a")).code, "STATE_UNAVAILABLE");
    assert.equal((await file.run("wipe", file.dir, "--dry-run")).code, "STATE_UNAVAILABLE");
    const other = createWorld(t, "mysql://user:hunter2@127.0.0.1/db");
    const refused = await other.run("make", other.dir, "a");
    assert.deepEqual([refused.code, refused.stdout.includes("hunter2"), other.log()], ["STATE_UNSUPPORTED", false, []]);
  });

  it("stops when the journal cannot grow, and resumes to the same end", async (t) => {
    const { run, dir, state, log } = createWorld(t);
    const names = Array.from({ length: 2500 }, (_, index) => `n${index}`);
    const args = ["chain", dir, ...names, "--operation-id", "k"];
    const limited = ["bash", "-c", 'ulimit -f 320; exec "$@"', "-", process.execPath, worksBin, "--json", ...args];
    const full = await start(limited, { env: { SOBRE_STATE: state } }).done;
    assert.deepEqual([full.code, JSON.parse(full.stdout).error.code], [5, "STATE_LOST"]);
    assert.deepEqual([(await run(...args)).exit, log()], [0, names.map((name) => `+${name}`)]);
  });

  it("opens a journal of format 1", async (t) => {
    const { run, start, dir, state, write, log } = createWorld(t);
    mkdirSync(state);
    const dump = readFileSync(join(root, "test/stores/fixtures/format-1.sql"), "utf8");
    runSql(state, dump.replaceAll("/srv/works", dir));
    const { items } = (await run("operations", "list")).data;
    assert.deepEqual(
      items.map(({ id, status }) => `${id} ${status}`),
      ["halted partly-undone", "op-1 failed", "done completed"],
    );
    // The key stands for the same input as when it was written.
    const replayed = await start(["make", "/", "--operation-id", "done"]).done;
    assert.deepEqual([replayed.meta.replayed, replayed.data.made], [true, []]);
    for (const name of ["a", "c", "d"]) write(name, "x");
    assert.equal((await run("operations", "undo", "halted")).exit, 0);
    assert.equal((await run("operations", "undo", "op-1")).exit, 0);
    assert.deepEqual(log(), ["-d", "-c", "-a"]);
  });
});
