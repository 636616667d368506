import assert from "node:assert/strict";
import { test } from "node:test";
import { mutation, tool } from "sobre";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { scratch } from "../support/process.js";

test("an outcome that settle left out can be added, once and exactly, so that undo has it", async (t) => {
  const removed = [];
  const make = mutation({
    summary: "Make",
    output: v.object({}),
    step: () => ({}),
    apply({ remove }) {
      if (remove === undefined) throw new Error("The answer was lost.");
      removed.push(remove);
    },
    undo: (_, { id }) => ({ remove: id }),
  });
  const [app, state] = [tool({ name: "t", version: "1", commands: { make } }), scratch(t)];
  const codeOf = async (...args) => (await runTool(app, [...args, "--json"], { state })).envelope.error?.code;
  const settle = (...more) => codeOf("operations", "settle", "op-1", "1", "done", ...more);
  await codeOf("make");
  assert.equal(await settle(), undefined);
  assert.equal(await codeOf("operations", "resume", "op-1"), undefined);
  assert.equal(await codeOf("operations", "undo", "op-1"), "INTERNAL");
  assert.equal(await settle('--outcome={"id":9007199254740993}'), "INVALID_ARGUMENTS");
  assert.equal(await settle('--outcome={"id":17}'), undefined);
  assert.equal(await settle('--outcome={"id":18}'), "NOT_IN_DOUBT");
  assert.deepEqual([await codeOf("operations", "undo", "op-1"), removed], [undefined, [17]]);
});
