import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { client, serve } from "./support.js";

const numbers = (length) => Array.from({ length }, (_, index) => index);
const size = { param: "size" };

/** How a client asks for each style, and how a service answers for the items from `start` to `end`. */
const STYLES = {
  link: {
    options: {},
    start: ({ page = 1 }, count) => (page - 1) * count,
    // Services often link to a name and a path that are not the ones that were called.
    reply: (items, more, { page = 1, size }) => ({
      json: items,
      headers: more
        ? { link: `<http://127.0.0.1:1/id/7?size=${size}&page=${+page + 1}>; rel="next", </>; rel="first"` }
        : {},
    }),
  },
  token: {
    options: { items: "data", token: { field: "paging.next", param: "after" } },
    start: ({ after = "n 0" }) => Number(after.slice(2)),
    reply: (items, more) => ({ json: { data: items, paging: more ? { next: `n ${items.at(-1) + 1}` } : null } }),
  },
  offset: { options: { offset: "skip" }, start: ({ skip = 0 }) => +skip, reply: (json) => ({ json }) },
  page: { options: { page: "p" }, start: ({ p = 1 }, count) => (p - 1) * count, reply: (json) => ({ json }) },
};

for (const [name, { options, start, reply }] of Object.entries(STYLES)) {
  async function setUp(t, world) {
    const server = await serve(t, ({ query }) => {
      const count = Math.min(query.size, world.cap);
      const from = start(query, count);
      return reply(numbers(world.length).slice(from, from + count), from + count < world.length, query);
    });
    return { server, call: client(t, { server: server.url }, (api) => api.list("/items", { ...options, size })) };
  }

  test(`paging by ${name} costs one request a page`, async (t) => {
    const { server, call } = await setUp(t, { length: 30, cap: 100 });
    const first = await call(["items", "--limit=10"]);
    const second = await call(["items", "--limit=10", `--cursor=${first.meta.nextCursor}`]);
    assert.deepEqual([...first.data.items, ...second.data.items], numbers(20));
    assert.equal(server.requests.length, 2);
  });

  test(`paging by ${name} gives each item once, whatever the limits`, async (t) => {
    const world = {};
    const { call } = await setUp(t, world);
    const small = fc.integer({ min: 1, max: 6 });
    const property = fc.asyncProperty(
      fc.nat(12),
      small,
      fc.array(small, { minLength: 1 }),
      async (length, cap, limits) => {
        Object.assign(world, { length, cap });
        const seen = [];
        for (let page = 0, cursor = []; cursor; page++) {
          const { data, meta, error } = await call(["items", `--limit=${limits[page % limits.length]}`, ...cursor]);
          assert.equal(error, null);
          seen.push(...data.items);
          cursor = meta?.nextCursor && [`--cursor=${meta.nextCursor}`];
        }
        assert.deepEqual(seen, numbers(length));
      },
    );
    await fc.assert(property, { seed: 15, numRuns: 20 });
  });
}

test("a service that ignores the paging parameter is not asked for ever", async (t) => {
  const server = await serve(t, () => ({ json: [1, 2] }));
  const { error } = await client(t, { server: server.url }, (api) => api.list("/", { offset: "skip" }))(["items"]);
  assert.match(error.message, /same page again/);
});

test("a list that shrinks between pages is not passed off as whole", async (t) => {
  const server = await serve(t, (_, __, count) => ({ json: [count], headers: { "x-total-count": 10 - count } }));
  const call = client(t, { server: server.url }, (api) => api.list("/", { offset: "skip", size }));
  const { meta } = await call(["items", "--limit=1"]);
  const { exitCode, warnings } = await call(["items", "--limit=1", `--cursor=${meta.nextCursor}`]);
  assert.equal(exitCode, 5);
  assert.match(warnings[0], /^LIST_CHANGED/);
});
