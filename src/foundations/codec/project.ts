// Which fields are written, for any schema. The value has been judged already, so nothing here refuses it by a rule.
import { LIMITS } from "../contract/limits.ts";
import type { JsonSchema } from "../contract/manifest.ts";
import { MASK } from "../contract/revealed.ts";
import { fixedValues, isObject, listed, type Subschema } from "../schema/keywords.ts";
import { hasMark } from "../schema/marks.ts";
import { appliedBy, reachable } from "../schema/parts.ts";
import { ownMembers, type Step } from "../schema/place.ts";
import type { Redact } from "./encode.ts";
import { hasFields, isRecord, nestingError } from "./fault.ts";

export { MASK };

const fieldOf = (value: object, name: string): unknown =>
  name in Object.prototype && !Object.hasOwn(value, name) ? undefined : Reflect.get(value, name);

const typeOf = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** Gives a function that copies a value with only its declared fields, in the schema's order, and no secret. */
export function projection(root: JsonSchema, redact: Redact = (text) => text): (value: unknown) => unknown {
  const applied = remembered((schema) => appliedBy(schema, root));
  // A union's branch hides the value only if the value may belong to that branch.
  const isSecret = remembered(
    ({ anyOf, oneOf, ...schema }) => !applied(schema).always.length && hasMark(schema, root, "x-secret"),
  );

  /** Whether a value may belong to a branch, going by its own type and keys and by those of its fields. */
  function mayFit(schema: Subschema, value: unknown, entersFields = true): boolean {
    const fitsOwn = (part: JsonSchema): boolean => {
      const types = [part.type ?? typeOf(value)].flat().map((type) => (type === "integer" ? "number" : type));
      if (!types.includes(typeOf(value))) return false;
      if (!isObject(value)) return Array.isArray(value) || (fixedValues(part)?.includes(value) ?? true);
      if (listed(part.required).some((name) => fieldOf(value, String(name)) === undefined)) return false;
      return Object.entries(entersFields ? (part.properties ?? {}) : {}).every(
        ([name, field]) => fieldOf(value, name) === undefined || mayFit(field, fieldOf(value, name), false),
      );
    };
    const parts = reachable([schema], (part) => applied(part).always);
    // A secret is published as a string, whatever it really is.
    return schema !== false && (parts.some((part) => part["x-secret"]) || parts.every(fitsOwn));
  }

  function fitting(branches: Subschema[], value: unknown): Subschema[] {
    const some = branches.filter((branch) => mayFit(branch, value));
    return some.length > 0 ? some : branches;
  }

  /** Whether a schema says nothing of the value's members, so that all of them are output. */
  function isSilent(schema: Subschema, value: object, way: Subschema[] = []): boolean {
    if (!isObject(schema)) return schema;
    const keywords = Array.isArray(value) ? ["items"] : ["properties", "patternProperties", "additionalProperties"];
    if (way.includes(schema) || keywords.some((keyword) => keyword in schema)) return false;
    const { always, choices } = applied(schema);
    const inner = (part: Subschema): boolean => isSilent(part, value, [...way, schema]);
    return always.every(inner) && choices.every((branches) => fitting(branches, value).some(inner));
  }

  function project(value: unknown, schemas: Subschema[], path: Step[], whole: unknown): unknown {
    const parts = reachable(schemas, (part) => {
      const { always, choices, sometimes } = applied(part);
      return [...always, ...choices.flatMap((branches) => fitting(branches, value)), ...sometimes];
    });
    if (value === undefined || (value === null && parts.some((part) => part.type === "null"))) return value;
    if (parts.some((part) => part["x-secret"] || isSecret(part))) return MASK;
    if (typeof value === "string") {
      return parts.some((part) => fixedValues(part)?.includes(value)) ? value : redact(value);
    }
    if (typeof value !== "object" || value === null) return value;
    if (path.length >= LIMITS.outputDepth) throw nestingError(path, whole);

    const isFree = schemas.some((schema) => isSilent(schema, value));
    const schemasAt = (step: Step): Subschema[] => {
      const own = parts.flatMap((part) => ownMembers(part, step));
      const leftOver = parts.flatMap((part) =>
        typeof step === "number" ? [part.unevaluatedItems, part.contains] : [part.unevaluatedProperties],
      );
      const found = [...own, ...(own.length > 0 ? [] : leftOver.filter(isObject)), ...(isFree ? [true] : [])];
      return found.filter((schema) => schema !== false);
    };
    const member = (inner: unknown, step: Step, found = schemasAt(step)): unknown =>
      project(inner, found.length > 0 ? found : [true], [...path, step], whole);
    if (Array.isArray(value)) return Array.from(value, (item, index) => member(item, index));

    const declared = new Set(
      parts.flatMap((part) => [...Object.keys(part.properties ?? {}), ...(part.required ?? [])]),
    );
    // The encoder refuses what is left whole here, such as a Map or a Date.
    if (!(isRecord(value) || (declared.size > 0 && !isFree && hasFields(value)))) return value;
    const others = Object.keys(value).filter((key) => !declared.has(key) && schemasAt(key).length > 0);
    return Object.fromEntries([
      ...[...declared].map((name) => [name, member(fieldOf(value, name), name)]),
      ...others.map((key) => [redact(key), member(fieldOf(value, key), key)]),
    ]);
  }

  return (value) => project(value, [root], [], value);
}

function remembered<T>(compute: (schema: JsonSchema) => T): (schema: JsonSchema) => T {
  const known = new WeakMap<JsonSchema, T>();
  return (schema) => {
    if (!known.has(schema)) known.set(schema, compute(schema));
    return known.get(schema) as T;
  };
}
