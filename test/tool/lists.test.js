import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import fc from "fast-check";
import { list } from "sobre";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { json, ndjson, toolOf } from "./support.js";

const range = (count) => Array.from({ length: count }, (_, n) => ({ n, name: `n${n}` }));
const base = {
  summary: "Count",
  input: v.object({ count: v.number() }),
  positional: ["count"],
  item: v.object({ n: v.number(), name: v.string() }),
};
let produced = 0;
const app = toolOf({
  array: list({ ...base, run: ({ count }) => range(count) }),
  keyed: list({
    ...base,
    key: ({ n }) => `${n}`,
    run: ({ count }, ctx) => range(count).slice(Number(ctx.after ?? -1) + 1),
  }),
  emits: list({
    ...base,
    async run({ count }, ctx) {
      for (const item of range(count)) await ctx.emit(item);
    },
  }),
  yields: list({
    ...base,
    async *run({ count }) {
      for (produced = 0; produced < count; produced++) yield { n: produced, name: `n${produced}` };
    },
  }),
});

test("pages of any size join up to the whole list, however the handler gives its items", async () => {
  const kinds = fc.constantFrom("array", "keyed", "emits", "yields");
  const property = fc.asyncProperty(kinds, fc.nat(12), fc.integer({ min: 1, max: 6 }), async (kind, count, limit) => {
    const pages = [];
    let cursor;
    do {
      const { data, meta } = await json(app, [
        kind,
        `${count}`,
        `--limit=${limit}`,
        ...(cursor ? ["--cursor", cursor] : []),
      ]);
      pages.push(data.items);
      cursor = meta?.nextCursor;
    } while (cursor);
    assert.deepEqual(pages.flat(), range(count));
    assert.equal(pages.length, Math.max(1, Math.ceil(count / limit)));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("json gives 100 items and stops the handler, while ndjson and text give them all", async () => {
  const { data, meta } = await json(app, ["yields", "1e9"]);
  assert.deepEqual([data.items.length, produced, typeof meta.nextCursor], [100, 100, "string"]);
  const { events } = await ndjson(app, ["yields", "250"]);
  assert.deepEqual([events.length, events.at(-1).completed, events.at(-1).result.data], [252, 250, { items: [] }]);
  assert.match((await runTool(app, ["yields", "250"])).stdout, /n249\n/);
});

test("--limit and --fields apply to a stream too", async () => {
  const { events } = await ndjson(app, ["array", "5", "--limit", "2", "--fields", "name"]);
  assert.deepEqual(
    events.slice(1, -1).map((event) => event.data),
    [{ name: "n0" }, { name: "n1" }],
  );
  assert.equal((await json(app, ["array", "5", "--cursor", events.at(-1).result.meta.nextCursor])).data.items[0].n, 2);
});

test("a cursor from another listing, a damaged one and a bad limit are refused", async () => {
  const { nextCursor } = (await json(app, ["array", "5", "--limit", "2"])).meta;
  for (const args of [
    ["6", "--cursor", nextCursor],
    ["5", "--cursor", `${nextCursor}A`],
    ["5", "--cursor", ""],
    ["5", "--limit", "0"],
    ["5", "--limit", "1.5"],
  ]) {
    assert.equal((await json(app, ["array", ...args])).exitCode, 2, args.join(" "));
  }
});

test("a cursor belongs to the host beside a secret, and outlasts a new password", async () => {
  const password = v.pipe(v.string(), v.metadata({ "x-secret": true }));
  const input = v.object({ db: v.object({ host: v.string(), password }) });
  const rows = toolOf({ rows: list({ ...base, input, positional: [], run: () => range(5) }) });
  const page = (db, ...flags) =>
    json(rows, ["rows", "--limit", "2", ...flags], { env: { DEMO_DB: JSON.stringify(db) } });
  const { nextCursor } = (await page({ host: "test", password: "sunshine" })).meta;
  assert.equal((await page({ host: "test", password: "rotated" }, "--cursor", nextCursor)).exitCode, 0);
  assert.equal((await page({ host: "live", password: "sunshine" }, "--cursor", nextCursor)).exitCode, 2);
});

test("a page over --max-output is refused without a cursor", async () => {
  const { error, meta } = await json(app, ["array", "500", "--max-output", "1000"]);
  assert.deepEqual([error.code, meta], ["OUTPUT_TOO_LARGE", undefined]);
});

test("a page that a deadline or a signal cuts short keeps its items", async () => {
  const stop = new AbortController();
  const following = toolOf({
    follow: list({
      ...base,
      async *run({ count }, ctx) {
        const stopped = once(ctx.signal, "abort");
        yield* range(count);
        if (count === 3) stop.abort();
        await stopped;
      },
    }),
  });
  const ending = async (argv, options) => {
    const { exitCode, error, data } = await json(following, ["follow", ...argv], options);
    return [exitCode, error.code, data];
  };
  assert.deepEqual(await ending(["2", "--timeout", "1s"]), [5, "TIMEOUT", { items: range(2) }]);
  assert.deepEqual(await ending(["0", "--timeout", "100ms"]), [4, "TIMEOUT", null]);
  assert.deepEqual(await ending(["3"], { signal: stop.signal }), [130, "CANCELLED", { items: range(3) }]);
});
