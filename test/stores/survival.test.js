// The embedded store under kills, prying steps, sudo and a full disk.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, chownSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { runTool, runToolAndCrash } from "sobre/testing";
import { parseTail } from "../../build/effects/stores/tail.js";
import { killAtSyscalls, skipWithoutStrace } from "../support/kill-at-syscalls.js";
import { root, runJson, scratch, start, until } from "../support/process.js";
import { rooms } from "./fixtures/rooms.js";

const script = join(root, "test/stores/fixtures/rooms.js");
const KEY = ["--operation-id", "k"];

function createHouse(t, state = join(scratch(t), "state")) {
  const house = scratch(t);
  return {
    house,
    state,
    options: { env: { SOBRE_STATE: state } },
    make: ["make", join(house, "a"), join(house, "b"), ...KEY],
    run: async (...args) => (await runTool(rooms, ["--json", ...args], { state })).envelope,
  };
}

const PRUNE = ["operations", "prune", "--yes", "--operation-id", "p"];
const scenarios = {
  "a first apply": async ({ make }) => [make, ["a", "b"]],
  "a resume": async ({ make, state }) => {
    await runToolAndCrash(rooms, make, { state, at: 4 });
    return [make, ["a", "b"]];
  },
  "an undo": async ({ make, run }) => (await run(...make)) && [["operations", "undo", "k"], []],
  "a prune": async ({ make, run }) => (await run(...make)) && [PRUNE, ["a", "b"]],
};
for (const [name, setUp] of Object.entries(scenarios)) {
  test(`${name} that is killed at any write ends as a clean one does`, { skip: skipWithoutStrace() }, (t) =>
    killAtSyscalls(t, async () => {
      const world = createHouse(t);
      const { run, house, state, options } = world;
      const [args, expected] = await setUp(world);
      async function verify() {
        assert.equal((await run(...args, "--dry-run")).error, null);
        assert.deepEqual([(await run(...args)).error, readdirSync(house)], [null, expected]);
        if (args !== PRUNE) assert.equal((await run("operations", "undo", "k")).data.done, 2);
        if (args !== PRUNE) await run(...PRUNE);
        assert.deepEqual([(await run("operations", "list")).data.items, readdirSync(join(state, "vaults"))], [[], []]);
      }
      return { argv: [process.execPath, script, "--json", ...args], options, verify };
    }),
  );
}

test("a tail that is cut or has a hole gives the pages before that, and no others", () => {
  const damage = fc.record({ pages: fc.array(fc.string({ unit: "binary" })), at: fc.nat(), hole: fc.nat(40) });
  fc.assert(
    fc.property(damage, ({ pages, at, hole }) => {
      const rows = pages.map((page, index) => [1, index + 7, page]);
      const text = rows.map((row) => `${JSON.stringify(row)}\n`).join("");
      const kept = text.slice(0, at % (text.length + 1));
      const damaged = hole === 0 ? kept : kept + "\0".repeat(hole) + text.slice(kept.length + hole);
      assert.deepEqual(parseTail(damaged), rows.slice(0, kept.split("\n").length - 1));
    }),
    { seed: 20270104 },
  );
});

test("a step that reads the state keeps its key, its paths and its journal", async (t) => {
  const { house, make, options, run, state } = createHouse(t);
  const { child, done } = start([process.execPath, script, ...make, "--pry"], options);
  t.after(() => child.kill("SIGKILL"));
  for (const name of ["a", "b"]) {
    await until(() => existsSync(join(house, `${name}.waiting`)));
    assert.equal((await run(...make, "--pry")).error.code, "OPERATION_IN_PROGRESS");
    for (const file of readdirSync(state)) if (file.endsWith(".lock")) rmSync(join(state, file));
    assert.equal((await run("make", join(house, "b"))).error.code, "OPERATION_IN_PROGRESS");
    assert.equal((await run("make", join(house, `beside-${name}`))).error, null);
    if (name === "a") writeFileSync(join(house, "a.go"), "");
  }
  child.kill("SIGKILL");
  await done;
  const { steps } = (await run("operations", "show", "k")).data;
  assert.deepEqual(
    steps.map(({ status }) => status),
    ["done", "in-flight"],
  );
});

const isRoot = process.getuid?.() === 0;

test("what a killed run of root leaves in a user's state is that user's", {
  skip: !isRoot && "needs root",
}, async (t) => {
  const home = scratch(t);
  chownSync(home, 65534, 65534);
  const { house, make, options, state } = createHouse(t, join(home, "new/state"));
  chmodSync(house, 0o777);
  await start([process.execPath, script, ...make], { env: { ...options.env, SOBRE_CRASH_AT: "4" } }).done;
  assert.deepEqual(
    new Set(["", ...readdirSync(state)].map((name) => statSync(join(state, name)).uid)),
    new Set([65534]),
  );
  // As an earlier release left them.
  for (const name of readdirSync(state)) if (name.endsWith(".lock")) chownSync(join(state, name), 0, 0);
  const asUser = { ...options, uid: 65534, gid: 65534, cwd: house };
  const tried = await start([process.execPath, script, "--version"], asUser).done.catch(() => undefined);
  if (!tried?.stdout) return t.skip("the checkout or Node.js is private");
  assert.equal((await runJson(script, ["make", join(house, "b")], asUser)).error, null);
});

test("a state on a full disk is retryable at every size, and never damaged", async (t) => {
  const disk = scratch(t);
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=1m", "tmpfs", disk]).status !== 0) return t.skip("needs to mount");
  try {
    for (let free = 0; free <= 160; free += 8) {
      const { make, run, house } = createHouse(t, join(disk, "state"));
      writeFileSync(join(disk, "filler"), Buffer.alloc((1024 - free) * 1024));
      const { error } = await run(...make);
      assert.ok(error ? error.retryable : free > 0, JSON.stringify(error));
      rmSync(join(disk, "filler"));
      assert.deepEqual([(await run(...make)).error, readdirSync(house)], [null, ["a", "b"]]);
      rmSync(join(disk, "state"), { recursive: true });
    }
  } finally {
    spawnSync("umount", ["--lazy", disk]);
  }
});
