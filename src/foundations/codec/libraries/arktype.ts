import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "../../contract/manifest.ts";
import { mapSchemas } from "../../schema/tree.ts";
import { type Conversion, type Role, TARGET, unrepresentable } from "./conversion.ts";

/** Left alone, arktype describes each of these as a value of any kind. */
const fallback = {
  date: () => unrepresentable("Date"),
  domain: ({ domain }: { domain: string }) => unrepresentable(domain),
  proto: ({ proto }: { proto: { name: string } }) => unrepresentable(proto.name),
  unit: ({ unit }: { unit: unknown }) => unrepresentable(typeof unit),
};

/** A part of a type, or a function in a pipe, which has none of these. */
interface ArkNode {
  key?: unknown;
  default?: unknown;
  inner?: { morphs?: ArkNode[]; declaredOut?: ArkNode };
  out?: ArkNode;
}

interface ArkType {
  internal?: {
    /** All its parts, at any depth. */
    references?: ArkNode[];
    transform(change: (kind: string, inner: NonNullable<ArkNode["inner"]>) => object): StandardJSONSchemaV1;
  };
}

const isBareCheck = (step: ArkNode | undefined): boolean => `${Object.keys(step?.inner ?? {})}` === "predicate";

/**
 * After a default or a transform, arktype takes `narrow` for a pipe into "anything", which would let undeclared
 * fields leave. A check changes nothing, so the step before it tells what comes out.
 */
function seeingThroughChecks({ internal }: ArkType): StandardJSONSchemaV1.Converter | undefined {
  if (!internal?.references?.some((node) => isBareCheck(node.inner?.morphs?.at(-1)))) return undefined;
  const copy = internal.transform((_kind, inner) => {
    if (!isBareCheck(inner.morphs?.at(-1))) return inner;
    const declaredOut = inner.morphs?.findLast((step) => !isBareCheck(step))?.out;
    return declaredOut ? { ...inner, declaredOut } : inner;
  });
  return copy["~standard"].jsonSchema;
}

const isEmptyContainer = (value: unknown): boolean => ["[]", "{}"].includes(JSON.stringify(value));

/** Never exact: arktype's own check is compiled, so little would be gained by proving that it can be skipped. */
export function convertArktype(schema: ArkType, converter: StandardJSONSchemaV1.Converter, role: Role): Conversion {
  const describer = (role === "output" && seeingThroughChecks(schema)) || converter;
  const converted: JsonSchema = describer[role]({ target: TARGET, libraryOptions: { fallback } });
  const nodes = schema.internal?.references ?? [];
  // A function is the only way to give an empty list as a default, so that one is taken as a constant.
  const isComputed = (name: string | undefined, value: unknown): boolean =>
    nodes.some((node) => node.key === name && typeof node.default === "function") &&
    !nodes.some((node) => node.key === name && node.default === value) &&
    !isEmptyContainer(value);

  const json = mapSchemas(JSON.parse(JSON.stringify(converted)), (node, path) => {
    if ("default" in node && isComputed(path.at(-1), node.default)) delete node.default;
    // A field of type `object` holds any object, so none of its keys is undeclared.
    if (node.type === "object" && isEmptyContainer(node.properties)) delete node.properties;
    return node;
  });
  return { json: converted.properties ? { ...json, properties: json.properties ?? {} } : json, exact: false };
}
