import { toJsonSchema } from "@valibot/to-json-schema";
import type { JsonSchema } from "../../contract/manifest.ts";
import { isLimiting, words } from "../../schema/keywords.ts";
import { SchemaError } from "../errors.ts";
import { type Conversion, hasLooseningFlags, isPortable, type Role, TARGET, unrepresentable } from "./conversion.ts";

/** A valibot schema or action. */
interface Node {
  kind: string;
  type: string;
  async?: boolean;
  pipe?: Node[];
  entries?: Record<string, Node>;
  getter?(input: undefined): Node;
  requirement?: unknown;
  default?: unknown;
  [member: string]: unknown;
}

const CHILDREN = ["wrapped", "item", "items", "rest", "key", "value", "options"];
const EXACT_SCHEMAS = words(
  "string number boolean null literal picklist enum any unknown object array union variant optional nullable nullish lazy",
);
const OTHER_SCHEMAS = /^(?:never|intersect|exact_optional|undefinedable)$|object|tuple|^record$/;
const EXACT_ACTIONS = words(
  "integer safe_integer min_value max_value gt_value lt_value length min_length max_length non_empty regex",
);
/** Each only tests its pattern, so an output schema that spells the pattern out need not run the library. */
const PATTERN_ACTIONS = words("email iso_date iso_timestamp ipv4 base64 decimal digits hexadecimal slug ulid nanoid");
const TYPE_LEVEL = words("brand flavor readonly");
const KEEPS_TYPE = /^(?:trim.*|to_.*_case|to_m.._value|normalize|sort_items|filter_items)$/;
const RESULT_TYPES: Record<string, string> = {
  to_number: "number",
  to_string: "string",
  stringify_json: "string",
  to_boolean: "boolean",
  parse_boolean: "boolean",
  to_date: "date",
  to_bigint: "bigint",
};

const flatten = (node: Node): Node[] => node.pipe?.flatMap(flatten) ?? [node];
const patternOf = ({ requirement }: Node): RegExp | undefined =>
  requirement instanceof RegExp ? requirement : undefined;
const schemaOf = (type: string): Node => ({ kind: "schema", type });

/** Whether one step of a pipe may take the place of another's keyword, as a second pattern or a second minimum does. */
function overwrites(steps: Node[]): boolean {
  const keywords = steps.flatMap((step) => {
    if (step.kind !== "validation") return [];
    if (patternOf(step)) return "pattern";
    if (step.type === "length" || step.type === "safe_integer") return ["min", "max"];
    return step.type === "non_empty" ? "min" : step.type.slice(0, 3);
  });
  const setsKeyword = (step: Node): boolean => Object.keys(step.metadata ?? {}).some(isLimiting);
  return new Set(keywords).size < keywords.length || steps.some(setsKeyword);
}

/** The schema and the checks that describe one end of a pipe. */
function endOf(steps: Node[], role: Role): Node[] {
  if (role === "input") {
    const stop = steps.findIndex((step, index) => index > 0 && step.kind !== "validation");
    return stop < 0 ? steps : steps.slice(0, stop);
  }
  let end: Node[] = [];
  for (const step of steps) {
    if (step.kind === "validation") end.push(step);
    else if (step.kind === "schema") end = [step];
    else end = [KEEPS_TYPE.test(step.type) ? (end[0] as Node) : schemaOf(RESULT_TYPES[step.type] ?? "unknown")];
  }
  return end;
}

/**
 * The converter stops at a transform, which loses the metadata after it and misdescribes its result, and it cannot say
 * where a fault is. So it is given a copy of the schema that holds only what is true of the wanted side.
 */
export function convertValibot(schema: object, role: Role): Conversion {
  const lazies = new Map<unknown, Node>();
  let exact = true;

  function prepare(node: Node): Node {
    if (node.async && role === "output") {
      throw new SchemaError("The schema is asynchronous. Results and items are checked synchronously.");
    }
    if (node.fallback !== undefined) exact = false;
    return node.pipe ? preparePipe(flatten(node)) : prepareSchema(node);
  }

  function preparePipe(all: Node[]): Node {
    const steps = all.filter((step) => step.kind !== "metadata" && !TYPE_LEVEL.has(step.type));
    const [base, ...checks] = endOf(steps, role) as [Node, ...Node[]];
    if (checks.length + 1 !== steps.length || overwrites(all)) exact = false;
    const published = checks.flatMap((check) => {
      const { type } = check;
      const pattern = patternOf(check);
      const isSpelled = role === "output" && pattern !== undefined && isPortable(pattern) && PATTERN_ACTIONS.has(type);
      const fits = type.endsWith("_value") ? base.type === "number" : ["string", "number", "array"].includes(base.type);
      exact &&= fits && (isSpelled || (EXACT_ACTIONS.has(type) && (!pattern || isPortable(pattern))));
      // These two take no seconds, so they are not JSON Schema's "date-time" and "time".
      if (type === "iso_date_time" || type === "iso_time") return { ...check, type: "regex" };
      if (isSpelled) return [check, { ...check, type: "regex" }];
      return pattern && hasLooseningFlags(pattern) && !/^(?:uuid|ipv6|email|rfc_email)$/.test(type) ? [] : check;
    });
    const first = prepare(base);
    const type = role === "output" && base !== steps[0] && isOptional(steps[0] as Node) ? "optional" : first.type;
    return { kind: "schema", type, pipe: [first, ...published, ...all.filter((step) => step.kind === "metadata")] };
  }

  function prepareSchema(node: Node): Node {
    const { type, entries, getter } = node;
    if (!EXACT_SCHEMAS.has(type) || node.default !== undefined) exact = false;
    if (type.startsWith("non_")) return prepareNarrowed(node);
    const isJson = typeof node.literal !== "bigint" && typeof node.literal !== "symbol";
    if (!isJson || !(EXACT_SCHEMAS.has(type) || OTHER_SCHEMAS.test(type))) {
      return noted(schemaOf("unknown"), unrepresentable(isJson ? type : typeof node.literal));
    }
    const copy = { ...node };
    if (type !== "picklist" && type !== "enum") {
      for (const key of CHILDREN) {
        const child = node[key] as Node | Node[] | undefined;
        if (typeof child === "object") copy[key] = Array.isArray(child) ? child.map(prepare) : prepare(child);
      }
    }
    if (entries)
      copy.entries = Object.fromEntries(Object.entries(entries).map(([key, entry]) => [key, prepare(entry)]));
    if (getter) {
      // The converter tells definitions apart by their getters.
      if (!lazies.has(getter)) lazies.set(getter, { ...copy, getter: () => prepare(getter(undefined)) });
      if (getter.length > 0) exact = false;
      return lazies.get(getter) as Node;
    }
    // A computed default would put the clock or the working folder into the manifest.
    if (typeof node.default === "function") copy.default = undefined;
    if (role === "output" && node.default !== undefined && isOptional(node)) {
      copy.type = type === "nullish" ? "nullable" : "undefinedable";
    } else if (role === "output" && type === "undefinedable") copy.type = "optional";
    return type === "loose_object" ? noted(copy, { additionalProperties: {} }) : copy;
  }

  /** `v.required` and `v.nonNullable` wrap a schema that the converter would still describe as optional or nullable. */
  function prepareNarrowed({ type, wrapped }: Node): Node {
    const inner = prepare(wrapped as Node);
    if (inner.pipe) return { ...inner, type };
    const left = { non_optional: ["nullish", "nullable"], non_nullable: ["nullish", "optional"] }[type];
    if (left?.includes(inner.type)) return { ...inner, type: left[1] as string };
    return /^(?:optional|exact_optional|nullable|nullish)$/.test(inner.type) ? (inner.wrapped as Node) : inner;
  }

  const json = toJsonSchema(prepare(schema as Node) as never, { target: TARGET, errorMode: "ignore", definitions: {} });
  return { json: json as JsonSchema, exact };
}

const isOptional = ({ type }: Node): boolean => type === "optional" || type === "exact_optional" || type === "nullish";

function noted(node: Node, metadata: JsonSchema): Node {
  return { kind: "schema", type: node.type, pipe: [node, { kind: "metadata", type: "metadata", metadata }] };
}
