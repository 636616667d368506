// Operations that overlap, on any store. `newState(t)` gives an empty store's SOBRE_STATE.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { mutation, tool } from "sobre";
import { runTool, runToolAndCrash } from "sobre/testing";
import * as v from "valibot";
import { scratch } from "../support/process.js";

const BUSY = "OPERATION_IN_PROGRESS";

/** A tool whose command has these locks, and runs `planning` and `applying` at those moments. */
function toolWith({ lock = [], changes = [], reads = [] }, { planning, applying } = {}) {
  const go = mutation({
    summary: "Go",
    output: v.object({}),
    lock: () => lock.map((path) => ({ path })),
    touches: (step) => step,
    step: async () => (await planning?.()) ?? { changes, reads },
    apply: async () => void (await applying?.()),
    undo: (step) => step,
    repeatable: true,
  });
  return tool({ name: applying || planning ? "first" : "second", version: "1", commands: { go } });
}

export function lockBehaviour(newState) {
  async function createPlace(t) {
    const [state, dir] = [await newState(t), scratch(t)];
    mkdirSync(join(dir, "a/x"), { recursive: true });
    symlinkSync(join(dir, "a"), join(dir, "link"));
    const placed = (locks) =>
      Object.fromEntries(Object.entries(locks).map(([kind, names]) => [kind, names.map((name) => `${dir}/${name}`)]));
    const run = async (locks, hooks, args = ["go"]) =>
      (await runTool(toolWith(placed(locks), hooks), ["--json", ...args], { state })).envelope.error?.code;
    const crash = (locks) => runToolAndCrash(toolWith(placed(locks), { applying() {} }), ["go"], { state, at: 2 });
    return { run, crash };
  }
  const many = Array.from({ length: 3000 }, (_, index) => `a/x/${index % 1500}/${index}`);

  it("a folder's lock covers what is inside it, and so do the paths that steps touch", async (t) => {
    const { run } = await createPlace(t);
    for (const [ours, theirs, expected] of [
      [{ lock: ["a"] }, { lock: ["a/x"] }, BUSY],
      [{ lock: ["a"] }, { lock: ["ab"] }, undefined],
      [{ lock: ["a"] }, { reads: ["link/x/../x/file"] }, BUSY],
      [{ changes: ["a/1"] }, { changes: ["link/1"] }, BUSY],
      [{ changes: ["a/1"] }, { changes: ["a/2"] }, undefined],
      [{ reads: ["a"] }, { reads: ["a/1"] }, undefined],
      [{ changes: many }, { reads: [many.at(-1)] }, BUSY],
      [{ changes: many }, { changes: ["a/y"] }, undefined],
    ]) {
      for (const [first, second] of [
        [ours, theirs],
        [theirs, ours],
      ]) {
        const answers = [];
        await run(first, {
          applying: async () => answers.push(await run(second, {}, ["go", "--dry-run"]), await run(second)),
        });
        assert.deepEqual(answers, [expected, expected], JSON.stringify([first, second]).slice(0, 200));
      }
    }
  });

  it("a plan gives way to a run that came and went inside its folder meanwhile", async (t) => {
    const { run } = await createPlace(t);
    const during = (locks) => ({ planning: async () => void (await run(locks)) });
    assert.equal(await run({ lock: ["a"] }, during({ changes: ["a/x/1"] })), BUSY);
    assert.equal(await run({ lock: ["a"] }, during({ changes: ["b"] })), undefined);
  });

  it("a resume and an undo lock what their steps touch", async (t) => {
    const { run, crash } = await createPlace(t);
    await crash({ changes: ["a/1"] });
    const answers = [];
    const applying = async () => answers.push(await run({ lock: ["a"] }));
    for (const verb of ["resume", "undo"]) await run({}, { applying }, ["operations", verb, "op-1"]);
    assert.deepEqual(answers, [BUSY, BUSY]);
  });
}
