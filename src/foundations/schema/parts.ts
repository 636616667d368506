// Finds all the schemas that describe one value, by following references and combinations such as `allOf`.
import type { JsonSchema } from "../contract/manifest.ts";
import { fixedValues, isObject, listed, type Subschema } from "./keywords.ts";
import { targetOf } from "./references.ts";

/** The other schemas that a schema applies to the same value, grouped by when they apply. */
export interface Applied {
  /** A reference's target and the members of `allOf`. */
  always: Subschema[];
  /** The branches of `anyOf`, and those of `oneOf`. */
  choices: Subschema[][];
  /** `then`, `else` and the dependent schemas. */
  sometimes: Subschema[];
  /** `if` and `not`, which ask about the value and do not describe it. */
  tests: Subschema[];
}

const present = (values: unknown[]): Subschema[] =>
  values.filter((value) => isObject(value) || typeof value === "boolean");

export function appliedBy(schema: JsonSchema, root: Subschema): Applied {
  const dependent = [schema.dependentSchemas, schema.dependencies].flatMap((map) => Object.values(map ?? {}));
  return {
    always: present([targetOf(schema, root), ...listed(schema.allOf)]),
    choices: [schema.anyOf, schema.oneOf].map(listed).filter((branches) => branches.length > 0),
    sometimes: present([schema.then, schema.else, ...dependent]),
    tests: present([schema.if, schema.not]),
  };
}

/** The given schemas and all that `next` leads to, each once, so that a cycle ends. */
export function reachable(schemas: readonly unknown[], next: (schema: JsonSchema) => unknown[]): JsonSchema[] {
  const found = new Set(schemas.filter(isObject));
  for (const schema of found) for (const other of next(schema)) if (isObject(other)) found.add(other);
  return [...found];
}

/** Every schema that may describe the value that `schemas` describe, themselves included. */
export function partsOf(schemas: readonly (Subschema | undefined)[], root: Subschema): JsonSchema[] {
  return reachable(schemas, (schema) => {
    const { always, choices, sometimes } = appliedBy(schema, root);
    return [...always, ...choices.flat(), ...sometimes];
  });
}

/** The branches of a union, following references and inner unions. For keywords beside the union, use `partsOf`. */
export function alternatives(schema: Subschema | undefined, root: Subschema, seen = new Set<unknown>()): JsonSchema[] {
  if (!isObject(schema)) return [{}];
  if (seen.has(schema)) return [];
  seen.add(schema);
  const target = targetOf(schema, root);
  const branches = target === undefined ? listed(schema.anyOf ?? schema.oneOf) : [target];
  return branches.length > 0 ? branches.flatMap((branch) => alternatives(branch, root, seen)) : [schema];
}

/** The names of the properties that a schema, or any of its parts, declares for the value itself. */
export function propertyNames(schema: Subschema | undefined, root: Subschema = schema ?? true): string[] {
  return [...new Set(partsOf([schema], root).flatMap((part) => Object.keys(part.properties ?? {})))];
}

/** A required field whose fixed values tell some objects apart, with the values that select each of them. */
export function tagOf(objects: JsonSchema[], root: Subschema): { name: string; values: unknown[][] } | undefined {
  for (const name of objects[0]?.required ?? []) {
    const options = objects.map(({ properties, required }) =>
      alternatives(required?.includes(name) ? properties?.[name] : true, root),
    );
    if (!options.flat().every((option) => fixedValues(option)?.every((value) => !value || typeof value !== "object")))
      continue;
    const values = options.map((some) => some.flatMap((option) => fixedValues(option) as unknown[]));
    if (new Set(values.flat()).size === values.flat().length) return { name, values };
  }
  return undefined;
}
