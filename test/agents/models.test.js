import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { toTools } from "sobre/ai";
import { connect } from "sobre/client";
import { asMeant } from "../../build/calling/agents/habits.js";
import { placeOf } from "../../build/foundations/schema/place.js";
import { jsonLines, root, scratch } from "../support/process.js";
import { SERVERS, session } from "./session.js";

const argv = [process.execPath, join(root, "test/agents/fixtures/habits.js")];
const LEAKS = /s3cret|8675309|\u{e0041}|\/home\/ana/u;

for (const server of Object.keys(SERVERS)) {
  test(server, async (t) => {
    const cwd = scratch(t, { "other/.keep": "" });
    const flags = ["--audit", "audit.jsonl", "--env", "HABITS_*", "--deny", "*.operations.*"];
    const env = { HABITS_GIVEN: "1", UNDECLARED: "1" };
    const { call, tools } = await session(t, { server, argv, cwd, flags, env, client: "1.x on 2025-11-25" });

    await t.test("a clean handler keeps its process warm, and no other reaches a later call", async () => {
      const { pid } = (await call("habits_leave", { what: "nothing" })).data;
      assert.equal((await call("habits_look")).data.pid, pid);
      for (const what of ["folder", "variable", "late move", "timer"]) {
        assert.ok((await call("habits_leave", { what })).ok);
        const { data } = await call("habits_look");
        assert.deepEqual([data.cwd, data.names], [cwd, ["HABITS_GIVEN"]], what);
      }
      const ticks = () => statSync(join(cwd, "ticks"), { throwIfNoEntry: false })?.size;
      assert.equal(ticks(), await sleep(100).then(ticks));
    });

    await t.test("a stuck handler meets its deadline, and holds no other call", async () => {
      const [stuck, other] = await Promise.all([call("habits_spin"), call("habits_look")]);
      assert.deepEqual([stuck.error.code, other.ok], ["TIMEOUT", true]);
    });

    await t.test("input schemas suit strict hosts, and the full one still decides", async () => {
      const { at, anything, name } = tools.habits_take.inputSchema.properties;
      assert.deepEqual([at.items, at.prefixItems], [{ anyOf: [{ type: "number" }, { type: "string" }] }, undefined]);
      assert.deepEqual([at.description, anything.items, name.pattern], ["In order: number, string.", {}, undefined]);
      for (const input of [{ at: ["a", 1] }, { name: "-x" }])
        assert.equal((await call("habits_take", input)).error.code, "INVALID_ARGUMENTS");
    });

    await t.test("nulls, and values written as text, mean what the model meant", async () => {
      const sent = { at: null, note: null, count: "3", name: "12", filter: '{"tags":null,"deep":"true"}' };
      assert.deepEqual((await call("habits_take", sent)).data, {
        note: null,
        count: 3,
        name: "12",
        filter: { deep: true },
      });
      assert.equal((await call("habits_numbers", { to: 5, limit: "2", cursor: "" })).data.items.length, 2);
      assert.ok((await call("habits_mark", { dryRun: null, operationId: null })).ok);
      assert.match((await call("habits_take", { count: "many" })).error.message, /count/);
    });

    await t.test("the structured result is scrubbed as the text is, and still fits its schema", async () => {
      const { result, data } = await call("habits_tell");
      assert.doesNotMatch(JSON.stringify(result), LEAKS);
      assert.equal(data.url, "pg://ana:[redacted]@db/x \\u{e0041}\n~/x");
    });

    await t.test("a picture is an image, and never base64 in the text", async () => {
      const { result, text } = await call("habits_draw");
      assert.deepEqual(result.content[1], { type: "image", mimeType: "image/png", data: "iVD//g==" });
      assert.doesNotMatch(text + JSON.stringify(result.structuredContent), /iVD/);
    });

    await t.test("every call is in the audit log", async () => {
      await assert.rejects(call("habits_operations_list"));
      const records = jsonLines(readFileSync(join(cwd, "audit.jsonl"), "utf8")).map((one) => [
        one.caller,
        one.operation,
        one.errorCode,
      ]);
      assert.deepEqual(records.slice(-2), [
        ["stdio", "habits.draw", null],
        ["stdio", "habits.operations.list", "NOT_ALLOWED"],
      ]);
    });
  });
}

test("by default a result is evidence alone, which holds all that a model needs to go on", async (t) => {
  const flags = ["--allow", "habits.mark", "--max-bytes", "1024"];
  const { call, tools } = await session(t, { argv, structured: false, flags });
  const { result } = await call("habits_tell");
  assert.deepEqual([Object.keys(result), tools.habits_tell.outputSchema], [["content"], undefined]);
  assert.doesNotMatch(JSON.stringify(result), LEAKS);
  assert.match((await call("habits_mark")).text, /operationId: "[\w-]{36}"/);
  const cursor = /nextCursor: "(.*)"/.exec((await call("habits_keyed", { limit: 2 })).text)[1];
  assert.match((await call("habits_keyed", { cursor })).text, /\b2\b/);
});

test("when a host declines by itself, the model gets the plan and the way to allow it", async (t) => {
  const { call, cwd } = await session(t, { argv, elicit: () => ({ action: "decline" }) });
  const { error, data, text } = await call("habits_mark");
  assert.deepEqual([error.code, data, existsSync(join(cwd, "marked"))], ["APPROVAL_DENIED", { dryRun: true }, false]);
  assert.match(text, /Tell the user.*--allow habits\.mark/);
});

test("the AI SDK's tools read the same arguments, and show no revealed secret", async (t) => {
  const habits = await connect(argv, { cwd: scratch(t) });
  assert.equal((await habits.tell()).data.made, "s3cret-made");
  const tools = await toTools(habits, { deny: ["habits.mark"] });
  assert.doesNotMatch(await tools.habits_tell.execute({}, {}), LEAKS);
  assert.match(await tools.habits_take.execute({ count: null }, {}), /"count": ?1/);
  assert.equal(tools.habits_mark, undefined);
});

test("a walk through a long list makes the tool produce each item a few times, not once for each page", async (t) => {
  const to = 10_000;
  const { call, cwd } = await session(t, { argv });
  const seen = [];
  let [cursor, kept] = [];
  do {
    const { data, meta } = await call("habits_numbers", { to, cursor });
    seen.push(...data.items.map(({ n }) => n));
    cursor = meta?.nextCursor;
    if (seen.length === 7000) kept = cursor;
  } while (cursor);
  assert.deepEqual(seen, [...Array(to).keys()]);
  assert.ok(jsonLines(readFileSync(join(cwd, "produced"), "utf8")).reduce((a, b) => a + b) < 4 * to);

  const other = await connect(argv, { cwd });
  assert.deepEqual((await other.numbers({ to }, { cursor: kept, limit: 1 })).data.items, [{ n: 7000 }]);
  const moved = kept.replace(/^ahead\.\d+/, "ahead.1");
  assert.equal((await other.numbers({ to }, { cursor: moved })).error.code, "INVALID_ARGUMENTS");
});

test("a value that fits its schema is never changed", () => {
  const schemaOf = (value) => {
    if (Array.isArray(value)) return { type: "array", prefixItems: value.map(schemaOf) };
    if (value === null || typeof value !== "object")
      return { type: [value === null ? "null" : typeof value, "object"] };
    return {
      type: "object",
      properties: Object.fromEntries(Object.entries(value).map(([key, one]) => [key, schemaOf(one)])),
    };
  };
  const values = fc
    .jsonValue({ maxDepth: 3 })
    .chain((value) => fc.constantFrom(value, { text: JSON.stringify(value) }));
  const unchanged = (value) =>
    assert.equal(JSON.stringify(asMeant(value, placeOf(schemaOf(value)))), JSON.stringify(value));
  fc.assert(fc.property(values, unchanged), { seed: 13, numRuns: 200 });
});
