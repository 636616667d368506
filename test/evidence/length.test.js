import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { toEvidence } from "sobre/evidence";
import { failure, success } from "./envelopes.js";

const WHOLE = { maxBytes: 1e7, maxDepth: 100 };
const RUNS = { seed: 21, numRuns: Number(process.env.SOBRE_ROUNDS ?? 150) };
/** An escape such as `\u003c` is at most this much longer than its character. */
const ESCAPE_BYTES = 6;

const bytesOf = (text) => Buffer.byteLength(text);

const word = fc.constantFrom("", "a", "it's", 'a "b"', "x/y.txt", "x/z.txt", "\\", "\n", "<b>", "é", "写真", "\u200b");
const text = fc.oneof(word, fc.string({ unit: "binary", maxLength: 6 }));
const key = fc.oneof(fc.constantFrom("a", "b", "path", "items", "two words", "0", ""), text);
const scalar = fc.oneof(text, fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true }), fc.boolean());
const { shape } = fc.letrec((tie) => ({
  shape: fc.oneof({ maxDepth: 3 }, scalar, fc.constant(null), tie("list"), tie("object"), tie("rows"), tie("chain")),
  list: fc.array(tie("shape"), { maxLength: 4 }),
  object: fc.oneof(fc.dictionary(key, tie("shape"), { maxKeys: 4 }), fc.dictionary(key, scalar, { minKeys: 13 })),
  // Short rows, sparse rows and rows that repeat are where a table's header and rules cost most.
  rows: fc.oneof(
    fc.array(fc.dictionary(key, word, { minKeys: 1, maxKeys: 2 }), { minLength: 2, maxLength: 20, size: "max" }),
    fc.array(fc.record({ a: word, b: fc.record({ c: fc.nat(1) }) }), { maxLength: 20, size: "max" }),
    fc.array(word, { minLength: 8 }),
  ),
  chain: fc
    .tuple(fc.array(key, { maxLength: 15, size: "max" }), tie("shape"))
    .map(([keys, last]) => keys.reduce((inner, name) => ({ [name]: inner }), last)),
}));

/** A schema that declares every key of a value, and trusts every string. */
function trusting(value) {
  if (typeof value === "string") return { type: "string", "x-trust": "trusted" };
  if (typeof value !== "object" || value === null) return {};
  if (Array.isArray(value)) return { type: "array", prefixItems: value.map(trusting) };
  const properties = Object.entries(value).map(([name, field]) => [name, trusting(field)]);
  return { type: "object", properties: Object.fromEntries(properties) };
}

function assertNoLonger(evidence, json, label) {
  const count = (part) => evidence.split(part).length - 1;
  const escapes = count("\\u") * ESCAPE_BYTES + count("\\'");
  const excess = bytesOf(evidence) - bytesOf(label) - bytesOf(JSON.stringify(json)) - escapes;
  assert.ok(excess <= 0, `${excess} bytes too long:\n${evidence}`);
}

test("data of any shape is no longer than its compact JSON and the label", () => {
  for (const show of [
    (data) => toEvidence(success(data), WHOLE),
    (data) => toEvidence(success(data), { ...WHOLE, schema: trusting(data) }),
    (data) => toEvidence(data, { ...WHOLE, plain: true }),
  ]) {
    const label = show(0).text.replace("data: 0", "data: ");
    fc.assert(
      fc.property(shape, (data) => assertNoLonger(show(data).text, data, label)),
      RUNS,
    );
  }
});

test("nor is a failure, with its details, warnings and data", () => {
  const label = toEvidence(success(0)).text.replace("ok: true\ndata: 0", "");
  fc.assert(
    fc.property(text, shape, fc.array(text), shape, (message, details, notes, data) => {
      const envelope = failure({ message, details }, { data, warnings: notes.map((note) => `NOTE: ${note}`) });
      const { schemaVersion, operation, ...rest } = envelope;
      assertNoLonger(toEvidence(envelope, WHOLE).text, rest, label);
    }),
    RUNS,
  );
});
