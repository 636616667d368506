import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { list } from "sobre";
import * as v from "valibot";
import { json, toolOf } from "./support.js";

const numRuns = Number(process.env.SOBRE_ROUNDS ?? 60);
const item = v.object({ id: v.number(), seen: v.optional(v.boolean()) });
const listOf = (run, more) => toolOf({ l: list({ summary: "List", item, run, ...more }) });
const page = (app, cursor, flags = [], options = {}) =>
  json(app, ["l", ...flags, ...(cursor ? [`--cursor=${cursor}`] : [])], options);
const range = (count, from = 0) => Array.from({ length: count }, (_, n) => ({ id: from + n }));

/** Gives the ids of every page, or the error that ended the walk. `between` changes the list after each page. */
async function walk(app, limit, between = () => {}) {
  const [ids, warnings] = [[], []];
  for (let cursor; ; ) {
    const answer = await page(app, cursor, [`--limit=${limit}`]);
    if (!answer.ok) return { ids, error: answer.error };
    ids.push(...answer.data.items.map(({ id }) => id));
    warnings.push(...answer.warnings);
    cursor = answer.meta?.nextCursor;
    if (!cursor) return { ids, warnings };
    between(answer.data.items);
  }
}

test("a caller that removes or marks what it has handled still gets every item once", async () => {
  let items = range(30);
  const app = listOf(() => items);
  const removed = await walk(app, 7, (handled) => items.splice(0, handled.length));
  assert.deepEqual(removed.ids, [...range(30).keys()]);
  assert.match(removed.warnings[0], /^LIST_CHANGED/);
  items = range(30);
  const marked = await walk(app, 7, (handled) => handled.map(({ id }) => Object.assign(items[id], { seen: true })));
  assert.deepEqual(marked.ids, [...range(30).keys()]);
});

test("however a list changes between pages, no item that stays is skipped or repeated, or the cursor is refused", async () => {
  const change = fc.record({
    remove: fc.array(fc.nat(29), { maxLength: 6 }),
    add: fc.array(fc.nat(29), { maxLength: 3 }),
  });
  let finished = 0;
  const property = fc.asyncProperty(fc.integer({ min: 1, max: 9 }), fc.array(change), async (limit, changes) => {
    let [items, turn] = [range(30), 0];
    const { ids, error } = await walk(
      listOf(() => items),
      limit,
      () => {
        const { remove = [], add = [] } = changes[turn++] ?? {};
        const added = [...new Set(add)].map((id) => ({ id: id + turn / 100 }));
        items = [...items.filter(({ id }) => !remove.includes(id)), ...added].sort((a, b) => a.id - b.id);
      },
    );
    assert.equal(new Set(ids).size, ids.length);
    if (error) return assert.match(error.message, /list has changed/);
    finished++;
    const stayed = items.map(({ id }) => id).filter(Number.isInteger);
    assert.deepEqual(
      stayed.filter((id) => !ids.includes(id)),
      [],
    );
  });
  await fc.assert(property, { seed: 2, numRuns });
  assert.ok(finished > numRuns / 2);
});

test("items that look alike are paged exactly, and a change among them is refused", async () => {
  const items = range(12).map(({ id }) => ({ id: id % 2 }));
  const app = listOf(() => items);
  assert.deepEqual(await walk(app, 5), { ids: items.map(({ id }) => id), warnings: [] });
  assert.equal((await walk(app, 5, () => items.shift())).error.code, "INVALID_ARGUMENTS");
});

test("a list that never ends refuses a cursor whose place has gone", async () => {
  let from = 0;
  const app = listOf(function* () {
    for (let id = from; ; id++) yield { id };
  });
  const { meta } = await page(app);
  from = 1000;
  assert.equal((await page(app, meta.nextCursor)).error.code, "INVALID_ARGUMENTS");
});

function service(total, sizeFor) {
  const requests = [];
  const app = listOf(async function* (_, ctx) {
    for (let at = Number(ctx.pageToken ?? 0); ; ) {
      const size = Math.min(sizeFor(ctx.limit), total - at);
      requests.push(at);
      yield* range(size, at);
      at += size;
      if (at === total) return;
      ctx.nextPage(`${at}`);
    }
  });
  return { app, requests };
}

test("a service that honours the limit is asked once for each page", async () => {
  const { app, requests } = service(25, (limit) => limit);
  assert.deepEqual(await walk(app, 10), { ids: [...range(25).keys()], warnings: [] });
  assert.deepEqual(requests, [0, 10, 20]);
});

test("a service's pages may be of any size", async () => {
  const size = fc.integer({ min: 1, max: 9 });
  const property = fc.asyncProperty(fc.nat(25), size, size, async (total, limit, served) => {
    const { app, requests } = service(total, () => served);
    assert.deepEqual(await walk(app, limit), { ids: [...range(total).keys()], warnings: [] });
    assert.ok(requests.length <= 1 + Math.ceil(total / served) + Math.ceil(total / limit));
  });
  await fc.assert(property, { seed: 3, numRuns });
});

test("--limit all gives one page of everything, and the handler sees no limit", async () => {
  const limits = [];
  const app = listOf((_, ctx) => limits.push(ctx.limit) && range(250));
  const { data, meta } = await page(app, undefined, ["--limit", "all"]);
  assert.deepEqual([data.items.length, meta], [250, undefined]);
  assert.equal((await app.call(["l"], {}, { limit: "all" })).envelope.data.items.length, 250);
  await page(app);
  assert.deepEqual(limits, [undefined, undefined, 100]);
});

test("a secret in a service's token stays out of the cursor, and comes back to the handler", async () => {
  const tokens = [];
  const run = function* ({ password }, ctx) {
    tokens.push(ctx.pageToken);
    yield { id: 1 };
    ctx.nextPage(`/items?page=2&key=${password}`);
  };
  const app = listOf(run, { input: v.object({ password: v.string() }), flags: { password: { secret: true } } });
  const options = { env: { DEMO_PASSWORD: "hunter2hunter2" } };
  const { nextCursor } = (await page(app, undefined, ["--limit=1"], options)).meta;
  assert.doesNotMatch(Buffer.from(nextCursor.slice(8), "base64url").toString(), /hunter2/);
  await page(app, nextCursor, ["--limit=1"], options);
  assert.deepEqual(tokens, [undefined, "/items?page=2&key=hunter2hunter2"]);
});
