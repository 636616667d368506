import type { Json } from "../../../foundations/contract/envelope.ts";
import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import type { Subschema } from "../../../foundations/schema/keywords.ts";
import { FORMATS } from "./formats.ts";
import type { Formula, JsonType, Logic, Primitive } from "./formula.ts";
import { compilePattern } from "./pattern.ts";

// What the keywords of one well-formed schema say about each type of value.

type Compile = (schema: Subschema) => Formula;

const multiple = (logic: Logic, of: number): Formula =>
  logic.named(`multiple ${of}`, { kind: "multiple", on: "number", of });

function sizeClaims(logic: Logic, on: "string" | "array" | "object", least: unknown, most: unknown): Formula[] {
  return [
    logic.atLeast(on, Number(least ?? 0)),
    most === undefined ? logic.anything : logic.deny(on, logic.atLeast(on, Number(most) + 1)),
  ];
}

export function valueClaims(logic: Logic, schema: JsonSchema): Formula[] {
  const claims: Formula[] = [];
  if (schema.type !== undefined) {
    const types = [schema.type]
      .flat()
      .map((type) =>
        type === "integer" ? logic.and([logic.type("number"), multiple(logic, 1)]) : logic.type(type as JsonType),
      );
    // Only validators that follow OpenAPI honour `nullable`.
    if (schema.nullable) types.push(logic.and([logic.type("null"), logic.opaque("nullable")]));
    claims.push(logic.or(types));
  }
  if (schema.const !== undefined) claims.push(logic.exactly(schema.const));
  if (schema.enum) {
    const isPrimitive = (value: Json): value is Primitive => typeof value !== "object" || value === null;
    const composites = schema.enum.filter((value) => !isPrimitive(value)).map((value) => logic.exactly(value));
    claims.push(logic.or([logic.among(schema.enum.filter(isPrimitive)), ...composites]));
  }
  return claims;
}

export function numberClaims(logic: Logic, schema: JsonSchema): Formula[] {
  const bound = (limit: number, upper: boolean): Formula =>
    logic.named(`bound ${upper} ${limit}`, { kind: "bound", on: "number", limit, upper });
  const side = (inclusive: unknown, exclusive: unknown, upper: boolean): Formula[] => {
    // Draft 04 spells an exclusive limit as a switch beside the inclusive one.
    const strict = exclusive === true ? inclusive : exclusive;
    return [
      typeof inclusive === "number" ? bound(inclusive, upper) : logic.anything,
      typeof strict === "number" ? logic.deny("number", bound(strict, !upper)) : logic.anything,
    ];
  };
  return [
    ...side(schema.minimum, schema.exclusiveMinimum, false),
    ...side(schema.maximum, schema.exclusiveMaximum, true),
    typeof schema.multipleOf === "number" ? multiple(logic, schema.multipleOf) : logic.anything,
  ];
}

export function stringClaims(logic: Logic, schema: JsonSchema): Formula[] {
  const claims = sizeClaims(logic, "string", schema.minLength, schema.maxLength);
  if (typeof schema.pattern === "string") claims.push(compilePattern(logic, schema.pattern));
  for (const keyword of ["format", "contentEncoding", "contentMediaType"]) {
    const name = schema[keyword];
    if (typeof name !== "string") continue;
    const [sample, outline] = FORMATS.get(name) ?? [];
    const key = `${keyword} ${name}`;
    if (sample && outline) claims.push(logic.named(key, { kind: "format", on: "string", sample, outline }));
    // A format that we do not know may be about numbers, as `int32` is.
    else claims.push(logic.opaque(key, keyword === "format" ? undefined : "string"));
  }
  return claims;
}

export function arrayClaims(logic: Logic, schema: JsonSchema, compile: Compile): Formula[] {
  const claims = sizeClaims(logic, "array", schema.minItems, schema.maxItems);
  const tuple = (leading: Subschema[], rest: unknown): void => {
    for (const [index, item] of leading.entries()) claims.push(logic.items(index, index + 1, compile(item)));
    if (rest !== undefined) claims.push(logic.items(leading.length, Infinity, compile(rest as Subschema)));
  };
  if (Array.isArray(schema.items)) tuple(schema.items, schema.additionalItems);
  tuple((schema.prefixItems ?? []) as Subschema[], Array.isArray(schema.items) ? undefined : schema.items);
  if (schema.uniqueItems) claims.push(logic.named("unique", { kind: "unique", on: "array" }));
  if (schema.contains !== undefined) {
    const value = compile(schema.contains as Subschema);
    const some = logic.deny("array", logic.items(0, Infinity, logic.not(value)));
    const count = (least: number): Formula => {
      if (least < 2) return least === 0 ? logic.anything : some;
      const counted = logic.named(`count ${least} ${value.id}`, { kind: "count", on: "array", least, value });
      return logic.and([some, logic.atLeast("array", least), counted]);
    };
    claims.push(count(Number(schema.minContains ?? 1)));
    if (schema.maxContains !== undefined) claims.push(logic.deny("array", count(Number(schema.maxContains) + 1)));
  }
  return claims;
}

export function objectClaims(logic: Logic, schema: JsonSchema, compile: Compile): Formula[] {
  const entries = (keyword: string): [string, Subschema | string[]][] => Object.entries(schema[keyword] ?? {});
  const hasAll = (names: string[]): Formula => logic.and(names.map((name) => logic.has(name)));
  const claims = sizeClaims(logic, "object", schema.minProperties, schema.maxProperties);
  claims.push(hasAll(schema.required ?? []));
  for (const [name, value] of entries("properties")) claims.push(logic.property(name, compile(value as Subschema)));
  const patterns = entries("patternProperties").map(([source, value]) => {
    const names = compilePattern(logic, source);
    claims.push(logic.properties(names, compile(value as Subschema)));
    return names;
  });
  if (schema.additionalProperties !== undefined) {
    const declared = logic.or([logic.among(Object.keys(schema.properties ?? {})), ...patterns]);
    claims.push(logic.properties(logic.not(declared), compile(schema.additionalProperties)));
  }
  if (schema.propertyNames !== undefined) {
    claims.push(logic.properties(logic.not(compile(schema.propertyNames as Subschema)), logic.nothing));
  }
  for (const [name, needed] of ["dependencies", "dependentRequired", "dependentSchemas"].flatMap(entries)) {
    const present = logic.and([logic.type("object"), logic.has(name)]);
    claims.push(logic.implies(present, Array.isArray(needed) ? hasAll(needed) : compile(needed)));
  }
  return claims;
}
