import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonSchema, query, tool } from "sobre";
import { runTool } from "sobre/testing";
import * as z from "zod";
import { toJsonSchema } from "../../build/foundations/codec/json-schema.js";
import { compileEnvelopeReader } from "../../build/foundations/codec/reader.js";
import { shapeOf } from "../../build/foundations/codec/shape.js";
import manifestSchema from "../../spec/manifest.schema.json" with { type: "json" };
import { attempt } from "./support.js";

test("a plain JSON Schema serves as a command's input and output", async () => {
  const count = { type: "integer", minimum: 1, default: 2 };
  const pin = { type: "number", "x-secret": true };
  const command = query({
    summary: "Count",
    input: jsonSchema({ type: "object", properties: { count } }),
    output: jsonSchema({ allOf: [{ properties: { count: { maximum: 3 } } }, { properties: { pin, note: {} } }] }),
    run: ({ count }) => ({ undeclared: 1, note: undefined, pin: 4711, count }),
  });
  const answer = async (...args) =>
    (await runTool(tool({ name: "t", version: "1.0.0", command }), [...args, "--json"])).envelope;
  assert.deepEqual((await answer()).data, { count: 2, pin: "[redacted]" });
  assert.match((await answer("--count", "0")).error.message, /--count: must be at least 1/);
  assert.equal((await answer("--count", "4")).error.code, "INVALID_OUTPUT");
});

test("jsonSchema names a mistake at once", () => {
  assert.throws(() => jsonSchema({ items: { $ref: "other.json" } }), { name: "SchemaError", message: /other\.json/ });
  assert.throws(() => jsonSchema(z.string()), { name: "SchemaError" });
});

const accepts = (schema, data) => !attempt(() => compileEnvelopeReader(schema).check(data)).error;

test("the client reads boolean schemas", () => {
  assert.deepEqual([accepts(true, 1), accepts(false, 1)], [true, false]);
});

test("a choice of closed objects accepts a sound answer, with or without new fields", () => {
  const choice = z.xor([z.strictObject({ a: z.string() }), z.strictObject({ a: z.string(), b: z.string() })]);
  for (const schema of [toJsonSchema(choice, "output"), choice.toJSONSchema()]) {
    const answers = [{ a: "1" }, { a: "1", b: "2" }, { a: "1", b: "2", c: 3 }, { b: "2" }];
    assert.deepEqual(
      answers.map((data) => accepts(schema, data)),
      [true, true, true, false],
    );
  }
  const closed = (name) => ({ properties: { [name]: {} }, additionalProperties: false });
  assert.equal(accepts({ oneOf: [closed("a"), closed("b")] }, {}), false);
});

test("the client checks a manifest without loading the general validator", () => {
  assert.ok(shapeOf(manifestSchema));
});
