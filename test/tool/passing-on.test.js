import assert from "node:assert/strict";
import { test } from "node:test";
import { raw, tool, wrapper } from "sobre";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { echo, json, ndjson, toolOf } from "./support.js";

const app = toolOf({
  wrap: wrapper({
    summary: "Make a tool",
    source: "The tool's name",
    errors: { NO_SUCH_TOOL: { exit: 3, retryable: false } },
    load(name, ctx) {
      if (name === "missing") throw ctx.error("NO_SUCH_TOOL", "There is none.");
      return tool({ name, version: "7.0.0", commands: { say: echo(v.object({ source: v.string() })) } });
    },
  }),
  pass: raw({
    summary: "Pass on",
    output: v.unknown(),
    item: v.unknown(),
    run(_, ctx) {
      ctx.forward({ type: "started", schemaVersion: "3", operation: "other.x" });
      ctx.forward({ type: "item", data: 1 });
      ctx.forward({ type: "completed", completed: 9, failed: 0 });
      ctx.relay({ schemaVersion: "3", operation: "other.x", ok: true, data: ctx.format, error: null, warnings: [] }, 0);
    },
  }),
  shout: raw({
    summary: "Shout",
    output: v.object({ unused: v.string() }),
    run: async (_, ctx) => ctx.takeOver().stdout.write(`${await ctx.readStdin()}`.toUpperCase()),
  }),
});

test("after its first argument, a wrapper's command line is the wrapped tool's", async () => {
  const { operation, data } = await json(app, ["wrap", "notes", "say", "--source", "here"]);
  assert.deepEqual([operation, data], ["notes.say", { source: "here" }]);
  assert.equal((await runTool(app, ["wrap", "notes", "--version"])).stdout, "notes 7.0.0\n");
  assert.equal((await runTool(app, ["wrap", "notes", "--describe"])).envelope.data.name, "notes");
  assert.match((await runTool(app, ["wrap", "notes", "--mcp", "--help"])).stdout, /notes/);
  assert.equal((await ndjson(app, ["wrap", "notes", "sya"])).events[0].operation, "notes");
});

test("a wrapper answers for itself until it has a tool", async () => {
  assert.match((await runTool(app, ["wrap", "--help"])).stdout, /The tool's name/);
  assert.equal((await json(app, ["wrap"])).exitCode, 2);
  const { operation, error } = await json(app, ["wrap", "missing", "say"]);
  assert.deepEqual([operation, error.code], ["demo.wrap", "NO_SUCH_TOOL"]);
});

test("a raw command passes on another tool's answer, or writes its own bytes", async () => {
  const { events } = await ndjson(app, ["pass"]);
  assert.deepEqual([events[0].operation, events[1].data, events[2].completed], ["other.x", 1, 9]);
  assert.equal((await json(app, ["pass"])).data, "json");
  const { stdout, exitCode } = await runTool(app, ["shout"], { stdin: "hey" });
  assert.deepEqual([stdout, exitCode], ["HEY", 0]);
});
