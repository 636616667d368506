// Builds the same random type in valibot, zod and arktype, with values that often fit it and often nearly do.
import { type } from "arktype";
import fc from "fast-check";
import * as v from "valibot";
import * as z from "zod";
import { smallValue } from "./support.js";

const text = fc.constantFrom("", "a", "ab", "B", " a ", "😀", "😀😀", "a\n");
const number = fc.constantFrom(0, 1, 2, 7, -1, 1.5);
const notOne = (n) => n !== 1;
const length = (word) => word.length;

/** arktype refuses some types as it builds them, such as a union whose transforms could disagree. */
function kind(valibot, zod, makeArktype, value) {
  const values = fc.oneof({ weight: 12, arbitrary: value }, { weight: 1, arbitrary: smallValue });
  let made;
  const arktype = () => (made ??= makeArktype());
  return {
    valibot,
    zod,
    arktype,
    values,
    [fc.toStringMethod]: () => JSON.stringify(z.toJSONSchema(zod, { io: "input" })),
  };
}

const leaves = [
  kind(v.string(), z.string(), () => type("string"), text),
  kind(v.number(), z.number(), () => type("number"), number),
  kind(v.boolean(), z.boolean(), () => type("boolean"), fc.boolean()),
  kind(v.unknown(), z.unknown(), () => type("unknown"), smallValue),
  kind(v.picklist(["a", "ab"]), z.enum(["a", "ab"]), () => type("'a'|'ab'"), text),
  kind(v.pipe(v.string(), v.maxLength(1)), z.string().max(1), () => type("string <= 1"), text),
  kind(v.pipe(v.string(), v.minLength(2)), z.string().min(2), () => type("string >= 2"), text),
  kind(v.pipe(v.string(), v.regex(/^[ab]+$/)), z.string().regex(/^[ab]+$/), () => type(/^[ab]+$/), text),
  kind(v.pipe(v.string(), v.regex(/^b/i)), z.string().regex(/^b/i), () => type(/^b/i), text),
  kind(v.pipe(v.string(), v.regex(/^.$/)), z.string().regex(/^.$/), () => type(/^.$/), text),
  kind(v.pipe(v.number(), v.integer(), v.minValue(1)), z.int().min(1), () => type("number.integer >= 1"), number),
  kind(v.pipe(v.number(), v.minValue(2), v.minValue(0)), z.number().min(2).min(0), () => type("number >= 2"), number),
  kind(v.pipe(v.number(), v.check(notOne)), z.number().refine(notOne), () => type("number").narrow(notOne), number),
  kind(v.pipe(v.string(), v.trim()), z.string().trim(), () => type("string.trim"), text),
  kind(v.pipe(v.string(), v.transform(length)), z.string().transform(length), () => type("string").pipe(length), text),
  kind(v.optional(v.number(), 7), z.number().default(7), () => type("number"), number),
  kind(v.fallback(v.number(), 7), z.number().catch(7), () => type("number"), number),
];

/** Objects often hold `stray`, which no schema declares. */
const objectOf = (fields, requiredKeys = Object.keys(fields)) =>
  fc.record({ stray: fc.constant(1), ...fields }, { requiredKeys, noNullPrototype: true });

const pair = (a, b) =>
  kind(
    v.object({ b: v.optional(b.valibot), a: a.valibot }),
    z.object({ b: b.zod.optional(), a: a.zod }),
    () => type({ "b?": b.arktype(), a: a.arktype() }),
    objectOf({ a: a.values, b: b.values }, ["a"]),
  );
const single = (a, key = "a") =>
  kind(
    v.object({ [key]: a.valibot }),
    z.object({ [key]: a.zod }),
    () => type({ [key]: a.arktype() }),
    objectOf({ [key]: a.values }),
  );
const either = (a, b) =>
  kind(
    v.union([a.valibot, b.valibot]),
    z.union([a.zod, b.zod]),
    () => a.arktype().or(b.arktype()),
    fc.oneof(a.values, b.values),
  );

const COMBINATIONS = [
  pair,
  either,
  (a, b) => either(single(a), pair(a, b)),
  (a, b) => either(single(single(a)), single(pair(a, b))),
  (a) => kind(v.array(a.valibot), z.array(a.zod), () => a.arktype().array(), fc.array(a.values, { maxLength: 2 })),
  (a) => kind(v.nullable(a.valibot), z.nullable(a.zod), () => a.arktype().or("null"), fc.option(a.values)),
  (a, b) =>
    kind(
      v.strictTuple([a.valibot, b.valibot]),
      z.tuple([a.zod, b.zod]),
      () => type([a.arktype(), b.arktype()]),
      fc.tuple(a.values, b.values),
    ),
  (a) =>
    kind(
      v.record(v.string(), a.valibot),
      z.record(z.string(), a.zod),
      () => type({ "[string]": a.arktype() }),
      fc.dictionary(fc.constantFrom("a", "b", "constructor"), a.values, { noNullPrototype: true }),
    ),
  (a) =>
    kind(
      v.strictObject({ a: a.valibot }),
      z.strictObject({ a: a.zod }),
      () => type({ a: a.arktype(), "+": "reject" }),
      objectOf({ a: a.values }),
    ),
  (a) =>
    kind(
      v.looseObject({ a: a.valibot }),
      z.looseObject({ a: a.zod }),
      () => type({ a: a.arktype(), "[string]": "unknown" }),
      objectOf({ a: a.values }),
    ),
  (a, b) =>
    kind(
      v.intersect([single(a).valibot, single(b, "b").valibot]),
      single(a).zod.and(single(b, "b").zod),
      () => single(a).arktype().and(single(b, "b").arktype()),
      objectOf({ a: a.values, b: b.values }),
    ),
  (b) =>
    kind(
      v.variant("a", [v.object({ a: v.literal("a"), b: b.valibot }), v.object({ a: v.literal(1) })]),
      z.discriminatedUnion("a", [z.object({ a: z.literal("a"), b: b.zod }), z.object({ a: z.literal(1) })]),
      () => type({ a: "'a'", b: b.arktype() }).or({ a: "1" }),
      objectOf({ a: fc.constantFrom("a", 1), b: b.values }),
    ),
];

const { anyKind } = fc.letrec((tie) => ({
  anyKind: fc.oneof({ maxDepth: 3 }, fc.constantFrom(...leaves), {
    weight: 3,
    arbitrary: fc
      .tuple(fc.constantFrom(...COMBINATIONS), tie("anyKind"), tie("anyKind"))
      .map(([make, a, b]) => make(a, b)),
  }),
}));

/** A schema of one library, and values for it. */
export const schemaWithValues = (library) =>
  anyKind
    .map((made) => {
      try {
        return { made, schema: library === "arktype" ? made.arktype() : made[library] };
      } catch {
        return undefined;
      }
    })
    .filter(Boolean)
    .chain(({ made, schema }) =>
      fc
        .array(made.values, { minLength: 20, maxLength: 20 })
        .map((values) => ({ schema, values, [fc.toStringMethod]: made[fc.toStringMethod] })),
    );

/** The same schema with a check that accepts everything, which no quick way can see through. */
export const refined = {
  valibot: (schema) =>
    v.pipe(
      schema,
      v.check(() => true),
    ),
  zod: (schema) => schema.refine(() => true),
  arktype: (schema) => schema.narrow(() => true),
};
