import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { toEvidence } from "sobre/evidence";
import { failure, success, times } from "./envelopes.js";

const text = fc.oneof(
  fc.string({ unit: "binary", size: "medium" }),
  fc.string().map((part) => part.repeat(200)),
);
const data = fc.record({
  any: fc.jsonValue({ stringUnit: "binary" }),
  text,
  rows: fc.array(fc.record({ path: text, bytes: fc.nat() }), { size: "medium" }),
});
const result = fc
  .record({ data, warnings: fc.array(text), operation: text, message: text, retryable: fc.boolean(), ok: fc.boolean() })
  .map(({ ok, data, message, retryable, ...rest }) =>
    ok ? success(data, rest) : failure({ message, hint: message, retryable }, { data, ...rest }),
  );

function assertWhole(envelope, evidence) {
  assert.ok(evidence.text.isWellFormed());
  assert.match(evidence.text, /^<evidence .*>\n[\s\S]*\n<\/evidence>$/);
  if (envelope.error) assert.ok(evidence.text.includes(`\nerror: DISK_BUSY\nretryable: ${envelope.error.retryable}\n`));
  const cut = evidence.cuts.find(({ path }) => path === "data.rows");
  if (cut) assert.ok(evidence.text.includes(`(cut: ${cut.kept} of ${envelope.data.rows.length} items shown)`));
  assert.equal(evidence.cuts.length > 0, evidence.text.includes("(cut"));
}

test("the whole text fits any byte budget, and keeps the code and retryable", () => {
  const budget = fc.oneof(fc.integer({ min: 120, max: 600 }), fc.integer({ min: 600, max: 9000 }));
  const fits = fc.property(result, budget, (envelope, maxBytes) => {
    const evidence = toEvidence(envelope, { maxBytes });
    assert.ok(Buffer.byteLength(evidence.text) <= maxBytes);
    assertWhole(envelope, evidence);
  });
  fc.assert(fits, { seed: 4, numRuns: 200 });
});

test("the whole text fits any token budget, by the caller's counter", () => {
  const countTokens = (text) => text.match(/[a-z]{1,4}|[\s\S]/giu).length;
  const fits = fc.property(result, fc.integer({ min: 70, max: 2000 }), (envelope, maxTokens) => {
    const evidence = toEvidence(envelope, { maxTokens, countTokens });
    assert.ok(countTokens(evidence.text) <= maxTokens);
    assertWhole(envelope, evidence);
  });
  fc.assert(fits, { seed: 5, numRuns: 80 });
});

test("a budget that cannot be met, or makes no sense, is the caller's mistake", () => {
  assert.throws(() => toEvidence(failure(), { maxBytes: 50 }), /too small.* take \d+ bytes/);
  assert.throws(() => toEvidence(success(1), { maxBytes: Number.NaN }), /maxBytes must be a whole number/);
  assert.throws(() => toEvidence(success(1), { maxTokens: 100 }), /countTokens/);
});

test("the work depends on the budget, not on the size of the result", () => {
  const readsFor = (length) => {
    let reads = 0;
    const get = (_, key) => (key === "length" ? length : { path: `docs/${reads++}.txt`, bytes: 1 });
    assert.match(toEvidence(success({ files: new Proxy([], { get }) })).text, new RegExp(` of ${length} items`));
    return reads;
  };
  assert.ok(readsFor(1e9) < readsFor(1e5) * 1.5);
});

test("data that a caller's schema transformed is shown, and nothing is changed", () => {
  const cycle = { at: new Date(0), big: 2n ** 70n, set: new Set([1]), gone: undefined };
  cycle.left = cycle.right = cycle;
  const { text } = toEvidence(Object.freeze(success(Object.freeze(cycle))));
  assert.match(text, /at: "1970-01-01T00:00:00.000Z"\n big: 1180591620717411303424\n set: \[1\]\n/);
  assert.ok(text.length <= 8192);
});

test("warnings and a long message leave room for the data", () => {
  const warnings = times(101, (n) => `UNREADABLE: cannot open file ${n} ${"in a long folder ".repeat(20)}`);
  const { text } = toEvidence(failure({ message: "m".repeat(1e6) }, { warnings, data: { files: 12 } }), {
    maxBytes: 2048,
  });
  assert.match(text, /of 101 items shown\)\ndata:\n files: 12\n/);
});

test("a cursor is shown only if it skips no item that was cut", () => {
  const page = (count) => success({ items: times(count, (n) => ({ n })) }, { meta: { nextCursor: "next" } });
  const cursorOf = (count, options) => /^nextCursor: (.*)$/m.exec(toEvidence(page(count), options).text)[1];
  assert.equal(cursorOf(500), '"next"');
  assert.match(cursorOf(500, { maxBytes: 600 }), /smaller limit/);
  assert.match(cursorOf(3, { maxItems: 2, pick: ["n"] }), /smaller limit/);
  assert.equal(cursorOf(2, { maxItems: 2 }), '"next"');
});
