// A walk through a list that cannot seek is linear if the handler produces each item only a few times.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { session } from "../agents/session.js";
import { jsonLines, root } from "../support/process.js";
import { site } from "./support.js";

const argv = [process.execPath, join(root, "test/serve/fixtures/rows.js")];
const MOST_TIMES = 3;
/** A walk gets its first 500 items in the tool's own pages, at a cost that does not depend on the list's length. */
const FIRST_PAGES = 600;

async function overHttp(t) {
  const { cwd, serve } = site(t, { tools: [argv], limits: { rate: 1e6 } });
  const { post } = await serve();
  const page = (input, cursor) => post(`/long/rows${cursor ? `?${new URLSearchParams({ cursor })}` : ""}`, input);
  return { cwd, page };
}

async function overMcp(t) {
  const { cwd, call } = await session(t, { argv });
  return { cwd, page: (input, cursor) => call("long_rows", { ...input, cursor }) };
}

/** Asserts that the pages hold every item once and in order, and gives the cursor of the last page. */
async function walk(page, input, onItem = () => {}) {
  let count = 0;
  for (let cursor; ; ) {
    const { data, meta } = await page(input, cursor);
    for (const item of data.items) {
      assert.equal(item.n, count++);
      onItem(item);
    }
    if (!meta?.nextCursor) {
      assert.equal(count, input.to);
      return cursor;
    }
    cursor = meta.nextCursor;
  }
}

const producedIn = (cwd) => jsonLines(readFileSync(join(cwd, "produced"), "utf8"));

function assertLinear(cwd, items) {
  const produced = producedIn(cwd)
    .filter((count) => count > FIRST_PAGES)
    .reduce((sum, count) => sum + count);
  assert.ok(produced <= MOST_TIMES * items, `${produced} were produced for ${items} items`);
}

for (const [way, open] of Object.entries({ HTTP: overHttp, MCP: overMcp })) {
  test(`${way}: a walk through 100,000 items produces each at most three times`, async (t) => {
    const { cwd, page } = await open(t);
    await walk(page, { to: 100_000 });
    assertLinear(cwd, 100_000);
  });

  test(`${way}: eight walks at once stay linear`, async (t) => {
    const { cwd, page } = await open(t);
    await Promise.all(Array.from({ length: 8 }, (_, index) => walk(page, { to: 6000, width: index })));
    assertLinear(cwd, 8 * 6000);
  });

  test(`${way}: the last page, asked for again, has the items that have come since`, async (t) => {
    const { cwd, page } = await open(t);
    const cursor = await walk(page, { to: 1250 });
    for (const more of [3, 5]) {
      writeFileSync(join(cwd, "more"), `${more}`);
      assert.equal((await page({ to: 1250 }, cursor)).data.items.at(-1).n, 1249 + more);
    }
  });
}

test("a second walk sees the list as it is, and not as the first walk found it", async (t) => {
  const { cwd, page } = await overHttp(t);
  await walk(page, { to: 1250 });
  writeFileSync(join(cwd, "changed"), "700");
  const changed = [];
  await walk(page, { to: 1250 }, ({ n, text }) => text === "changed" && changed.push(n));
  assert.deepEqual(changed, [700]);
});

test("MCP: a walk whose pages must be shortened for the model stays linear", async (t) => {
  const { cwd, page } = await overMcp(t);
  await walk(page, { to: 3000, width: 300 });
  assertLinear(cwd, 3000);
});

test("MCP: a huge limit does not make the tool produce what no reply could show", async (t) => {
  const { cwd, page } = await overMcp(t);
  const { data, meta } = await page({ to: 1_000_000, limit: 1_000_000 });
  assert.ok(producedIn(cwd).every((count) => count <= 4096));
  assert.equal((await page({ to: 1_000_000 }, meta.nextCursor)).data.items[0].n, data.items.length);
});
