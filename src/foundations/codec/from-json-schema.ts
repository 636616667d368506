import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "../contract/manifest.ts";
import { isObject, itemsOf } from "../schema/keywords.ts";
import { everythingIn } from "../schema/marks.ts";
import { appliedBy, reachable } from "../schema/parts.ts";
import { ownMembers, type Step } from "../schema/place.ts";
import { targetOf } from "../schema/references.ts";
import { mapSchemas } from "../schema/tree.ts";
import { SchemaError } from "./errors.ts";
import { shapeOf } from "./shape.ts";
import { compileValidator } from "./validator.ts";

/** A manifest speaks 2020-12, which spells draft 07's tuples in another way. */
function withModernTuple(schema: JsonSchema): JsonSchema {
  if (!Array.isArray(schema.items)) return schema;
  const { items: _, additionalItems: __, ...others } = schema;
  const { leading, rest } = itemsOf(schema);
  return { ...others, prefixItems: leading, ...(rest !== undefined && { items: rest }) };
}

/** A copy with the `default` of each absent property. Those inside a union are not certain, and are not applied. */
function withDefaults(value: unknown, schemas: unknown[], root: JsonSchema): unknown {
  const certain = (given: unknown[]): JsonSchema[] => reachable(given, (part) => appliedBy(part, root).always);
  const parts = typeof value === "object" && value !== null ? certain(schemas) : [];
  const schemasAt = (step: Step): unknown[] => parts.flatMap((part) => ownMembers(part, step));
  if (parts.length === 0) return value;
  if (Array.isArray(value)) return value.map((item, index) => withDefaults(item, schemasAt(index), root));
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  const fields = new Map(Object.entries(value as object).filter(([, field]) => field !== undefined));
  for (const name of parts.flatMap((part) => Object.keys(part.properties ?? {}))) {
    const supplier = fields.has(name) ? undefined : certain(schemasAt(name)).find((part) => "default" in part);
    // Real schemas often say `default: null` of a field that may not be null.
    if (supplier && supplier.default !== null) fields.set(name, structuredClone(supplier.default));
  }
  return Object.fromEntries([...fields].map(([name, field]) => [name, withDefaults(field, schemasAt(name), root)]));
}

/** Lets a plain JSON Schema (2020-12 or draft 07) stand wherever a command takes a schema. `Value` is its type. */
export function jsonSchema<Value = Record<string, unknown>>(
  schema: JsonSchema | boolean,
): StandardSchemaV1<Value, Value> & StandardJSONSchemaV1<Value, Value> {
  if (typeof schema !== "boolean" && (!isObject(schema) || ("~standard" in schema && !schema.$schema))) {
    throw new SchemaError("jsonSchema takes a JSON Schema. A library's schema needs no wrapping.");
  }
  const { $schema: _, ...json } = mapSchemas(isObject(schema) ? schema : schema ? {} : { not: {} }, withModernTuple);
  const all = everythingIn([json], json);
  const dangling = all.find((part) => part.$ref !== undefined && targetOf(part, json) === undefined);
  if (dangling) {
    throw new SchemaError(`The schema refers to ${JSON.stringify(dangling.$ref)}, which it does not define.`);
  }
  const hasDefaults = all.some((part) => "default" in part);
  let faultOf: ReturnType<typeof compileValidator> | undefined;

  function validate(given: unknown): StandardSchemaV1.Result<Value> {
    faultOf ??= shapeOf(json) ? compileValidator(json) : onPlainCopy(compileValidator(json));
    const value = hasDefaults ? withDefaults(given, [json], json) : given;
    const fault = faultOf(value);
    // A default need not fit its own schema, and that is no fault of the value.
    if (fault && value !== given && !faultOf(given)) return { value: given as Value };
    return fault ? { issues: [{ message: fault.problem, path: fault.steps }] } : { value: value as Value };
  }

  const describe = (): JsonSchema => json;
  return { "~standard": { version: 1, vendor: "sobre", validate, jsonSchema: { input: describe, output: describe } } };
}

/** The general validator knows only JSON, and a handler's value may hold `undefined`. */
const onPlainCopy =
  <Answer>(judge: (value: unknown) => Answer) =>
  (value: unknown): Answer =>
    judge(JSON.parse(JSON.stringify(value) ?? "null"));
