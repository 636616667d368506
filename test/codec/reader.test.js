import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { type } from "arktype";
import * as v from "valibot";
import * as z from "zod";
import { pythonJson } from "../../bench/programs/shapes/python-json.js";
import { parseJson } from "../../build/foundations/codec/parse.js";
import { compileEnvelopeReader, compileItemReader } from "../../build/foundations/codec/reader.js";
import { compileValidator } from "../../build/foundations/codec/validator.js";

const parse = (text, depth = 64) => parseJson(Buffer.from(text), depth);

test("a number that would be rounded is refused, with its path", () => {
  for (const number of ["9007199254740993", "-12345678901234567890", "1e999", "1E-999", "9.1e15", "1".repeat(400)]) {
    assert.throws(() => parse(`{"x":"1e999","a":[0,{"id":${number}}]}`), { kind: "number", message: /^a\[1\]\.id / });
  }
  const exact = "[9007199254740991,0e999,1.5e3,0.10000000000000000555,true,false]";
  assert.deepEqual(parse(exact), JSON.parse(exact));
});

test("depth is limited, and brackets in strings do not count", () => {
  assert.deepEqual(parse('[["[[\\"[["]]', 2), [['[["[[']]);
  assert.throws(() => parse("[[{}]]", 2), { kind: "depth" });
  assert.throws(() => parse("[".repeat(1e6)), { kind: "depth" });
});

test("text as people save it is read, or its fault is named without quoting it", () => {
  assert.deepEqual(parse('\ufeff{\r\n "a": "\\ud800"\r\n}\r\n'), { a: "\ufffd" });
  assert.throws(() => parse(Buffer.from('"a\xf1o"', "latin1")), { kind: "encoding" });
  assert.throws(() => parse(Buffer.from("\ufeff{}", "utf16le")), { kind: "encoding", message: /UTF-16/ });
  assert.throws(() => parse(" \n"), { kind: "syntax", message: /empty/ });
  assert.throws(() => parse('{\n "a": 1,\n}'), { message: /line 3, column 1/ });
  assert.throws(() => parse("```json\n{}\n```"), { message: /Markdown/ });
  assert.throws(() => parse('{"a": NaN}'), { message: /NaN/ });
  for (const text of ['{"a": hunter2}', '{"a": "hunter2",}', '{"a": "hunter2"']) {
    assert.throws(
      () => parse(text),
      ({ kind, message }) => kind === "syntax" && !message.includes("hunter2"),
    );
  }
});

test("__proto__ is a key like any other", () => {
  const line = Buffer.from('{"type":"item","data":{"__proto__":{"a":1},"b":"\\ud800"}}\n');
  const reader = compileItemReader({ type: "object" });
  assert.equal(reader.items(line, 0, []), 0);
  const { data } = reader.line(line);
  assert.equal(data.a, undefined);
  assert.deepEqual(Object.keys(data), ["__proto__", "b"]);
});

test("items stop at the first line that is not a whole, valid item", () => {
  const closed = z.object({ n: z.number() }).toJSONSchema();
  for (const schema of [v.object({ n: v.number() }), z.object({ n: z.number() }), type({ n: "number" }), closed]) {
    const reader = compileItemReader(schema);
    const good = '{"type":"item","data":{"n":1}}\n{"data": {"new": [{}], "n": 2}, "type": "item", "at": 1}\r\n';
    for (const rest of [
      '{"type":"progress"}\n',
      '{"type":"item","data":{"n":"3"}}\n',
      '{"type":"item","data":{"n":3}}',
    ]) {
      const events = [];
      assert.equal(reader.items(Buffer.from(good + rest), 0, events), good.length);
      assert.deepEqual(
        events.map(({ data }) => data.n),
        [1, 2],
      );
    }
    assert.throws(() => reader.line(Buffer.from('{"type":"item","data":{"n":"3"}}')), {
      message: "n must be a number, not a string",
    });
  }
});

test("a caller's schema may give what JSON cannot carry", () => {
  const events = [];
  const line = Buffer.from('{"type":"item","data":{"at":"2026-01-02"}}\n');
  compileItemReader(z.object({ at: z.coerce.date() })).items(line, 0, events);
  assert.deepEqual(events[0].data, { at: new Date("2026-01-02") });
});

test("a large envelope reads as a small one does", () => {
  const reader = compileEnvelopeReader(v.object({ text: v.string(), n: v.number() }));
  for (const text of ["short", "año\n😀 ".repeat(50_000)]) {
    for (const spell of [JSON.stringify, pythonJson, (value) => JSON.stringify(value, null, 2)]) {
      const read = (data, after = "\n") =>
        reader.check(reader.parse(Buffer.from(spell({ ok: true, data }) + after)).data);
      assert.deepEqual(read({ text, n: 1, later: true }), { text, n: 1 });
      assert.throws(() => read({ text, n: "1" }), { path: "n" });
      assert.throws(() => read({ text, n: 2 ** 53 }), { kind: "number" });
      assert.throws(() => read({ text, n: 1 }, "\n{}"), { kind: "syntax" });
    }
  }
});

test("items that are kept do not keep their chunks alive", () => {
  const script = `
    import { compileItemReader } from ${JSON.stringify(new URL("../../build/foundations/codec/reader.js", import.meta.url))};
    const reader = compileItemReader({ type: "string" });
    const line = '{"type":"item","data":"' + "x".repeat(640) + '"}\\n';
    const kept = Array.from({ length: 1000 }, () => {
      const events = [];
      reader.items(Buffer.from(line.repeat(100)), 0, events);
      return events[0];
    });
    gc(); gc();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    console.log(kept.length && heapUsed + arrayBuffers);`;
  const used = Number(execFileSync(process.execPath, ["--expose-gc", "--input-type=module", "--eval", script]));
  assert.ok(used < 20e6, `${used} bytes stay in use after reading 66 MB`);
});

test("the validator knows draft-07 spellings, and keywords that it does not specialise", () => {
  const draft7 = { $schema: "http://json-schema.org/draft-07/schema#" };
  for (const [schema, good, bad, path] of [
    [{ ...draft7, items: [{ $ref: "#/definitions/a" }], definitions: { a: { type: "null" } } }, [null, 1], [1], "[0]"],
    [{ ...draft7, items: [{}], additionalItems: false }, [1], [1, 2], "[1]"],
    [{ ...draft7, dependencies: { a: ["b"] } }, { a: 1, b: 1 }, { a: 1 }, ""],
    [{ properties: { "a/b": { items: { contains: { const: 1 } } } } }, { "a/b": [[1]] }, { "a/b": [[]] }, '["a/b"][0]'],
    [{ if: { required: ["a"] }, else: { required: ["b"] } }, { b: 1 }, {}, "b"],
    [{ patternProperties: { "^x": { type: "number" } } }, { x1: 1, y: "" }, { x1: "" }, "x1"],
    [{ allOf: [{ properties: { a: {} } }], unevaluatedProperties: false }, { a: 1 }, { b: 1 }, "b"],
    [{ items: { $ref: "#n" }, $defs: { n: { $anchor: "n", type: "number" } } }, [1], [""], "[0]"],
    [
      { items: { $id: "inner", items: { $ref: "#/$defs/n" }, $defs: { n: { type: "null" } } } },
      [[null]],
      [[1]],
      "[0][0]",
    ],
    [{ pattern: "^\\d\\-\\d$", format: "email" }, "1-2", "12", ""],
  ]) {
    const validate = compileValidator(schema);
    assert.equal(validate(good), undefined);
    assert.equal(validate(bad)?.path, path, JSON.stringify(schema));
  }
});

test("a broken schema is a SchemaError", () => {
  const broken = [
    { $ref: "#" },
    { $ref: "#/nowhere" },
    { $ref: "#/%" },
    { $ref: 1 },
    { type: "text" },
    { pattern: "(" },
  ];
  for (const schema of [...broken, { anyOf: 1 }, { enum: 1 }, { type: "object", required: true }, { items: 3 }, null]) {
    assert.throws(() => compileValidator(schema)([]), { name: "SchemaError" }, JSON.stringify(schema));
  }
});
