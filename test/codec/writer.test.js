import assert from "node:assert/strict";
import { test } from "node:test";
import { type } from "arktype";
import * as v from "valibot";
import * as z from "zod";
import { ByteSink } from "../../build/foundations/codec/byte-sink.js";
import { pickFields } from "../../build/foundations/codec/fields.js";
import { toJsonSchema } from "../../build/foundations/codec/json-schema.js";
import { compileWriter, encodeJson } from "../../build/foundations/codec/writer.js";
import { attempt, writerFor, writerOf } from "./support.js";

test("a bad value is refused with its path and is never quoted, in each library", () => {
  for (const schema of [
    v.object({ moves: v.array(v.object({ to: v.number() })) }),
    v.object({ moves: v.array(v.object({ to: v.pipe(v.number(), v.finite()) })) }),
    z.object({ moves: z.array(z.object({ to: z.number() })) }),
    type({ moves: type({ to: "number" }).array() }),
  ]) {
    for (const to of [Number.NaN, 1 / 0, 2 ** 53, 1n, new Map(), new Date(), "hunter2", null, undefined, () => 1]) {
      const { error } = attempt(() => writerOf(schema)({ moves: [{ to: 1 }, { to }] }));
      assert.equal(error.path, "moves[1].to");
      assert.match(error.message, /^moves\[1\]\.to (?:must be a number, not|is) /);
      assert.doesNotMatch(error.message, /hunter2/);
    }
  }
});

test("a Map or a Date is not mistaken for an empty object", () => {
  const trimmed = v.pipe(v.string(), v.trim());
  for (const inner of [v.record(v.string(), v.string()), v.record(v.string(), trimmed), v.object({}), v.unknown()]) {
    for (const a of [new Map([["k", "v"]]), new Set(["k"]), new Date(0), Buffer.from("k")]) {
      assert.throws(() => writerOf(v.object({ a: inner }))({ a }), { name: "ValueError", path: /^a/ });
    }
  }
});

test("class instances give their declared fields, and inherited names are not fields", () => {
  class File {
    secret = 1;
    get size() {
      return 3;
    }
  }
  assert.equal(writerOf(v.object({ size: v.number() }))(new File()), '{"size":3}');
  const write = writerFor(JSON.parse('{"properties":{"__proto__":{},"toString":{}}}'));
  assert.equal(write({}), "{}");
  assert.equal(write(JSON.parse('{"__proto__":1}')), '{"__proto__":1}');
});

test("cycles and deep nesting are refused at once, even where a union could try again", () => {
  const loop = { name: "a", next: [] };
  loop.next.push(loop);
  const link = (key) => ({ type: "object", properties: { [key]: {}, next: { type: "array", items: { $ref: "#" } } } });
  const valibotLink = v.object({ name: v.pipe(v.string(), v.trim()), next: v.array(v.lazy(() => valibotLink)) });
  for (const write of [encodeJson, writerFor({ anyOf: [link("name"), link("other")] }), writerOf(valibotLink)]) {
    assert.throws(() => write(loop), { path: "next[0]", message: /cycle/ });
  }
  const nest = (depth) => (depth === 0 ? 1 : [nest(depth - 1)]);
  assert.equal(encodeJson(nest(256)).length, 513);
  assert.throws(() => encodeJson(nest(257)), { message: /256 levels/ });
});

test("refinements, formats and flags of the author's schema apply", () => {
  for (const [schema, good, bad] of [
    [v.pipe(v.string(), v.email()), "a@example.com", "a"],
    [z.email(), "a@example.com", "a"],
    [type("string.email"), "a@example.com", "a"],
    [v.pipe(v.string(), v.regex(/^a$/i)), "A", "b"],
    [z.string().regex(/^a$/i), "A", "b"],
    [type(/^a$/i), "A", "b"],
    [type("number").narrow((n) => n !== 2), 1, 2],
    [v.pipe(v.string(), v.isoDateTime()), "2026-01-02T10:00", "2026"],
    [v.pipe(v.number(), v.multipleOf(0.5)), 1.5, 1.2],
    [z.tuple([z.string(), z.number()]), ["a", 1], ["a", 1, 2]],
  ]) {
    assert.equal(writerOf(schema)(good), JSON.stringify(good));
    assert.throws(() => writerOf(schema)(bad), { name: "ValueError" });
  }
});

test("the library runs only when the JSON Schema does not say everything", () => {
  const callsOf = (schema) => {
    let calls = 0;
    const standard = schema["~standard"];
    const validate = (value) => {
      calls++;
      return standard.validate(value);
    };
    writerOf({ ...schema, "~standard": { ...standard, validate } })({ n: 1 });
    return calls;
  };
  assert.equal(callsOf(v.object({ n: v.pipe(v.number(), v.integer(), v.description("n")) })), 0);
  assert.equal(callsOf(z.object({ n: z.int().min(0).describe("n") })), 0);
  assert.equal(callsOf(v.object({ n: v.pipe(v.number(), v.check(Boolean)) })), 1);
  assert.equal(callsOf(z.object({ n: z.number().refine(Boolean) })), 1);
});

test("metadata does not open an object to undeclared fields", () => {
  const user = v.pipe(v.object({ name: v.string() }), v.metadata({ $id: "user" }));
  assert.equal(writerOf(v.object({ user }))({ user: { name: "a", hash: "b" } }), '{"user":{"name":"a"}}');
});

test("a field that the framework adds survives a strict schema", () => {
  const source = z.strictObject({ n: z.number() });
  const own = toJsonSchema(source, "output");
  const json = { ...own, properties: { ...own.properties, dryRun: { type: "boolean" } } };
  assert.equal(writerFor(json, { source })({ dryRun: true, n: 1 }), '{"n":1,"dryRun":true}');
});

test("a union writes the fields of the alternative that its library picks", () => {
  const [narrow, wide] = [v.object({ a: v.number() }), v.object({ a: v.number(), b: v.number() })];
  assert.equal(writerOf(v.union([narrow, wide]))({ a: 1, b: 2, c: 3 }), '{"a":1}');
  assert.equal(writerOf(v.union([wide, narrow]))({ a: 1, b: 2, c: 3 }), '{"a":1,"b":2}');
  const write = writerOf(type({ a: "number", b: "number" }).or({ c: "number" }));
  assert.equal(write({ a: 1, b: 2, d: 3 }), '{"a":1,"b":2}');
  assert.equal(write({ a: 1, b: "2", c: 3 }), '{"c":3}');
});

test("a field that --fields leaves out is still checked, and a secret one stays hidden without its tag", () => {
  const pin = z.number().meta({ "x-secret": true });
  const nested = z.object({ a: z.object({ b: z.number(), c: z.number() }) });
  const tagged = z.discriminatedUnion("k", [
    z.object({ k: z.literal(1), x: z.number() }),
    z.object({ k: z.literal(2), x: pin }),
  ]);
  const picked = (source, path) => writerFor(pickFields(toJsonSchema(source, "output"), [path]), { source });
  assert.throws(() => picked(nested, "a.b")({ a: { b: 1, c: "2" } }), { path: "a.c" });
  assert.equal(picked(tagged, "x")({ k: 2, x: 4711 }), '{"x":"[redacted]"}');
});

test("an object that is declared open keeps its other fields", () => {
  for (const schema of [v.looseObject({ a: v.number() }), z.looseObject({ a: z.number() })]) {
    assert.equal(writerOf(schema)({ b: 2, a: 1 }), '{"a":1,"b":2}');
  }
  assert.equal(writerOf(type({ a: "object" }))({ a: { b: 1 }, c: 2 }), '{"a":{"b":1}}');
});

test("secret fields are checked and hidden, and free text is redacted", () => {
  const pin = v.pipe(v.number(), v.metadata({ "x-secret": true }));
  const source = v.object({ pin, kind: v.literal("key"), map: v.record(v.string(), v.string()), any: v.unknown() });
  const write = writerOf(source, { redact: (text) => text.replaceAll("key", "*") });
  const value = { pin: 1234, kind: "key", map: { key: "a key" }, any: [{ key: "key" }] };
  assert.equal(write(value), '{"pin":"[redacted]","kind":"key","map":{"*":"a *"},"any":[{"*":"*"}]}');
  assert.throws(() => write({ ...value, pin: "1" }), { path: "pin" });
});

test("text in a schema stays text", () => {
  const text = "\"'`\\\n\u2028*/);throw 1;//$&";
  const properties = { [text]: { enum: [text, 1] }, b: { type: "number", minimum: "0);throw 1;(" } };
  const write = writerFor({ type: "object", properties, required: [text] }, { prefix: "[", suffix: "]" });
  assert.deepEqual(JSON.parse(write({ [text]: text })), [{ [text]: text }]);
  assert.throws(() => write({ [text]: 2 }), { name: "ValueError" });
});

test("the limit is exact, and a refusal leaves the sink as it was", () => {
  const write = compileWriter({ type: "array", items: { type: "string" } }, { suffix: "\n" });
  const out = new ByteSink(4);
  out.text("é");
  write(["a"], out, 8);
  assert.throws(() => write([], out, 10), { name: "TooLargeError" });
  assert.throws(() => write(["x".repeat(1e6)], out, 1000), { name: "TooLargeError" });
  assert.throws(() => write(new Array(1e6).fill("x"), out, 1000), { name: "TooLargeError" });
  assert.throws(() => write(["a", 1], out, 1000), { name: "ValueError" });
  assert.ok(out.bytes.length < 10_000);
  out.append(Buffer.from("!"));
  assert.equal(out.view().toString(), 'é["a"]\n!');
});

test("a long string keeps its surrogate pairs wherever it is cut for encoding", () => {
  for (const start of ["", "a"]) {
    for (const end of ["", "\udc00\udc00"]) {
      const text = start + `${"😀".repeat(4095)}${end}`.repeat(3) + "😀".repeat(9000);
      assert.equal(JSON.parse(encodeJson(text)), text.toWellFormed());
    }
  }
  const text = `${"a".repeat(8190)}😀\udc00`;
  assert.equal(JSON.parse(encodeJson(text)), text.toWellFormed());
});
