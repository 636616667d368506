// Follows a value and its schema together.

import { compileValidator } from "../../foundations/codec/validator.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import type { Subschema } from "../../foundations/schema/keywords.ts";
import { admits } from "../../foundations/schema/marks.ts";
import { alternatives, partsOf } from "../../foundations/schema/parts.ts";
import { type Place, placeOf } from "../../foundations/schema/place.ts";
import { type Claimed, isObject } from "./run.ts";
import { skip } from "./verdict.ts";

export interface Field {
  path: string;
  value: unknown;
  /** What the schema may mean at this place. Empty if its object lists other properties and not this one. */
  schemas: JsonSchema[];
}

/** Whether an object's schema lists its properties in every branch, and none of them is this one. */
function isUndeclared(parent: Place, key: string, root: JsonSchema): boolean {
  const isFree = (branch: JsonSchema): boolean =>
    admits(branch, "object") && !partsOf([branch], root).some((part) => part.properties);
  const isOpen = (schema: Subschema): boolean =>
    !(isObject(schema) && schema.properties) && alternatives(schema, root).some(isFree);
  return !parent.declares(key) && parent.at(key).parts.length === 0 && !parent.schemas.some(isOpen);
}

export function* fieldsOf(value: unknown, root: JsonSchema, place = placeOf(root), path = ""): Generator<Field> {
  yield { path, value, schemas: place.parts.length > 0 ? [...place.parts] : [{}] };
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* fieldsOf(item, root, place.at(index), `${path}[]`);
  } else if (isObject(value)) {
    for (const [key, member] of Object.entries(value)) {
      const memberPath = path ? `${path}.${key}` : key;
      if (isUndeclared(place, key, root)) yield { path: memberPath, value: member, schemas: [] };
      else yield* fieldsOf(member, root, place.at(key), memberPath);
    }
  }
}

function orSkip<T>(useSchema: () => T): T {
  try {
    return useSchema();
  } catch {
    return skip("Its schema cannot be used.");
  }
}

export function validatorOf(schema: JsonSchema): ReturnType<typeof compileValidator> {
  const problemOf = orSkip(() => compileValidator(schema));
  // A reference that leads nowhere shows only when a value reaches it.
  return (value) => orSkip(() => problemOf(value));
}

/** Whether a leaf's path is one of these dotted paths or lies under one. Arrays' indexes are left out of both. */
export function isUnder(path: string, roots: unknown): boolean {
  const bare = (dotted: unknown): string => `${`${dotted}`.replace(/\.\d+(?=\.|$)|\[\d*\]/g, "")}.`;
  return Array.isArray(roots) && roots.some((root) => bare(path).startsWith(bare(root)));
}

export const revealedIn = (envelope: Claimed | undefined): [path: string, value: unknown][] =>
  [...leavesOf(envelope?.data, "data")].filter(([path]) => isUnder(path, envelope?.meta?.revealed));

/** Every string, number and other leaf of a value, by path. */
export function* leavesOf(value: unknown, path = ""): Generator<[string, unknown]> {
  if (typeof value !== "object" || value === null) yield [path, value];
  else for (const [key, member] of Object.entries(value)) yield* leavesOf(member, path ? `${path}.${key}` : key);
}
