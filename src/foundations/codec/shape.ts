import type { JsonSchema } from "../contract/manifest.ts";
import { blameSchema, SchemaError } from "./errors.ts";
import {
  BOUNDS,
  GENERAL_ONLY,
  intersect,
  isBareAllOf,
  isLimiting,
  isObject,
  resolve,
  type Subschema,
} from "./keywords.ts";

export type Literal = string | number | boolean | null;

export interface Field {
  name: string;
  shape: Shape;
  required: boolean;
}

export interface ObjectForm {
  kind: "object";
  fields: Field[];
  patterns: [pattern: string, shape: Shape][];
  /** The shape of the other members. Undefined when the schema is silent on them. */
  rest: Shape | undefined;
  keys: Shape | undefined;
}

export interface ArrayForm {
  kind: "array";
  rules: JsonSchema;
  prefix: Shape[];
  rest: Shape;
}

export type Form =
  | { kind: "any" | "secret" | "boolean" }
  | { kind: "literal"; values: Literal[] }
  | { kind: "string" | "number" | "integer"; rules: JsonSchema }
  | ArrayForm
  | ObjectForm;

/** A schema with its references followed and its combinations multiplied out: the forms that a value may take. */
export type Shape = Form[];

export const ANY: Shape = [{ kind: "any" }];
const TYPES = ["string", "number", "boolean", "null", "array", "object"];
/** Unions inside intersections multiply. Past this many joins, the general validator takes over. */
const MAX_JOINS = 20_000;
const MAX_INDIRECTIONS = 100;

/** `complete` says that the shape accepts exactly what the schema does. Otherwise it is only a guide to the fields. */
export function shapeOf(root: Subschema, { writing = false } = {}): { shape: Shape; complete: boolean } {
  const shapes = new Map<unknown, [Subschema, Shape]>();
  const exclusive: Shape[][] = [];
  const isOldDraft = isObject(root) && `${root.$schema}`.includes("draft-0");
  let complete = true;
  let joins = 0;

  function approximate<T>(result: T): T {
    complete = false;
    return result;
  }

  /** Filled in later, so that a schema may contain itself. */
  function later(schema: unknown): Shape {
    const key = isBareAllOf(schema) ? JSON.stringify(schema) : schema;
    const entry = shapes.get(key) ?? [(schema === undefined ? true : schema) as Subschema, []];
    shapes.set(key, entry);
    return entry[1];
  }

  /** The forms of the values that fit `base`, which holds no reference or combination, and all of `pending`. */
  function expand(base: JsonSchema, pending: Subschema[], indirections: number): Shape {
    if (pending.length === 0) return formsOf(base);
    if (indirections > MAX_INDIRECTIONS) throw new SchemaError("The schema refers to itself without end.");
    const [next, ...others] = pending;
    if (typeof next === "boolean") return next ? expand(base, others, indirections) : [];
    if (!isObject(next)) throw new SchemaError("A schema must be an object or a boolean.");
    const { $ref, allOf = [], anyOf, oneOf, ...own } = next;
    // An `$id` changes what the references below it mean, and before 2019 a `$ref` hid its neighbours.
    if (own.$id !== undefined && next !== root) {
      if (!writing) return approximate(ANY);
      complete = false;
    }
    if ($ref !== undefined && isOldDraft && Object.keys(own).some(isLimiting)) complete = false;
    const isFirst = Object.keys(base).length === 0;
    if (!isFirst && ++joins > MAX_JOINS) return approximate(ANY);
    const { allOf: unjoined, ...joined } = isFirst ? own : intersect(base, own);
    if (unjoined) complete = false;
    const target = $ref === undefined ? [] : [resolve(root, $ref) ?? approximate(true)];
    const rest = [...target, ...allOf, ...(anyOf && oneOf ? [{ anyOf }] : []), ...others];
    const choices = oneOf ?? anyOf;
    if (!choices) return expand(joined, rest, indirections + target.length);
    const branches = choices.map((choice) => expand(joined, [choice, ...rest], indirections + 1));
    if (oneOf) exclusive.push(branches);
    return branches.flat();
  }

  function formsOf(schema: JsonSchema): Shape {
    if (writing && schema["x-secret"] === true) return [{ kind: "secret" }];
    const limiting = Object.keys(schema).filter(isLimiting);
    if (limiting.length === 0) return ANY;
    if (schema.not === true || (isObject(schema.not) && Object.keys(schema.not).length === 0)) return [];
    for (const key of limiting) {
      if (GENERAL_ONLY.has(key) || key === "not" || key === "patternProperties") complete = false;
      else if (BOUNDS.has(key) && typeof schema[key] !== "number") complete = false;
    }
    if (schema.multipleOf !== undefined && !Number.isInteger(schema.multipleOf)) complete = false;
    const types = [schema.type ?? TYPES].flat();
    const values = "const" in schema ? [schema.const] : schema.enum;
    if (values?.every((value) => value === null || typeof value !== "object")) {
      if (limiting.length > (schema.type ? 2 : 1)) complete = false;
      const typed = (value: unknown): boolean =>
        types.includes(value === null ? "null" : typeof value) ||
        (types.includes("integer") && Number.isInteger(value));
      return [{ kind: "literal", values: values.filter(typed) as Literal[] }];
    }
    if (values) complete = false;
    return types.map((type) => formOf(type, schema));
  }

  function formOf(type: string, rules: JsonSchema): Form {
    if (type === "string" || type === "number" || type === "integer") return { kind: type, rules };
    if (type === "boolean") return { kind: type };
    if (type === "null") return { kind: "literal", values: [null] };
    if (type === "array") {
      const [prefix, rest] = Array.isArray(rules.items)
        ? [rules.items, rules.additionalItems]
        : [rules.prefixItems ?? [], rules.items];
      return { kind: type, rules, prefix: (prefix as unknown[]).map(later), rest: later(rest) };
    }
    if (type !== "object") throw new SchemaError(`The schema has the unknown type ${JSON.stringify(type)}.`);
    const { properties, patternProperties, additionalProperties, propertyNames } = rules;
    const required = new Set(rules.required);
    const declared = new Map<string, unknown>(Object.entries(properties ?? {}));
    for (const name of required) if (!declared.has(name)) declared.set(name, additionalProperties);
    if (propertyNames !== undefined && declared.size > 0) complete = false;
    const isFree = !properties && !patternProperties;
    return {
      kind: type,
      fields: [...declared].map(([name, schema]) => ({ name, shape: later(schema), required: required.has(name) })),
      patterns: Object.entries(patternProperties ?? {}).map(([pattern, schema]) => [pattern, later(schema)]),
      rest: additionalProperties !== undefined || isFree ? later(additionalProperties) : undefined,
      keys: propertyNames === undefined ? undefined : later(propertyNames),
    };
  }

  const shape = later(root);
  blameSchema(() => {
    for (const [schema, forms] of shapes.values()) for (const form of expand({}, [schema], 0)) forms.push(form);
  });
  return { shape, complete: complete && exclusive.every(areDisjoint) };
}

/** The values of a shape that is nothing but literals. */
function literalsOf(shape: Shape): Literal[] | undefined {
  return shape.every((form) => form.kind === "literal") ? shape.flatMap((form) => form.values) : undefined;
}

const areDistinct = (values: unknown[]): boolean => new Set(values).size === values.length;

/** A required field whose fixed values tell the objects apart, with the values that select each. */
export function discriminator(forms: ObjectForm[]): { name: string; values: Literal[][] } | undefined {
  for (const { name } of forms[0]?.fields ?? []) {
    const values = forms.map((form) => {
      const field = form.fields.find((candidate) => candidate.name === name);
      return field?.required ? literalsOf(field.shape) : undefined;
    });
    if (values.every((some) => some !== undefined) && areDistinct(values.flat())) return { name, values };
  }
  return undefined;
}

/** Whether `oneOf` certainly means the same as `anyOf`. */
function areDisjoint(branches: Shape[]): boolean {
  const forms = branches.flat();
  const objects = forms.filter((form) => form.kind === "object");
  const literals = forms.flatMap((form) => (form.kind === "literal" ? form.values : []));
  const kinds = forms.flatMap(({ kind }) => (kind === "object" || kind === "literal" ? [] : kind));
  const types = [...kinds, ...new Set(literals.map((value) => typeof value))];
  return (
    !kinds.includes("any") &&
    areDistinct(types.map((type) => (type === "integer" ? "number" : type))) &&
    areDistinct(literals) &&
    (objects.length < 2 || discriminator(objects) !== undefined)
  );
}
