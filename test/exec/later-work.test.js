// Undo and resume when the files have been worked on since, at each point at which a run can die.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runTool, runToolAndCrash } from "sobre/testing";
import { cli } from "../../build/workbench/cli/cli.js";
import { needsSandbox, world } from "./world.js";

const skip = needsSandbox;
const SET_UP = "for name in a b c d r; do printf old-$name > $name; done; touch -d 2001-02-03 r";
const SCRIPT = "for name in a b c n; do printf new > $name; done; rm d; mv r s";
const BEFORE = { a: "old-a", b: "old-b", c: "old-c", d: "old-d", r: "old-r" };
const UNDO = ["operations", "undo", "key"];

function setUp(t) {
  const { root, home, env } = world(t, SET_UP);
  const options = { state: join(home, "../state"), env: { HOME: home, PATH: env.PATH } };
  const isFile = (entry) => entry.isFile();
  return {
    apply: ["exec", "--yes", "--root", root, "--operation-id", "key", "--", "sh", "-ec", `cd ${root}; ${SCRIPT}`],
    run: async (...args) => (await runTool(cli, ["--json", ...args], options)).envelope,
    crash: async (args, at) => (await runToolAndCrash(cli, args, { ...options, at })).crashedAt,
    edit: (...names) => names.forEach((name) => void writeFileSync(join(root, name), "mine")),
    hasHold: () => readdirSync(root).some((name) => name.startsWith(".sobre-")),
    files() {
      const entries = readdirSync(root, { withFileTypes: true }).filter(isFile);
      return Object.fromEntries(entries.map(({ name }) => [name, readFileSync(join(root, name), "utf8")]));
    },
  };
}

const namesIn = ({ warnings }) => warnings.map((message) => /\/root\/(\w)/.exec(message)?.[1]).sort();

test("--skip-conflicts undoes the rest of a command, and names all that it leaves", { skip }, async (t) => {
  const { apply, run, edit, files } = setUp(t);
  await run(...apply);
  edit("a", "n", "r");
  const edited = files();
  const { error } = await run(...UNDO);
  for (const name of ["a", "n", "r"]) assert.match(error.message, new RegExp(`/root/${name} `));
  assert.match(error.hint, /undo --skip-conflicts key/);
  const dry = await run(...UNDO, "--skip-conflicts", "--dry-run");
  assert.deepEqual([dry.error.code, files()], ["PARTIAL_RESULT", edited]);

  const undone = await run(...UNDO, "--skip-conflicts");
  assert.deepEqual([undone.error.code, namesIn(undone)], ["PARTIAL_RESULT", ["a", "n", "r", "s"]]);
  assert.deepEqual(files(), { ...BEFORE, a: "mine", n: "mine", r: "mine", s: "old-r" });
  const kept = undone.warnings.flatMap((message) => /is in (.*)\.$/.exec(message)?.[1] ?? []);
  assert.deepEqual(
    kept.map((file) => readFileSync(file, "utf8")),
    ["old-a"],
  );
});

test("an undo that dies can be finished around later work", { skip }, async (t) => {
  for (const flags of [[], ["--skip-conflicts"]]) {
    let refusals = 0;
    for (let at = 0; ; at++) {
      const { apply, run, crash, edit, files, hasHold } = setUp(t);
      await run(...apply);
      if (flags.length > 0) edit("b");
      const crashedAt = await crash([...UNDO, ...flags], at);
      if (!crashedAt) break;
      if (crashedAt === "before-plan") continue;
      edit("a", "c");
      const edited = files();
      const first = await run(...UNDO);
      if (first.error?.code === "STEP_CONFLICT") {
        refusals++;
        const resumed = await run("operations", "resume", "key");
        for (const { error } of [first, resumed]) assert.match(error.hint, /--skip-conflicts/);
        assert.deepEqual(files(), edited);
        assert.equal((await run(...UNDO, "--skip-conflicts")).error.code, "PARTIAL_RESULT");
      } else assert.equal(first.error?.code, flags.length > 0 ? "PARTIAL_RESULT" : undefined);
      const expected = { ...BEFORE, a: "mine", c: "mine", ...(flags.length > 0 && { b: "mine" }) };
      assert.deepEqual([files(), hasHold()], [expected, false], `${flags} ${at}`);
    }
    assert.ok(refusals > 2);
  }
});

test("an apply that can go neither on nor back stays as it is, and pruning it warns", { skip }, async (t) => {
  let refusals = 0;
  for (let at = 0; ; at++) {
    const { apply, run, crash, edit, files, hasHold } = setUp(t);
    if (!(await crash(apply, at))) break;
    if (files().a !== "new" || files().n) continue;
    refusals++;
    edit("a", "n");
    const edited = files();
    assert.deepEqual([(await run(...apply)).error.code, files()], ["STEP_CONFLICT", edited]);
    const { warnings } = await run("operations", "prune", "key", "--dry-run");
    assert.deepEqual(
      warnings.map((text) => text.split(":")[0]),
      ["UNFINISHED"],
    );
    const undone = await run(...UNDO, "--skip-conflicts");
    assert.deepEqual([files(), hasHold()], [{ ...BEFORE, a: "mine", n: "mine" }, false]);
    assert.ok(existsSync(/is in (.*)\.$/.exec(undone.warnings[0])[1]));
  }
  assert.ok(refusals > 2);
});
