import assert from "node:assert/strict";
import { test } from "node:test";
import { pythonJson } from "../../bench/programs/shapes/python-json.js";
import { toJsonSchema } from "../../build/foundations/codec/json-schema.js";
import { compileEnvelopeReader, compileItemReader } from "../../build/foundations/codec/reader.js";
import { refined, schemaWithValues } from "./library-schemas.js";
import { attempt, check, writerOf } from "./support.js";

const plain = (value) => JSON.parse(JSON.stringify(value));

/** Whether `part` is `whole` with some fields left out. */
const isWithin = (part, whole) =>
  typeof part === "object" && part !== null
    ? Object.keys(part).every((key) => isWithin(part[key], whole[key]))
    : part === whole;

for (const library of ["valibot", "zod", "arktype"]) {
  test(`${library} decides what is valid and what is written, with or without a check that accepts everything`, () => {
    let written = 0;
    check(150, schemaWithValues(library), ({ schema, values }) => {
      const [write, writeRefined] = [schema, refined[library](schema)].map((one) => writerOf(one));
      const published = toJsonSchema(schema, "output");
      const client = compileEnvelopeReader(published);
      for (const value of values) {
        const shown = JSON.stringify(value);
        const { issues, value: expected } = schema["~standard"].validate(structuredClone(value));
        const { value: json, error } = attempt(() => write(structuredClone(value)));
        assert.equal(attempt(() => writeRefined(structuredClone(value))).value, json, shown);
        // Where a library takes an array for an object, the contents would be lost.
        if (!issues && /not an array/.test(error?.message)) continue;
        assert.equal(error !== undefined, issues !== undefined, `${shown}: ${error}`);
        if (error) continue;
        written++;
        if (library === "arktype") {
          // arktype keeps undeclared fields, which must not leave.
          assert.ok(isWithin(JSON.parse(json), expected), `${shown} gave ${json}`);
          if (!/\{\}|"additionalProperties"/.test(JSON.stringify(published))) assert.doesNotMatch(json, /stray/, shown);
        } else assert.deepEqual(JSON.parse(json), plain(expected), shown);
        // JSON Schema counts an emoji as one character, and a library may count two.
        if (!json.includes("😀")) assert.doesNotThrow(() => client.check(JSON.parse(json)), json);
      }
    });
    assert.ok(written > 1000, `only ${written} values were valid`);
  });

  test(`the quick reader gives what ${library} gives`, () => {
    let taken = 0;
    check(100, schemaWithValues(library), ({ schema, values }) => {
      const reader = compileItemReader(schema);
      for (const [index, data] of values.entries()) {
        const events = [];
        const spell = index % 2 ? pythonJson : JSON.stringify;
        if (reader.items(Buffer.from(`${spell({ type: "item", data })}\n`), 0, events) === 0) continue;
        const { issues, value } = schema["~standard"].validate(structuredClone(data));
        assert.equal(issues, undefined, JSON.stringify(data));
        assert.deepEqual(events[0].data, value);
        taken++;
      }
    });
    assert.ok(taken > 600, `the quick reader took only ${taken} lines`);
  });
}
