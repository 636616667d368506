import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "../../contract/manifest.ts";
import { type Conversion, hasLooseningFlags, isPortable, type Role, TARGET, unrepresentable } from "./conversion.ts";

/** The part of a schema or a check that zod documents for library authors. */
interface ZodNode {
  _zod: {
    def: {
      type: string;
      check?: string;
      checks?: ZodNode[];
      coerce?: boolean;
      format?: string;
      pattern?: RegExp;
      inclusive?: boolean;
      discriminator?: string;
      catchall?: ZodNode;
      keyType?: ZodNode;
      mode?: string;
    };
  };
}

const EXACT_TYPES =
  /^(?:string|number|boolean|null|enum|literal|any|unknown|object|array|record|union|optional|nullable|lazy)$/;
const EXACT_CHECKS = /^(?:greater_than|less_than|number_format|describe|meta)$/;
const LENGTH_CHECKS = /^(?:min_length|max_length|length_equals)$/;

const checksOf = (node: ZodNode): ZodNode["_zod"]["def"][] =>
  [node, ...(node._zod.def.checks ?? [])].map(({ _zod }) => _zod.def).filter((def) => def.check !== undefined);

function isExact(node: ZodNode): boolean {
  const { type, coerce, catchall, keyType, inclusive, discriminator, mode } = node._zod.def;
  if (!EXACT_TYPES.test(type) || coerce || catchall || mode || (inclusive === false && !discriminator)) return false;
  if (keyType && keyType._zod.def.type !== "string") return false;
  const checks = checksOf(node);
  return checks.every(({ check = "", format, pattern }) => {
    if (format === "regex") return checks.length === 1 && isPortable(pattern as RegExp);
    // Versions of zod differ on whether an emoji is one character or two; on "not empty" they agree.
    if (LENGTH_CHECKS.test(check)) return type === "array" || (check === "min_length" && type === "string");
    return EXACT_CHECKS.test(check) && (type === "number" || check === "describe" || check === "meta");
  });
}

export function convertZod(converter: StandardJSONSchemaV1.Converter, role: Role): Conversion {
  let exact = true;
  const libraryOptions = {
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }: { zodSchema: ZodNode; jsonSchema: JsonSchema }): void {
      exact &&= isExact(zodSchema);
      const { type, values, coerce } = zodSchema._zod.def as ZodNode["_zod"]["def"] & { values?: unknown[] };
      if (role === "input" && coerce && (type === "date" || type === "bigint")) {
        jsonSchema.type = "string";
      } else if (/^(?:bigint|symbol|undefined|void|date|nan|map|set|function|custom|file|promise)$/.test(type)) {
        Object.assign(jsonSchema, unrepresentable(type));
      }
      if (values?.some((value) => typeof value === "bigint")) Object.assign(jsonSchema, unrepresentable("bigint"));
      for (const { pattern } of checksOf(zodSchema)) {
        if (!pattern || !hasLooseningFlags(pattern)) continue;
        if (jsonSchema.pattern === pattern.source) delete jsonSchema.pattern;
        if (jsonSchema.allOf) jsonSchema.allOf = jsonSchema.allOf.filter((part) => part.pattern !== pattern.source);
        if (jsonSchema.allOf?.length === 0) delete jsonSchema.allOf;
      }
    },
  };
  const json: JsonSchema = converter[role]({ target: TARGET, libraryOptions });
  return { json, exact };
}
