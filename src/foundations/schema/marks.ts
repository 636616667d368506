// Marks in a schema. What cannot be resolved counts as secret and as untrusted.
import type { JsonSchema } from "../contract/manifest.ts";
import { fixedValues, isObject, type Subschema } from "./keywords.ts";
import { appliedBy, reachable } from "./parts.ts";
import { isUnresolved, targetOf } from "./references.ts";
import { childrenOf } from "./tree.ts";

type TextHolder = "string" | "array" | "object";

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
export function admits(schema: JsonSchema, type: TextHolder): boolean {
  if (schema.type !== undefined) return [schema.type].flat().includes(type);
  return fixedValues(schema)?.some((value) => typeof value === (type === "string" ? type : "object")) ?? true;
}

/** Whether each branch of a schema that allows one of `types` is marked as trusted, or lists its values. */
export function isTrusted(schema: Subschema | undefined, root: Subschema, types: TextHolder[] = ["string"]): boolean {
  const known = new Map<JsonSchema, boolean>();
  function judge(part: Subschema | undefined): boolean {
    if (!isObject(part)) return part === false;
    if (part["x-trust"] === "trusted" || fixedValues(part) || !types.some((type) => admits(part, type))) return true;
    if (!known.has(part)) {
      known.set(part, false);
      const { always, choices } = appliedBy(part, root);
      known.set(part, always.some(judge) || choices.some((branches) => branches.every(judge)));
    }
    return known.get(part) === true;
  }
  return judge(schema);
}
