import assert from "node:assert/strict";
import { test } from "node:test";
import { scope, type } from "arktype";
import * as v from "valibot";
import * as z from "zod";
import { pickFields } from "../../build/foundations/codec/fields.js";
import { toJsonSchema } from "../../build/foundations/codec/json-schema.js";
import { writerFor, writerOf } from "./support.js";

test("a type that JSON lacks is refused with its field's path, in each library", () => {
  const nests = [
    ...[
      v.date(),
      v.bigint(),
      v.map(v.string(), v.string()),
      v.set(v.string()),
      v.symbol(),
      v.function(),
      v.literal(1n),
    ].map((when) => v.object({ rows: v.array(v.object({ when: v.optional(when) })) })),
    ...[
      z.date(),
      z.bigint(),
      z.map(z.string(), z.string()),
      z.set(z.string()),
      z.symbol(),
      z.function(),
      z.literal(1n),
    ].map((when) => z.object({ rows: z.array(z.object({ when: when.optional() })) })),
    ...["Date", "bigint", "Map", "Set", "symbol", "Function", "1n", "string | Date"].map((when) =>
      type({ rows: type({ "when?": when }).array() }),
    ),
  ];
  for (const schema of nests) {
    for (const role of ["input", "output"]) {
      assert.throws(() => toJsonSchema(schema, role), { name: "SchemaError", message: /rows\.when/ });
    }
  }
});

test("an input describes the side before a transform, and keeps the metadata after it", () => {
  const notes = { description: "When", "x-secret": true };
  const toDate = (text) => new Date(text);
  for (const schema of [
    v.object({ at: v.pipe(v.string(), v.transform(toDate), v.date(), v.metadata(notes)) }),
    z.object({ at: z.string().transform(toDate).meta(notes) }),
    type({ at: type("string").pipe(toDate).configure(notes) }),
  ]) {
    assert.deepEqual(toJsonSchema(schema, "input").properties.at, { type: "string", ...notes });
  }
});

test("an output is open, keeps its marks, and requires what has a default", () => {
  const mark = { "x-trust": "trusted" };
  for (const schema of [
    v.strictObject({ id: v.pipe(v.string(), v.metadata(mark)), n: v.optional(v.number(), 1) }),
    z.object({ id: z.string().meta(mark), n: z.number().default(1) }),
    type({ id: type("string").configure(mark), n: "number = 1", "+": "reject" }),
  ]) {
    const json = toJsonSchema(schema, "output");
    assert.deepEqual(Object.keys(json).sort(), ["properties", "required", "type"]);
    assert.deepEqual(json.properties.id, { type: "string", ...mark });
    assert.deepEqual(json.required, ["id", "n"]);
    assert.equal(writerOf(schema)({ id: "a" }), '{"id":"a","n":1}');
  }
});

test("a computed default stays out of the schema and a constant one stays in, in each library", () => {
  const here = () => process.cwd();
  const list = () => [here()];
  const published = (schema) => Object.values(toJsonSchema(schema, "input").properties).map((field) => field.default);
  for (const schema of [
    v.object({
      a: v.optional(v.string(), here),
      b: v.optional(v.array(v.string()), list),
      c: v.optional(v.string(), "x"),
    }),
    z.object({
      a: z.string().default(here).describe("Where"),
      b: z.array(z.string()).default(list),
      c: z.string().default("x"),
    }),
    z.object({ a: z.string().prefault(here).optional(), b: z.string().catch(here), c: z.string().prefault("x") }),
    type({ a: ["string", "=", here], b: ["string[]", "=", list], c: "string = 'x'" }),
  ]) {
    assert.deepEqual(published(schema), [undefined, undefined, "x"]);
    assert.ok(!JSON.stringify(toJsonSchema(schema, "output")).includes(here()));
  }
  const constants = [0, false, null, "", [], ["a"], { a: 1 }];
  const fields = constants.map((value, index) => [`f${index}`, z.unknown().default(value)]);
  assert.deepEqual(published(z.object(Object.fromEntries(fields))), constants);
});

test("valibot's required and nonNullable narrow the schema", () => {
  const schema = v.required(v.object({ a: v.optional(v.string()), b: v.nonNullable(v.nullable(v.number())) }));
  assert.deepEqual(toJsonSchema(schema, "output"), {
    type: "object",
    properties: { a: { type: "string" }, b: { type: "number" } },
    required: ["a", "b"],
  });
});

test("intersections and recursive schemas have their properties at the root", () => {
  const valibotTree = v.object({ a: v.string(), b: v.array(v.lazy(() => valibotTree)) });
  const zodTree = z.object({ a: z.string(), b: z.array(z.lazy(() => zodTree)) });
  for (const schema of [
    v.intersect([v.object({ a: v.string() }), v.object({ b: v.array(valibotTree) })]),
    z.object({ a: z.string() }).and(z.object({ b: z.array(zodTree) })),
    valibotTree,
    zodTree,
    scope({ tree: { a: "string", b: "tree[]" } }).export().tree,
  ]) {
    const json = toJsonSchema(schema, "output");
    assert.deepEqual(Object.keys(json.properties), ["a", "b"]);
    const value = { b: [{ b: [], a: "y", extra: 1 }], a: "x" };
    assert.equal(writerOf(schema)(value), '{"a":"x","b":[{"a":"y","b":[]}]}');
    assert.equal(writerFor(pickFields(json, ["b"]))(value), '{"b":[{"a":"y","b":[]}]}');
    assert.equal(writerFor(pickFields(json, ["b.a"]))(value), '{"b":[{"a":"y"}]}');
  }
});

test("plain JSON Schema passes through, unchanged for its owner", () => {
  const schema = Object.freeze({ type: "object", properties: { a: { type: "string" } }, additionalProperties: false });
  assert.deepEqual(toJsonSchema(schema, "input"), schema);
  assert.deepEqual(toJsonSchema(schema, "output"), { type: "object", properties: schema.properties });
});

test("what is not a usable schema says so", () => {
  const mute = { "~standard": { version: 1, vendor: "other", validate: (value) => ({ value }) } };
  assert.throws(() => toJsonSchema(mute, "input"), { name: "SchemaError", message: /Standard JSON Schema/ });
  assert.throws(() => toJsonSchema("string", "input"), { name: "SchemaError" });
  const later = async () => true;
  for (const schema of [v.pipeAsync(v.string(), v.checkAsync(later)), z.string().refine(later)]) {
    assert.throws(() => writerOf(schema)("a"), { name: "SchemaError", message: /asynchronous/ });
  }
});

test("fields are picked through arrays, unions and records, in schema order", () => {
  const step = v.variant("kind", [
    v.object({ kind: v.literal("move"), from: v.string(), to: v.string() }),
    v.object({ kind: v.literal("skip"), why: v.string() }),
  ]);
  const source = v.object({ n: v.number(), steps: v.nullable(v.array(step)), sums: v.record(v.string(), v.number()) });
  const json = toJsonSchema(source, "output");
  const steps = [
    { kind: "move", from: "a", to: "b" },
    { kind: "skip", why: "c" },
  ];
  const picked = (...paths) => writerFor(pickFields(json, paths), { source })({ n: 1, steps, sums: { x: 1, y: 2 } });
  assert.equal(picked("steps.to", "n"), '{"n":1,"steps":[{"to":"b"},{}]}');
  assert.equal(picked("steps", "steps.to"), JSON.stringify({ steps }));
  assert.equal(picked("sums.y"), '{"sums":{"y":2}}');
  assert.throws(() => picked("m"), { name: "UnknownFieldError", field: "m", valid: ["n", "steps", "sums"] });
  assert.throws(() => picked("n.x"), { field: "n.x" });
  assert.throws(
    () => picked("steps.too"),
    ({ valid }) => valid.includes("steps.to"),
  );
});
