// Follows a value and its schema together.
import { compileValidator } from "../../foundations/codec/validator.ts";
import { alternatives } from "../../foundations/contract/flags.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { isObject } from "./run.ts";
import { attempt } from "./tree.ts";
import { skip } from "./verdict.ts";

export interface Field {
  path: string;
  value: unknown;
  /** What the schema may mean at this place. Empty if its object lists other properties and not this one. */
  schemas: JsonSchema[];
}

function opened(schema: JsonSchema | boolean | undefined, root: JsonSchema): JsonSchema[] {
  const options = alternatives(schema, root);
  // A union or a reference may have properties and marks beside it.
  const beside = typeof schema === "object" && !options.includes(schema) ? [schema] : [];
  return [...beside, ...options];
}

/** Keywords that can declare a property in ways that are not followed here. */
const DECLARES_ELSEWHERE = ["patternProperties", "unevaluatedProperties", "dependentSchemas", "allOf", "if"];

export function* fieldsOf(value: unknown, root: JsonSchema, schemas = opened(root, root), path = ""): Generator<Field> {
  yield { path, value, schemas };
  if (schemas.length === 0) return;
  if (Array.isArray(value)) {
    const items = schemas.flatMap((schema) => (schema.items && !schema.prefixItems ? opened(schema.items, root) : []));
    for (const item of items.length > 0 ? value : []) yield* fieldsOf(item, root, items, `${path}[]`);
  } else if (isObject(value)) {
    const open = (schema: JsonSchema): boolean =>
      DECLARES_ELSEWHERE.some((keyword) => keyword in schema) ||
      (!schema.properties && !schema.$ref && !schema.anyOf && !schema.oneOf && (schema.type ?? "object") === "object");
    for (const [key, member] of Object.entries(value)) {
      const declared = schemas.flatMap((schema) => {
        const own = Object.hasOwn(schema.properties ?? {}, key) ? schema.properties?.[key] : undefined;
        const other = isObject(schema.additionalProperties) ? schema.additionalProperties : undefined;
        return (own ?? other) ? opened(own ?? other, root) : open(schema) ? [{}] : [];
      });
      yield* fieldsOf(member, root, declared, path ? `${path}.${key}` : key);
    }
  }
}

export function validatorOf(schema: JsonSchema): ReturnType<typeof compileValidator> {
  const usable = <T>(use: () => T): T => (attempt(() => [use()] as const) ?? skip("Its schema cannot be used."))[0];
  const problemOf = usable(() => compileValidator(schema));
  // A reference that leads nowhere shows only when a value reaches it.
  return (value) => usable(() => problemOf(value));
}

/** Every string, number and other leaf of a value, by path. */
export function* leavesOf(value: unknown, path = ""): Generator<[string, unknown]> {
  if (typeof value !== "object" || value === null) yield [path, value];
  else for (const [key, member] of Object.entries(value)) yield* leavesOf(member, path ? `${path}.${key}` : key);
}
