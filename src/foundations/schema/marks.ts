// Marks in a schema. What cannot be resolved counts as secret and as untrusted.
import type { JsonSchema } from "../contract/manifest.ts";
import { fixedValues, isObject, type Subschema } from "./keywords.ts";
import { appliedBy, reachable } from "./parts.ts";
import { isUnresolved, targetOf } from "./references.ts";
import { childrenOf } from "./tree.ts";

const bears = (schema: JsonSchema, root: Subschema, mark: string): boolean =>
  Boolean(schema[mark]) || (mark === "x-secret" && isUnresolved(schema, root));

/** Whether a mark such as `x-secret` is on the value that a schema describes, in any of its branches. */
export function hasMark(schema: Subschema | undefined, root: Subschema, mark: string): boolean {
  const applied = reachable([schema], (part) => {
    const { always, choices, sometimes, tests } = appliedBy(part, root);
    // Secret keys, or a secret inside an encoded string, cannot be hidden apart from the rest.
    const inseparable = mark === "x-secret" && [part.propertyNames, part.contentSchema].filter(isObject);
    return [...always, ...choices.flat(), ...sometimes, ...tests, ...everythingIn(inseparable || [], root)];
  });
  return applied.some((part) => bears(part, root, mark));
}

/** Whether a mark is on the value that a schema describes, or on anything inside it. */
export function holdsMark(schema: Subschema | undefined, root: Subschema, mark: string): boolean {
  return everythingIn([schema], root).some((part) => bears(part, root, mark));
}

/** Every schema that applies to a value or to anything inside it. */
export function everythingIn(schemas: readonly (Subschema | undefined)[], root: Subschema): JsonSchema[] {
  return reachable(schemas, (part) => [targetOf(part, root), ...childrenOf(part, { applied: true })]);
}

/** Whether a schema's own `type`, `const` and `enum` allow a string, an array or an object. */
export function admits(schema: JsonSchema, type: "string" | "array" | "object"): boolean {
  if (schema.type !== undefined) return [schema.type].flat().includes(type);
  return fixedValues(schema)?.some((value) => typeof value === (type === "string" ? type : "object")) ?? true;
}

/** Whether each branch of a schema that allows a string is marked as trusted, or lists the strings that it allows. */
export function isTrusted(
  schema: Subschema | undefined,
  root: Subschema,
  known = new Map<unknown, boolean>(),
): boolean {
  if (!isObject(schema)) return schema === false;
  if (schema["x-trust"] === "trusted" || fixedValues(schema) || !admits(schema, "string")) return true;
  if (!known.has(schema)) {
    known.set(schema, false);
    const { always, choices } = appliedBy(schema, root);
    const inner = (part: Subschema): boolean => isTrusted(part, root, known);
    known.set(schema, always.some(inner) || choices.some((branches) => branches.every(inner)));
  }
  return known.get(schema) === true;
}
