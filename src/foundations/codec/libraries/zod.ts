import type { StandardJSONSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "../../contract/manifest.ts";
import { isLimiting, isObject } from "../../schema/keywords.ts";
import { type Conversion, hasLooseningFlags, isPortable, type Role, TARGET, unrepresentable } from "./conversion.ts";

/** The part of a schema or a check that zod documents for library authors. */
interface ZodNode {
  meta?(): object | undefined;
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
      defaultValue?: unknown;
      catchValue?: { "~constantCatch"?: true };
    };
  };
}

const EXACT_TYPES =
  /^(?:string|number|boolean|null|enum|literal|any|unknown|object|array|union|optional|nullable|lazy)$/;
const EXACT_CHECKS = /^(?:greater_than|less_than|number_format|describe|meta)$/;
const LENGTH_CHECKS = /^(?:min_length|max_length|length_equals)$/;

const checksOf = (node: ZodNode): ZodNode["_zod"]["def"][] =>
  [node, ...(node._zod.def.checks ?? [])].map(({ _zod }) => _zod.def).filter((def) => def.check !== undefined);

function isExact(node: ZodNode): boolean {
  const { type, coerce, catchall, inclusive, discriminator } = node._zod.def;
  if (!EXACT_TYPES.test(type) || coerce || catchall || (inclusive === false && !discriminator)) return false;
  if (Object.keys(node.meta?.() ?? {}).some(isLimiting)) return false;
  const checks = checksOf(node);
  return checks.every(({ check = "", format, pattern }) => {
    if (format === "regex") return checks.length === 1 && isPortable(pattern as RegExp);
    if (LENGTH_CHECKS.test(check)) return type === "array" || type === "string";
    return EXACT_CHECKS.test(check) && (type === "number" || check === "describe" || check === "meta");
  });
}

/**
 * Zod hides a default behind a getter, which either calls the author's function or copies the author's constant.
 * Reading it twice cannot tell them apart, since the working folder is the same each time. But the copying begins by
 * asking `Array.isArray` about the constant, and that can be watched.
 */
function hasComputedDefault({ _zod: { def } }: ZodNode): boolean {
  if (def.type === "catch") return !def.catchValue?.["~constantCatch"];
  if (!Object.getOwnPropertyDescriptor(def, "defaultValue")?.get) return false;
  const { isArray } = Array;
  const asked: unknown[] = [];
  Reflect.set(Array, "isArray", (value: unknown) => asked.push(value) > 0 && isArray(value));
  try {
    const value = def.defaultValue;
    const [first] = asked;
    const isCopy =
      first !== value && (isObject(value) || isArray(value)) && JSON.stringify(first) === JSON.stringify(value);
    return !(isCopy || (asked.length > 0 && first === value && Object(value) !== value));
  } finally {
    Reflect.set(Array, "isArray", isArray);
  }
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
      if (hasComputedDefault(zodSchema)) {
        delete jsonSchema.default;
        delete jsonSchema._prefault;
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
