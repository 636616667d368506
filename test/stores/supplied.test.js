import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { mutation, tool } from "sobre";
import { runTool, runToolAndCrash, storeBehaviour } from "sobre/testing";
import * as v from "valibot";
import { scratch } from "../support/process.js";
import { memoryStore } from "./fixtures/memory-store.js";

for (const [name, body] of Object.entries(storeBehaviour(memoryStore))) test(`a store in memory: ${name}`, body);

test("the suite finds a fault in any method", async () => {
  const faults = {
    find: async () => undefined,
    list: async () => [],
    unfinished: async () => [],
    claims: async () => ({ latest: 0, claims: [] }),
    isAlive: async () => false,
    takeOver: async () => true,
    append() {},
    async commit() {},
    remove: async (operations) => operations.map(({ serial }) => serial),
  };
  for (const [method, fault] of Object.entries(faults)) {
    const tests = storeBehaviour(() => {
      const open = memoryStore();
      return (name) => ({ ...open(name), [method]: fault });
    });
    const results = await Promise.allSettled(Object.values(tests).map((body) => body()));
    assert.ok(
      results.some(({ status }) => status === "rejected"),
      method,
    );
  }
});

function counterWith(store) {
  const done = new Set();
  const add = mutation({
    summary: "Add",
    output: v.object({}),
    plan: () => [1, 2],
    check: (step) => (done.has(step) ? "done" : "pending"),
    apply: (step) => assert.equal(done.size + 1, done.add(step).size),
  });
  return { done, app: tool({ name: "counter", version: "1", store, commands: { add } }) };
}
const ADD = ["add", "--json", "--operation-id", "k"];

test("a tool keeps its operations in the store that it is given", async (t) => {
  const { app, done } = counterWith(memoryStore());
  const state = scratch(t);
  await runToolAndCrash(app, ADD, { state, at: 3 });
  assert.deepEqual([(await runTool(app, ADD, { state })).exitCode, [...done]], [0, [1, 2]]);
  assert.deepEqual([(await runTool(app, ADD, { state })).envelope.meta.replayed, readdirSync(state)], [true, []]);
});

test("a supplied store's errors are retryable, and say whether work had begun", async () => {
  for (const [method, code] of Object.entries({ find: "STATE_UNAVAILABLE", append: "STATE_LOST" })) {
    const { app, done } = counterWith((name) => ({ ...memoryStore()(name), [method]: () => assert.fail("down") }));
    const { error } = (await runTool(app, ADD)).envelope;
    assert.deepEqual([error.code, error.retryable, done.size], [code, true, 0]);
  }
});
