import assert from "node:assert/strict";
import { test } from "node:test";
import Draft7 from "ajv";
import Draft2020 from "ajv/dist/2020.js";
import fc from "fast-check";
import { toolName } from "../../build/calling/agents/catalog.js";
import { inputSchemaOf } from "../../build/calling/agents/schemas.js";
import { outputSchemaOf } from "../../build/calling/agents/structured.js";
import { boundedEnvelope } from "../../build/calling/gateway/bounded-envelope.js";
import { failure, success } from "../evidence/envelopes.js";

const long = "c".repeat(300);
const string = { type: "string" };
const properties = {
  word: { type: "string", pattern: "!$" },
  fixed: { const: long },
  pair: { type: "array", prefixItems: [string, { type: "number" }], items: false, minItems: 2 },
  rows: { type: "array", items: { $ref: "#/$defs/row" }, minItems: 1, uniqueItems: true },
  counts: { type: "object", additionalProperties: { type: "number" }, required: ["last"] },
  // A field may be named like a keyword.
  pattern: { oneOf: [{ type: "null" }, { $ref: "#" }] },
};
const output = { type: "object", properties, required: Object.keys(properties), $defs: { row: string } };

const text = fc.tuple(fc.string({ unit: "grapheme" }), fc.nat(200)).map(([part, times]) => part.repeat(times));
const { data } = fc.letrec((tie) => ({
  data: fc.record({
    word: text.map((word) => `${word}!`),
    fixed: fc.constant(long),
    pair: fc.tuple(text, fc.nat()),
    rows: fc.uniqueArray(text, { minLength: 1, size: "medium" }),
    counts: fc.dictionary(fc.string(), fc.nat(), { size: "medium" }).map((counts) => ({ ...counts, last: 1 })),
    pattern: fc.option(tie("data"), { maxDepth: 3, freq: 2 }),
  }),
}));

test("a cut envelope fits, satisfies the published schema in either dialect, and has true totals", () => {
  const checks = [Draft7, Draft2020].map((Ajv) => new Ajv({ strict: false }).compile(outputSchemaOf(output)));
  const isOutput = new Draft2020({ strict: false }).compile(output);
  const limits = fc.integer({ min: 2048, max: 30_000 });
  const bounded = fc.property(data, text, fc.boolean(), limits, (data, message, ok, limit) => {
    assert.ok(isOutput(data));
    const whole = ok ? success(data, { warnings: [message] }) : failure({ message, details: [message] }, { data });
    const json = JSON.stringify(boundedEnvelope(whole, output, limit));
    const envelope = JSON.parse(json);
    assert.ok(Buffer.byteLength(json) <= limit);
    for (const check of checks) assert.ok(check(envelope), JSON.stringify(check.errors));
    assert.deepEqual([envelope.error?.code, envelope.error?.retryable], [whole.error?.code, whole.error?.retryable]);
    assert.equal(json === JSON.stringify(whole), envelope.meta === undefined);
    const rows = envelope.meta?.truncated.find(({ path }) => path === "data.rows");
    if (rows) assert.deepEqual([rows.kept, rows.total], [envelope.data.rows.length, data.rows.length]);
  });
  fc.assert(bounded, { seed: 8, numRuns: 150 });
  assert.equal(checks[0](success({ ...fc.sample(data, 1)[0], pattern: 5 })), false);
});

test("an input that holds a secret at any depth is not offered", () => {
  const input = {
    type: "object",
    properties: { host: string, login: { type: "array", items: { $ref: "#/$defs/login" } } },
    required: ["host", "login"],
    $defs: { login: { type: "object", properties: { again: { $ref: "#/$defs/login" }, pin: { "x-secret": true } } } },
  };
  const { properties, required } = inputSchemaOf({ effect: "read", input });
  assert.deepEqual([Object.keys(properties), required], [["host"], ["host"]]);
});

test("tool names suit every host, and stay distinct", () => {
  const taken = new Set();
  for (const operation of ["a.b.c", "a.b_c", "a.ñ", "a.é", `a.${"x".repeat(70)}1`, `a.${"x".repeat(70)}2`]) {
    const name = toolName(operation, taken);
    assert.match(name, /^[\w-]{1,64}$/);
    taken.add(name);
  }
  assert.equal(taken.size, 6);
});

test("a result of few characters is still bounded when each takes many bytes", () => {
  for (const data of [["\u0001".repeat(400)], Array(90).fill(-1.2345678901234567e-6), Array(500).fill(false)]) {
    const envelope = { schemaVersion: "1", operation: "a", ok: true, data, error: null, warnings: [] };
    assert.ok(Buffer.byteLength(JSON.stringify(boundedEnvelope(envelope, {}, 2048))) <= 2048);
  }
});
