// Steps that act on a service: outcomes, rollback, values that only a real run knows, and errors of unknown effect.
import assert from "node:assert/strict";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { mutation, scope, tool } from "sobre";
import { connect } from "sobre/client";
import { crashAtEveryBoundary, runTool, runToolAndCrash } from "sobre/testing";
import * as v from "valibot";
import { z } from "zod";
import { bin, root, runNode, scratch } from "../support/process.js";
import { afterStep } from "./world.js";

const GO = ["go", "--operation-id", "k"];
const errors = { DENIED: { exit: 4, retryable: false }, BUSY: { exit: 4, retryable: true } };

/** A service on which each thing is made inside the one before. `faults` maps a step's label to what it throws. */
function createService(t, declaration = {}, declare = mutation) {
  const [state, things, log, faults] = [scratch(t), new Map(), [], {}];
  const label = ({ kind, name }) => `${kind} ${name}`;
  const go = declare({
    summary: "Go",
    output: v.object({ made: v.array(v.string()) }),
    errors,
    plan: () => ["repo", "release", "asset"].map((name) => ({ kind: "make", name })),
    check({ kind, name }) {
      if (things.has(name) !== (kind === "make")) return "pending";
      return { state: "done", outcome: things.get(name) };
    },
    apply(step, ctx) {
      if (faults[label(step)]) throw faults[label(step)](ctx);
      log.push(label(step));
      if (step.kind === "remove") return void things.delete(step.name);
      return things.set(step.name, { id: `${ctx.outcomes.at(-1)?.id ?? ""}/${step.name}` }).get(step.name);
    },
    undo: ({ name }) => ({ kind: "remove", name }),
    result: ({ done }) => ({ made: done.map(({ step }) => step.name) }),
    ...declaration,
  });
  const app = tool({ name: "t", version: "1", commands: { go } });
  async function run(...args) {
    const { exitCode, envelope, events } = await runTool(app, ["--format", "ndjson", ...args], { state });
    return { exit: exitCode, code: envelope.error?.code, last: events.at(-1), ...envelope };
  }
  return { app, things, log, faults, run, crash: (at, args = GO) => runToolAndCrash(app, args, { state, at }) };
}
const throwing = (code, options) => (ctx) => ctx.error(code, "No.", options);
const ROLLED_BACK = ["make repo", "make release", "remove release", "remove repo"];

test("a step reads the outcomes before it, after a crash anywhere", async (t) => {
  const { app, things, run } = createService(t);
  await crashAtEveryBoundary(app, { setUp: () => things.clear() ?? ["go"], observe: () => [...things] });
  await run(...GO);
  assert.deepEqual(things.get("asset"), { id: "/repo/release/asset" });
});

test("a step that failed for good still stops the later ones after a crash", async (t) => {
  const { faults, crash, run, log } = createService(t);
  faults["make release"] = throwing("DENIED");
  assert.equal((await crash(5)).crashedAt, "before-finish");
  assert.deepEqual([(await run(...GO)).code, log], ["DENIED", ["make repo"]]);
});

test("a failure rolls back, and its key replays the failure", async (t) => {
  const { faults, run, log } = createService(t, { rollback: true });
  faults["make asset"] = throwing("DENIED");
  for (const replayed of [undefined, true]) {
    const { exit, code, data, meta, warnings } = await run(...GO);
    assert.deepEqual([exit, code, data, meta.replayed, meta.suggestions], [4, "DENIED", null, replayed, undefined]);
    assert.match(warnings.join(), /^ROLLED_BACK/);
  }
  assert.deepEqual([log, (await run("operations", "show", "k")).data.status], [ROLLED_BACK, "undone"]);
});

test("a rollback that is crashed anywhere ends the same", async (t) => {
  for (let at = 0; ; at++) {
    const { faults, crash, run, log } = createService(t, { rollback: true });
    faults["make asset"] = throwing("DENIED");
    if (!(await crash(at)).crashedAt) return assert.ok(at > 12);
    const { exit, code } = await run(...GO);
    assert.deepEqual([exit, code, log], [4, "DENIED", ROLLED_BACK], `boundary ${at}`);
  }
});

test("after a retryable failure is rolled back, its key starts again", async (t) => {
  const { faults, run, things } = createService(t, { rollback: true });
  faults["make asset"] = throwing("BUSY");
  assert.deepEqual([(await run(...GO)).error.retryable, things.size], [true, 0]);
  delete faults["make asset"];
  assert.deepEqual([(await run(...GO, "--dry-run")).exit, (await run(...GO)).exit, things.size], [0, 0, 3]);
});

test("a rollback that fails says what remains, and undo finishes it", async (t) => {
  const { faults, run, log } = createService(t, { rollback: true });
  Object.assign(faults, { "make asset": throwing("DENIED"), "remove repo": throwing("BUSY") });
  const { exit, code, data, warnings, meta } = await run(...GO);
  assert.deepEqual([exit, code, data.made], [5, "DENIED", ["repo"]]);
  assert.match(warnings.join(), /BUSY.*ROLLBACK_FAILED/);
  delete faults["remove repo"];
  assert.deepEqual([(await run(...meta.suggestions[0].slice(1))).exit, log], [0, ROLLED_BACK]);
});

test("an unexpected throw rolls back only if its step can be checked", async (t) => {
  for (const [declaration, exit, left] of [
    [{}, 4, 0],
    [{ check: undefined }, 5, 2],
  ]) {
    const { faults, run, things } = createService(t, { rollback: true, ...declaration });
    faults["make asset"] = () => new Error("a bug");
    const ended = await run(...GO);
    assert.deepEqual([ended.exit, ended.code, things.size], [exit, "INTERNAL", left]);
  }
});

test("an uncertain error keeps its code, and leaves its step in flight", async (t) => {
  const { faults, run, things } = createService(t, { rollback: true, check: undefined });
  faults["make asset"] = throwing("BUSY", { uncertain: true });
  assert.deepEqual([(await run(...GO)).code, (await run(...GO)).code, things.size], ["BUSY", "OPERATION_IN_DOUBT", 2]);
});

test("a full disk is never a key's last answer", async (t) => {
  const full = Object.assign(new Error("write failed"), { code: "ENOSPC" });
  const words = (ctx) => ctx.error("DENIED", "The program said: no space left on device");
  for (const fault of [() => full, throwing("DENIED", { cause: full }), words]) {
    const { faults, run } = createService(t);
    faults["make release"] = fault;
    assert.equal((await run(...GO)).error.retryable, true);
    delete faults["make release"];
    assert.equal((await run(...GO)).exit, 0);
  }
});

test("a run with no key finishes a group that a passing fault has split", async (t) => {
  const plan = () => [["photo", "sidecar"].map((name) => ({ kind: "make", name }))];
  const { faults, run } = createService(t, { plan, independent: true, autoResume: true });
  faults["make sidecar"] = throwing("BUSY");
  await run("go");
  delete faults["make sidecar"];
  const { meta, data } = await run("go");
  assert.deepEqual([meta.operationId, data.made], ["op-1", ["photo", "sidecar"]]);
});

test("an operation is tied to the target that a middleware names", async (t) => {
  let operationTarget = "https://one.example";
  const { crash, run } = createService(t, {}, scope().use((_, next) => next({ operationTarget })).mutation);
  const { planDigest } = (await run("go", "--dry-run")).meta;
  await crash(afterStep(1));
  operationTarget = "https://two.example";
  assert.equal((await run("go", "--expect-plan", planDigest)).code, "PLAN_CHANGED");
  for (const args of [GO, ["operations", "resume", "k"], ["operations", "undo", "k"]]) {
    assert.equal((await run(...args)).code, "OPERATION_ID_REUSED");
  }
});

test("a command can state its counts, in a replay too", async (t) => {
  const { run } = createService(t, { counts: ({ made }) => ({ completed: made.length * 10, failed: 2 }) });
  for (const { last } of [await run(...GO), await run(...GO)]) assert.deepEqual([last.completed, last.failed], [30, 2]);
});

test("a dry run sums up its plan", async (t) => {
  const { planSummary } = (await createService(t).run("go", "--dry-run")).meta;
  assert.deepEqual(planSummary, { steps: 3, destructive: false, kinds: { make: 3 } });
});

for (const [library, s] of Object.entries({ valibot: v, zod: z })) {
  test(`a dry run leaves out what only the real run knows, and says which (${library})`, async (t) => {
    const id = s.string();
    const output = s.object({ count: s.number(), id, ids: s.array(id), things: s.array(s.object({ name: id, id })) });
    let count = 3;
    const result = ({ done }) => ({
      count,
      id: done[0].outcome?.id,
      ids: done.map(({ outcome }) => outcome?.id),
      things: done.slice(2).map(({ step, outcome }) => ({ name: step.name, ...outcome })),
    });
    const { run } = createService(t, { output, result });
    const { data, meta } = await run("go", "--dry-run");
    assert.deepEqual(data, { dryRun: true, count: 3, things: [{ name: "asset" }] });
    assert.deepEqual(meta.unknown, ["data.id", "data.ids", "data.things.id"]);
    const real = await run("go");
    assert.deepEqual([real.data.id, real.meta.unknown], ["/repo", undefined]);
    count = "three";
    assert.equal((await run("go", "--dry-run")).code, "INVALID_OUTPUT");
  });
}

test("the client accepts such a dry run, and generated types show what it may lack", async (t) => {
  const cwd = scratch(t, {
    "package.json": '{"type":"module"}',
    "t.js": `import { mutation, tool } from "sobre"; import * as v from "valibot";
      const go = mutation({ summary: "Go", output: v.object({ id: v.string() }), step: () => ({}), apply: () => ({ id: "a" }) });
      await tool({ name: "t", version: "1", commands: { go } }).main();`,
    "use.ts": `import type { GoData } from "./client.js";
      export const real = (data: GoData): string => (data.dryRun ? "" : data.id);
      // @ts-expect-error
      export const either = (data: GoData): string => data.id;`,
  });
  symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"));
  const env = { SOBRE_STATE: join(cwd, "state") };
  const { data, meta } = await (await connect([process.execPath, "t.js"], { cwd, env })).go({}, { dryRun: true });
  assert.deepEqual([data, meta.unknown], [{ dryRun: true }, ["data.id"]]);
  writeFileSync(
    join(cwd, "client.ts"),
    (await runNode(bin("sobre"), ["types", "--", process.execPath, "t.js"], { cwd })).stdout,
  );
  const args = "--noEmit --strict --skipLibCheck --module nodenext --types node use.ts".split(" ");
  assert.equal((await runNode(join(root, "node_modules/typescript/bin/tsc"), args, { cwd })).stdout, "");
});

test("a replay and an undo fit in the heap that the run does", async (t) => {
  const cwd = scratch(t, {
    "t.mjs": `import { mutation, tool } from "sobre"; import * as v from "valibot";
      const plan = () => Array.from({ length: 6000 }, (_, index) => ({ text: Buffer.alloc(8000, index + " ").toString() }));
      const undo = ({ text }) => ({ text: Buffer.from(text).toString() });
      const go = mutation({ summary: "Go", output: v.object({}), plan, check: () => "pending", apply() {}, undo, label: () => "step" });
      await tool({ name: "t", version: "1", commands: { go } }).main();`,
  });
  symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"));
  // The plan takes 48 MB, so there is no room for two of it.
  const env = { SOBRE_STATE: join(cwd, "state"), NODE_OPTIONS: "--max-old-space-size=90" };
  for (const args of [GO, GO, ["operations", "undo", "k"]])
    assert.equal((await runNode("t.mjs", args, { cwd, env })).code, 0);
});
