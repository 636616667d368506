import assert from "node:assert/strict";
import { test } from "node:test";
import { toEvidence } from "sobre/evidence";
import { holdsMark } from "../../build/foundations/schema/marks.js";
import { placeOf } from "../../build/foundations/schema/place.js";
import { secretsIn, withoutSecrets } from "../../build/foundations/schema/values.js";
import { writerFor } from "../codec/support.js";

const secret = { type: "string", "x-secret": true };
const holder = { properties: { pin: secret } };
const field = (pin, others) => ({ type: "object", properties: { pin }, ...others });
const evidenceOf = (data, schema) =>
  toEvidence({ schemaVersion: "1", operation: "a.b", ok: true, data, error: null, warnings: [] }, { schema }).text;

const HIDING_PLACES = {
  "allOf on the field": field({ allOf: [{ allOf: [secret] }] }),
  "allOf on the object": { allOf: [{ properties: { pin: { type: "string" } } }, holder] },
  "one branch of a union": field({ oneOf: [{ type: "number" }, secret] }),
  "beside a union": { ...holder, anyOf: [{ type: "object" }] },
  "beside a reference": field({ $ref: "#/$defs/a", "x-secret": true }, { $defs: { a: {} } }),
  "an escaped pointer": field({ $ref: "#/definitions/a~1b%20c" }, { definitions: { "a/b c": secret } }),
  "an anchor": field({ $ref: "#a" }, { $defs: { a: { ...secret, $anchor: "a" } } }),
  "an $id": field({ $ref: "a.json" }, { $defs: { a: { ...secret, $id: "a.json" } } }),
  "a condition": { if: { required: ["pin"] }, else: holder },
  "a dependent schema": { dependentSchemas: { pin: holder } },
  "a pattern": { patternProperties: { "^p": secret } },
  "the other properties": { additionalProperties: secret },
  "the unevaluated properties": { unevaluatedProperties: secret },
  "a tuple": [field({ prefixItems: [{}, secret] }), { pin: ["a", "4711"] }],
  "a tuple of draft 07": [field({ items: [{}], additionalItems: secret }), { pin: ["a", "4711"] }],
  "a recursive schema": [{ properties: { pin: secret, next: { $ref: "#" } } }, { next: { next: { pin: "4711" } } }],
};

for (const [name, given] of Object.entries(HIDING_PLACES)) {
  test(`a secret is found under ${name}`, () => {
    const [schema, data = { pin: "4711" }] = [given].flat();
    assert.deepEqual(secretsIn(data, placeOf(schema)), ["4711"]);
    assert.ok(holdsMark(schema, schema, "x-secret"));
    for (const text of [
      evidenceOf(data, schema),
      writerFor(schema)(data),
      JSON.stringify(withoutSecrets(data, placeOf(schema), "[redacted]")),
    ]) {
      assert.match(text, /\[redacted\]/);
      assert.doesNotMatch(text, /4711/);
    }
  });
}

test("what cannot be resolved is secret and untrusted", () => {
  for (const reference of [
    { $ref: "#/nowhere" },
    { $ref: "#/%" },
    { $ref: "other.json" },
    { $ref: 1 },
    { $dynamicRef: "#a" },
  ]) {
    for (const schema of [field({ ...reference, "x-trust": "trusted" }), { allOf: [field({}), reference] }]) {
      assert.doesNotMatch(evidenceOf({ pin: "4711" }, schema), /4711/);
      assert.equal(placeOf(schema).at("pin").trusts("4711"), false);
    }
  }
});

test("a secret's neighbours, and a field that is merely named like the mark, are not secret", () => {
  const schema = { allOf: [holder, { properties: { "x-secret": { type: "string" }, host: {} } }] };
  const data = { host: "h", "x-secret": "no", pin: "4711" };
  assert.deepEqual(withoutSecrets(data, placeOf(schema)), { host: "h", "x-secret": "no" });
});

test("a string is trusted only if every branch that may hold it says so", () => {
  const marked = { type: "string", "x-trust": "trusted" };
  const trusts = (schema) => placeOf(schema).at("pin").trusts("text");
  assert.equal(trusts(field({ allOf: [{ minLength: 1 }, marked] })), true);
  assert.equal(trusts({ allOf: [field(marked), { required: ["pin"] }] }), true);
  assert.equal(trusts(field({ anyOf: [marked, { type: "null" }] })), true);
  assert.equal(trusts(field({ anyOf: [marked, { type: "string" }] })), false);
  assert.equal(trusts({ anyOf: [field(marked), { type: "object" }] }), false);
  assert.equal(trusts({ if: { required: ["a"] }, else: field(marked) }), false);
  assert.equal(trusts(field({ type: "number" })), false);
  assert.equal(trusts(field({ anyOf: [marked, { $ref: "#/properties/pin" }] })), false);
});
