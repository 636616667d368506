import fc from "fast-check";
import { ByteSink } from "../../build/foundations/codec/byte-sink.js";
import { toJsonSchema } from "../../build/foundations/codec/json-schema.js";
import { compileWriter } from "../../build/foundations/codec/writer.js";

/** SOBRE_TEST_RUNS multiplies the number of cases, for a longer search. */
export const check = (numRuns, ...property) =>
  fc.assert(fc.property(...property), { seed: 2718, numRuns: numRuns * Number(process.env.SOBRE_TEST_RUNS ?? 1) });

/** A function from a value to its JSON. The sink starts tiny, so that every write has to grow it. */
export function writerFor(json, options) {
  const write = compileWriter(json, options);
  return (value, limit = Number.POSITIVE_INFINITY) => {
    const out = new ByteSink(1);
    write(value, out, limit);
    return new TextDecoder("utf-8", { fatal: true }).decode(out.view());
  };
}

export const writerOf = (source, options) => writerFor(toJsonSchema(source, "output"), { source, ...options });

/** Gives `{ value }`, or `{ error }` for a refusal. Any other throw is a bug, and goes on. */
export function attempt(action) {
  try {
    return { value: action() };
  } catch (error) {
    if (error.name !== "ValueError" && error.name !== "JsonError") throw error;
    return { error };
  }
}

const anyUnit = fc.integer({ min: 0, max: 0xffff }).map((unit) => String.fromCharCode(unit));
const trickyUnit = fc.constantFrom(...'a"\\\n\0\x7f\x9bé\u061c\u2028\u202e\u2066漢😀\ufeff', "\ud800", "\udc00");
export const anyText = fc.oneof(
  fc.string(),
  fc.string({ unit: fc.oneof(anyUnit, trickyUnit) }),
  fc.tuple(fc.string({ unit: trickyUnit, maxLength: 3 }), fc.nat(200)).map(([text, count]) => `${text}x`.repeat(count)),
);

export const safeNumber = fc.oneof(
  fc.integer(),
  fc.maxSafeInteger(),
  fc.tuple(fc.maxSafeInteger(), fc.nat(22)).map(([digits, scale]) => Number(`${digits}e-${scale}`)),
  fc.tuple(fc.integer(), fc.nat(8)).map(([digits, scale]) => Number(`${digits}e-${scale}`)),
  fc.double({ min: -1e15, max: 1e15, noNaN: true }).map((value) => value + 0),
);

// Schemas and values draw on the same few keys and scalars, so that they often meet at a boundary.
const key = fc.constantFrom("a", "b", "é", '"]);throw 1//');
const scalar = fc.constantFrom(null, true, false, 0, 1, 2, -1, 1.5, "", "a", "ab", "abc", "B", "😀", "😀😀", "a\n");
const dictionary = (value) => fc.dictionary(key, value, { maxKeys: 3, noNullPrototype: true });
export const { smallValue } = fc.letrec((tie) => ({
  smallValue: fc.oneof(
    { maxDepth: 2 },
    scalar,
    fc.array(tie("smallValue"), { maxLength: 3 }),
    dictionary(tie("smallValue")),
  ),
}));

const some = (fields) => fc.record(fields, { requiredKeys: ["type"], noNullPrototype: true });
const one = (fields) => fc.record(fields, { noNullPrototype: true });
const small = fc.nat(2);
const tagged = (tag, schema) => ({ type: "object", properties: { b: schema, a: { const: tag } }, required: ["a"] });

const { subschema } = fc.letrec((tie) => {
  const child = tie("subschema");
  const children = fc.array(child, { minLength: 1, maxLength: 3 });
  const member = fc.oneof({ weight: 6, arbitrary: child }, { weight: 1, arbitrary: fc.constant({ $ref: "#" }) });
  return {
    subschema: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(
        fc.constantFrom({}, { type: "boolean" }, { type: ["string", "null"] }, { minimum: 1 }, { not: {} }),
        some({
          type: fc.constant("string"),
          minLength: small,
          maxLength: small,
          pattern: fc.constantFrom("^a", "^.$"),
        }),
        some({ type: fc.constantFrom("number", "integer"), minimum: small, exclusiveMaximum: small }),
        one({ const: scalar }),
        one({ enum: fc.uniqueArray(scalar, { minLength: 1 }) }),
        fc.constantFrom({ multipleOf: 2 }, { multipleOf: 0.5 }, { uniqueItems: true }, { not: { type: "string" } }),
      ),
      some({ type: fc.constant("array"), items: member, prefixItems: children, minItems: small, maxItems: small }),
      some({
        type: fc.constant("object"),
        properties: dictionary(member),
        required: fc.uniqueArray(key, { maxLength: 2 }),
      }),
      some({
        type: fc.constant("object"),
        properties: dictionary(member),
        additionalProperties: fc.oneof(fc.boolean(), member),
        propertyNames: fc.constantFrom({ type: "string" }, { maxLength: 1 }),
      }),
      fc.oneof(one({ anyOf: children }), one({ oneOf: children }), one({ allOf: children })),
      fc.tuple(child, child).map(([left, right]) => ({ oneOf: [tagged("a", left), tagged(1, right)] })),
      fc.tuple(child, children).map(([own, anyOf]) => ({ ...own, anyOf })),
    ),
  };
});
export const anySchema = subschema;
export const smallValues = fc.array(smallValue, { minLength: 40, maxLength: 40 });
