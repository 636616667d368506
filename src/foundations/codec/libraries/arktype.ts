import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "../../contract/manifest.ts";
import { type Conversion, type Role, TARGET, unrepresentable } from "./conversion.ts";

/** Left alone, arktype describes each of these as a value of any kind. */
const fallback = {
  date: () => unrepresentable("Date"),
  domain: ({ domain }: { domain: string }) => unrepresentable(domain),
  proto: ({ proto }: { proto: { name: string } }) => unrepresentable(proto.name),
  unit: ({ unit }: { unit: unknown }) => unrepresentable(typeof unit),
};

/** Never exact: arktype's own check is compiled, so little would be gained by proving that it can be skipped. */
export function convertArktype(converter: StandardJSONSchemaV1.Converter, role: Role): Conversion {
  const json: JsonSchema = converter[role]({ target: TARGET, libraryOptions: { fallback } });
  // A field of type `object` holds any object, so none of its keys is undeclared.
  const freeObjects = (_key: string, node: JsonSchema | null): unknown =>
    node !== json && node?.type === "object" && node.properties && Object.keys(node.properties).length === 0
      ? { ...node, properties: undefined }
      : node;
  return { json: JSON.parse(JSON.stringify(json, freeObjects)), exact: false };
}
