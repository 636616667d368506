// The schemas for which code is generated: those in which a value's type, or one tag, tells which rules apply.
// Any other schema goes to the general validator and to `project`, which are slower and give the same answers.
import type { JsonSchema } from "../contract/manifest.ts";
import { BOUNDS, fixedValues, isLimiting, isObject, itemsOf, type Subschema, words } from "../schema/keywords.ts";
import { tagOf } from "../schema/parts.ts";
import { targetOf } from "../schema/references.ts";
import { blameSchema, SchemaError } from "./errors.ts";

export type Literal = string | number | boolean | null;

export interface ObjectForm {
  kind: "object";
  rules: JsonSchema;
  fields: { name: string; shape: Shape; required: boolean }[];
  /** The shape of the other members. Undefined when the schema is silent on them. */
  rest: Shape | undefined;
  keys: Form | undefined;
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

/** The forms that a value may take. There is at most one array, and several objects have a `tag` that tells them apart. */
export type Shape = Form[] & { tag?: { name: string; values: Literal[][] } };

export const ANY: Shape = [{ kind: "any" }];
const TYPES = ["string", "number", "boolean", "null", "array", "object"];
const COMPILED = words(
  "type enum const pattern prefixItems items additionalItems properties required additionalProperties propertyNames",
);
/** Keywords whose meaning depends on their neighbours, so that two schemas cannot each bring one. */
const NEIGHBOURS = [
  ["properties", "additionalProperties"],
  ["items", "prefixItems", "additionalItems"],
];
const MOST_STEPS = 20_000;
const NOT_COMPILED = new SchemaError("No code is generated for this schema.");

function demand(holds: unknown): asserts holds {
  if (!holds) throw NOT_COMPILED;
}

const isCompiled = (schema: JsonSchema, keyword: string): boolean =>
  keyword === "multipleOf"
    ? Number.isInteger(schema.multipleOf)
    : COMPILED.has(keyword) || (BOUNDS.has(keyword) && typeof schema[keyword] === "number");

/** A schema with the keywords that stood beside the reference or the union that led to it. */
function joined(outer: JsonSchema, inner: JsonSchema): JsonSchema {
  demand(Object.keys(outer).every((key) => !isLimiting(key) || !(key in inner) || outer[key] === inner[key]));
  demand(!NEIGHBOURS.some((group) => [outer, inner].every((side) => group.some((key) => key in side))));
  return { ...outer, ...inner };
}

export const formsOfKind = <F extends Form = Form>(shape: Shape, ...kinds: F["kind"][]): F[] =>
  shape.filter((form): form is F => kinds.includes(form.kind));

/** Whether no value fits two of the forms, given that their objects have a tag. */
function areExclusive(shape: Shape): boolean {
  const literals = shape.flatMap((form) => (form.kind === "literal" ? form.values : []));
  const kinds = shape.flatMap(({ kind }) => (kind === "object" || kind === "literal" ? [] : kind));
  const types = [...kinds, ...new Set(literals.map((value) => typeof value))];
  const all = [...types.map((type) => (type === "integer" ? "number" : type)), ...literals.map((value) => `=${value}`)];
  return new Set(all).size === all.length;
}

/** Undefined for a schema that is not of this kind. When `writing`, a secret has a form of its own. */
export function shapeOf(root: Subschema, { writing = false } = {}): Shape | undefined {
  const shapes = new Map<unknown, Shape>();
  // Before 2019, a `$ref` hid its neighbours.
  const isOldDraft = isObject(root) && `${root.$schema}`.includes("draft-0");
  let steps = 0;

  /** Filled in later, so that a schema may contain itself. */
  function later(schema: unknown = true): Shape {
    const shape = shapes.get(schema) ?? [];
    shapes.set(schema, shape);
    return shape;
  }

  function expand(schema: unknown, beside: JsonSchema, way: unknown[]): Shape {
    if (schema === false) return [];
    if (schema === true) return formsOf(beside);
    if (!isObject(schema)) throw new SchemaError("A schema must be an object or a boolean.");
    if (way.includes(schema)) throw new SchemaError("The schema refers to itself without end.");
    const { $ref, anyOf, oneOf, ...own } = schema;
    const rules = joined(beside, own);
    if (writing && rules["x-secret"]) return [{ kind: "secret" }];
    const target = targetOf(schema, root);
    if (target === undefined && $ref?.startsWith("#")) {
      throw new SchemaError(`The schema refers to ${JSON.stringify($ref)}, which it does not define.`);
    }
    demand($ref === undefined || (target !== undefined && !(isOldDraft && Object.keys(own).some(isLimiting))));
    const [branches, other] = [$ref && [target], anyOf, oneOf].filter((list) => Array.isArray(list));
    if (!branches) return anyOf || oneOf ? demandList() : formsOf(rules);
    demand(!other && ++steps < MOST_STEPS);
    const forms = branches.flatMap((branch) => expand(branch, rules, [...way, schema]));
    demand(!oneOf || areExclusive(forms));
    return forms;
  }

  function formsOf(schema: JsonSchema): Shape {
    const limiting = Object.keys(schema).filter(isLimiting);
    if (limiting.length === 0) return ANY;
    demand(limiting.every((keyword) => isCompiled(schema, keyword)));
    const types = [schema.type ?? TYPES].flat();
    if (!("const" in schema || "enum" in schema)) return types.map((type) => formOf(type, schema));
    const values = fixedValues(schema) ?? demandList();
    demand(limiting.length === (schema.type ? 2 : 1) && values.every((value) => !value || typeof value !== "object"));
    const isTyped = (value: unknown): boolean =>
      types.includes(value === null ? "null" : typeof value) || (types.includes("integer") && Number.isInteger(value));
    return [{ kind: "literal", values: values.filter(isTyped) as Literal[] }];
  }

  function formOf(type: string, rules: JsonSchema): Form {
    if (type === "string" || type === "number" || type === "integer") return { kind: type, rules };
    if (type === "boolean") return { kind: type };
    if (type === "null") return { kind: "literal", values: [null] };
    if (type === "array") {
      const { leading, rest } = itemsOf(rules);
      return { kind: type, rules, prefix: leading.map((item) => later(item)), rest: later(rest) };
    }
    if (type !== "object") throw new SchemaError(`The schema has the unknown type ${JSON.stringify(type)}.`);
    const { properties, additionalProperties, propertyNames } = rules;
    const required = new Set(rules.required);
    const declared = new Map<string, unknown>(Object.entries(properties ?? {}));
    for (const name of required) if (!declared.has(name)) declared.set(name, additionalProperties);
    const keys = propertyNames === undefined ? undefined : expand(propertyNames, { type: "string" }, []);
    demand(!keys || (declared.size === 0 && keys.length === 1 && keys[0]?.kind === "string"));
    return {
      kind: type,
      rules,
      fields: [...declared].map(([name, field]) => ({ name, shape: later(field), required: required.has(name) })),
      rest: additionalProperties !== undefined || !properties ? later(additionalProperties) : undefined,
      keys: keys?.[0],
    };
  }

  function fill(shape: Shape, schema: unknown): void {
    for (const form of expand(schema, {}, [])) shape.push(form);
    demand(formsOfKind(shape, "array").length < 2 && (shape.length === 1 || formsOfKind(shape, "any").length === 0));
    const objects = formsOfKind<ObjectForm>(shape, "object").map(({ rules }) => rules);
    if (objects.length < 2) return;
    shape.tag = tagOf(objects, root) as Shape["tag"];
    demand(shape.tag);
  }

  const shape = later(root);
  try {
    blameSchema(() => shapes.forEach(fill));
    return shape;
  } catch (error) {
    if (error === NOT_COMPILED) return undefined;
    throw error;
  }
}

function demandList(): never {
  throw new SchemaError("In a schema, enum, anyOf and oneOf must be lists.");
}
