import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import * as v from "valibot";
import * as z from "zod";
import { pythonJson } from "../../bench/programs/shapes/python-json.js";
import { parseJson } from "../../build/foundations/codec/parse.js";
import { compileItemReader } from "../../build/foundations/codec/reader.js";
import { compileValidator } from "../../build/foundations/codec/validator.js";
import { encodeJson } from "../../build/foundations/codec/writer.js";
import { visible } from "../../build/foundations/display/visible.js";
import { anySchema, anyText, attempt, check, safeNumber, smallValues, writerFor, writerOf } from "./support.js";

const ajvOf = (schema) => new Ajv2020({ strict: false, meta: false, validateSchema: false }).compile(schema);

test("any string is written well-formed, with no raw control, and reads back", () => {
  const write = writerFor({ type: "string" });
  check(2000, anyText, (text) => {
    const json = write(text);
    assert.equal(JSON.parse(json), text.toWellFormed());
    assert.equal(visible(json), json);
  });
});

test("exactly the characters that text mode shows are escaped, in short and long strings", () => {
  for (const padding of ["", "x".repeat(100)]) {
    const write = writerFor({ type: "string" });
    for (let unit = 0; unit < 0x3000; unit++) {
      const char = String.fromCharCode(unit);
      assert.equal(write(padding + char).includes("\\u"), visible(char) !== char, `U+${unit.toString(16)}`);
    }
  }
});

test("a number is spelled as JSON.stringify spells it", () => {
  const write = writerFor({ type: "number" });
  check(10_000, safeNumber, (number) => assert.equal(write(number), JSON.stringify(number)));
});

test("any value round-trips or is refused", () => {
  const extras = { withBigInt: true, withDate: true, withMap: true, withSet: true, withTypedArray: true };
  const plain = (value) => {
    if (typeof value !== "object" || value === null) return value === 0 ? 0 : value;
    if (Array.isArray(value)) return Array.from(value, plain);
    if (Object.getPrototypeOf(value) !== Object.prototype) return value;
    return Object.fromEntries(Object.entries(value).flatMap(([k, x]) => (x === undefined ? [] : [[k, plain(x)]])));
  };
  let written = 0;
  const anything = fc.anything({ ...extras, withSparseArray: true, withBoxedValues: true, maxKeys: 2 });
  check(2000, fc.oneof(anything, fc.jsonValue()), (value) => {
    const { value: json } = attempt(() => encodeJson(value));
    if (json === undefined) return;
    written++;
    assert.deepEqual(parseJson(Buffer.from(json), 256), plain(value));
  });
  assert.ok(written > 200);
});

test("the validator agrees with ajv", () => {
  check(400, anySchema, smallValues, (schema, values) => {
    const [ours, theirs] = [compileValidator(schema), ajvOf(schema)];
    for (const value of values) assert.equal(ours(value) === undefined, theirs(value), JSON.stringify(value));
  });
});

test("the writer writes only what ajv accepts, and refuses nothing that ajv accepts whole", () => {
  check(400, anySchema, smallValues, (schema, values) => {
    const [write, accepts] = [writerFor(schema), ajvOf(schema)];
    // Under these keywords, dropping an undeclared field can itself make a value invalid.
    const dropsMatter = /"(?:oneOf|allOf|uniqueItems)"/.test(JSON.stringify(schema));
    for (const value of values) {
      const { value: json } = attempt(() => write(value));
      if (json !== undefined) assert.ok(accepts(JSON.parse(json)), json);
      else assert.ok(dropsMatter || !accepts(value), JSON.stringify(value));
    }
  });
});

/** Checks that the fast path gives what the general one gives, or leaves the line. Says whether it took it. */
function readsAlike(reader, line) {
  const chunk = Buffer.concat([line, Buffer.from("\n")]);
  const events = [];
  const end = reader.items(chunk, 0, events);
  if (end === 0) return false;
  assert.deepEqual(events[0], reader.line(chunk.subarray(0, chunk.indexOf(10))), line.toString());
  return true;
}

const linesOf = (data) => [JSON.stringify, pythonJson].map((spell) => Buffer.from(spell({ type: "item", data })));

test("the fast reader equals the general one for any schema", () => {
  let [valid, taken] = [0, 0];
  check(300, anySchema, smallValues, (schema, values) => {
    const reader = compileItemReader(schema);
    for (const line of values.flatMap(linesOf)) {
      const isTaken = readsAlike(reader, line);
      if (!isDeepStrictEqual(attempt(() => reader.line(line)).value, JSON.parse(line))) continue;
      valid++;
      if (isTaken) taken++;
    }
  });
  assert.ok(taken > valid * 0.99, `the fast path took ${taken} of ${valid} valid lines`);
});

test("the fast reader takes any string and number, and equals the general one when bytes are changed", () => {
  const readers = [undefined, z.object({ text: z.string(), list: z.array(z.number()) })].map(compileItemReader);
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from(' "\\,:{}[]0.e-u\r')));
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(1), fc.array(byte, { maxLength: 2 })), { minLength: 10 });
  check(1000, anyText, fc.array(safeNumber, { maxLength: 3 }), edits, (text, list, changes) => {
    for (const reader of readers) {
      for (const line of linesOf({ text, list })) {
        assert.ok(readsAlike(reader, line), line.toString());
        for (const [place, removed, added] of changes) {
          readsAlike(reader, Buffer.from([...line].toSpliced(place % line.length, removed, ...added)));
        }
      }
    }
  });
});

test("a valibot format that is written by its pattern takes just what the library takes", () => {
  const samples = [
    [v.email(), "a.b@example.com"],
    [v.isoDate(), "2026-02-28"],
    [v.isoTimestamp(), "2026-02-28T10:00:00Z"],
    [v.ipv4(), "10.0.0.1"],
    [v.base64(), "YQ=="],
    [v.decimal(), "-1.5"],
    [v.digits(), "12"],
    [v.hexadecimal(), "0xfF"],
    [v.slug(), "a-b"],
    [v.ulid(), "01ARZ3NDEKTSV4RRFFQ69G5FAV"],
    [v.nanoid(), "a_B"],
  ];
  for (const [action, sample] of samples) {
    const schema = v.pipe(v.string(), action);
    const write = writerOf(schema);
    assert.equal(write(sample), JSON.stringify(sample));
    check(200, fc.nat(sample.length), fc.nat(1), fc.constantFrom(..."09aZ.-@ \nñ", ""), (place, removed, added) => {
      const text = [...sample].toSpliced(place, removed, added).join("");
      assert.equal("value" in attempt(() => write(text)), v.is(schema, text), `${action.type}: ${text}`);
    });
  }
});
