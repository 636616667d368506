import assert from "node:assert/strict";
import { test } from "node:test";
import { mutation, query } from "sobre";
import * as v from "valibot";
import { scratch } from "../support/process.js";
import { json, toolOf } from "../tool/support.js";

const errors = { BUSY: { exit: 4, retryable: true }, BROKEN: { exit: 4, retryable: false } };
const base = { summary: "Go", output: v.object({}), errors };
const GO = ["go", "--operation-id", "k"];
const ending = ({ exitCode, error }) => [exitCode, error?.code, error?.retryable];

function runnerOf(t, declaration) {
  const [app, state] = [toolOf({ go: mutation({ ...base, ...declaration }) }), scratch(t)];
  return (...argv) => json(app, argv, { state });
}

test("a partial result is retryable for as long as its key can get more done", async (t) => {
  const failing = { b: "BUSY", c: "BROKEN" };
  const applied = [];
  const run = runnerOf(t, {
    independent: true,
    plan: () => ["a", "b", "c"],
    apply(step, ctx) {
      if (failing[step]) throw ctx.error(failing[step], "No.", { retryAfterMs: 70 });
      applied.push(step);
    },
  });
  const first = await run(...GO);
  assert.deepEqual([ending(first), first.error.retryAfterMs], [[5, "PARTIAL_RESULT", true], 70]);
  delete failing.b;
  const second = await run(...GO);
  assert.deepEqual([ending(second), second.error.retryAfterMs], [[5, "PARTIAL_RESULT", false], undefined]);
  assert.deepEqual(applied, ["a", "b"]);
});

test("a query's partial result is retryable if a part failed with a retryable code", async () => {
  const app = toolOf({
    go: query({
      ...base,
      input: v.object({ code: v.string() }),
      run({ code }, ctx) {
        ctx.fail(code, "No.");
        return {};
      },
    }),
  });
  for (const code of ["BUSY", "BROKEN", "UNDECLARED"]) {
    assert.deepEqual(ending(await json(app, ["go", "--code", code])), [5, "PARTIAL_RESULT", code === "BUSY"]);
  }
});

test("a failure that a key would only replay is not retryable", async (t) => {
  const run = runnerOf(t, { plan: () => ["a"], apply: (_, ctx) => ctx.fail("BUSY", "No.") });
  assert.deepEqual(ending(await run(...GO)), [5, "PARTIAL_RESULT", false]);
  assert.deepEqual(ending(await run(...GO)), [5, "PARTIAL_RESULT", false]);
});

test("planning that fails whole leaves the key free, and an undo still to be done", async (t) => {
  let busy = true;
  const applied = [];
  const orFail = (step, ctx) => (busy ? (ctx.fail("BUSY", "No.") ?? []) : [step]);
  const run = runnerOf(t, {
    plan: (_, ctx) => orFail("do", ctx),
    undo: (_step, _outcome, ctx) => orFail("undo", ctx),
    apply: (step) => void applied.push(step),
  });
  assert.deepEqual(ending(await run(...GO)), [5, "PARTIAL_RESULT", true]);
  assert.deepEqual((await run("operations", "list")).data.items, []);
  busy = false;
  assert.deepEqual([(await run(...GO)).exitCode, applied], [0, ["do"]]);

  busy = true;
  assert.equal((await run("operations", "undo", "k")).exitCode, 5);
  busy = false;
  assert.deepEqual([(await run("operations", "undo", "k")).exitCode, applied], [0, ["do", "undo"]]);
});
