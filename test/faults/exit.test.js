import assert from "node:assert/strict";
import { test } from "node:test";
import { query, tool } from "sobre";
import * as v from "valibot";
import { go } from "./support.js";

test("process.exitCode is a failure, from a handler or a clean-up, under any guard", async () => {
  for (const [name, GUARD] of [["setsExitCode"], ["setsExitCodeLast"], ["setsExitCode", "supervisor"]]) {
    const { code, error } = await go(name, ["--count", "7"], { env: { GUARD } });
    assert.deepEqual([code, error.message], [4, "The command set process.exitCode to 7."]);
  }
  assert.equal((await go("setsExitCode", ["--count", "0"])).ok, true);
});

test("in a call it fails that call each time, and neither the next one nor the process", async () => {
  const command = query({
    summary: "Set the exit code",
    input: v.object({ code: v.optional(v.number()) }),
    output: v.null(),
    run({ code }) {
      if (code) process.exitCode = code;
      return null;
    },
  });
  const app = tool({ name: "app", version: "1.0.0", command });
  const before = process.exitCode ?? 0;
  for (const code of [7, 7, undefined]) assert.equal((await app.call([], { code })).envelope.ok, !code);
  assert.equal(process.exitCode, before);
});

test("a supervised process that a real-time signal kills is a failure", {
  skip: process.platform !== "linux" && "needs Linux",
}, async () => {
  const { code, error } = await go("realTimeSignal", [], { env: { GUARD: "supervisor" } });
  assert.deepEqual([code, error.code], [4, "INTERNAL"]);
});

// The deadlock that the collection avoids is a race inside V8, so this checks the remedy and not the disease.
test("a grown heap is collected between the last exit listener and the exit, and a small one is not", {
  skip: process.versions.node.startsWith("20.") && "Node.js 20 needs no collection",
}, async () => {
  const collected = async (count) => (await go("growsHeap", ["--count", count])).stderr;
  assert.deepEqual([await collected("4000000"), await collected("1")], ["collected\n", "kept\n"]);
});
