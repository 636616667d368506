import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "../contract/manifest.ts";
import { isObject } from "../schema/keywords.ts";
import { propertyNames } from "../schema/parts.ts";
import { SchemaError, type Step, ValueError } from "./errors.ts";
import { hasFields, isRecord, refusalError, refuseType, under } from "./fault.ts";
import { factsOf, toJsonSchema } from "./json-schema.ts";
import { compileCheck } from "./validator.ts";

/** Runs the schema's own library. Gives the value after defaults and transforms, or throws ValueError. */
export function compileLibraryCheck(source: StandardSchemaV1): (value: unknown) => unknown {
  const standard = source["~standard"];
  return (value) => {
    let result: ReturnType<typeof standard.validate>;
    try {
      result = standard.validate(value);
    } catch (error) {
      if (!(error instanceof RangeError && error.message.includes("call stack"))) throw error;
      throw inOurWords(new ValueError([], "is a cycle, or is nested too deeply to check"), source, value);
    }
    if (result instanceof Promise) {
      result.catch(() => {});
      throw new SchemaError(
        "The schema is asynchronous, or one of its checks threw. Results and items are checked synchronously.",
      );
    }
    if (!result.issues) return result.value;
    const error = toValueError(result.issues[0] as StandardSchemaV1.Issue, value);
    throw inOurWords(error, source, value);
  };
}

/** Where the JSON Schema sees the same fault, its message says what was expected. */
function inOurWords(error: ValueError, source: StandardSchemaV1, value: unknown): ValueError {
  try {
    compileCheck(toJsonSchema(source, "input"))(value);
  } catch (ours) {
    if (ours instanceof ValueError && ours.path.startsWith(error.path) && !ours.problem.includes("pattern")) {
      return ours;
    }
  }
  return error;
}

/** Libraries quote the value in their messages, so only the name of the broken rule is taken. */
function toValueError(issue: StandardSchemaV1.Issue, root: unknown): ValueError {
  const steps = Array.from(issue.path ?? [], (segment): Step => {
    const key = typeof segment === "object" ? segment.key : segment;
    return typeof key === "number" ? key : String(key);
  });
  const value = steps.reduce((parent, step) => (parent as Record<Step, unknown> | undefined)?.[step], root);
  if (value === undefined) return new ValueError(steps, "is missing");
  const { format, code, type } = issue as { format?: string; code?: string; type?: string };
  const rule = format ?? code ?? type;
  return new ValueError(steps, rule ? `breaks the schema's "${rule}" rule` : "does not fit the schema");
}

/** Libraries read a Map, a Date or an array as an object with no keys. Refuses where that has lost the contents. */
function findEmptied(given: unknown, parsed: unknown): number {
  if (given === parsed || typeof given !== "object" || typeof parsed !== "object" || !given || !parsed) return 0;
  const keys = Array.isArray(parsed) ? [...parsed.keys()] : Object.keys(parsed);
  if (keys.length === 0 && isObject(parsed) && !(hasFields(given) && isRecord(given))) {
    return refuseType("an object", given);
  }
  for (const key of keys) {
    const refusal = findEmptied((given as Record<Step, unknown>)[key], (parsed as Record<Step, unknown>)[key]);
    if (refusal < 0) return under(key, refusal);
  }
  return 0;
}

/** Set on a schema from which fields were left out. A symbol survives a spread, and never reaches a manifest. */
export const IS_PARTIAL = Symbol();

/** Whether `json` says all that the author's library would check or change. */
export const isDescribedWhole = (source: StandardSchemaV1, json: JsonSchema): boolean =>
  factsOf(source).exact && !(IS_PARTIAL in json);

/** Runs the author's library on a value that `json` is to write. `json` may add top-level fields that it must not see. */
export function compileSourceCheck(source: StandardSchemaV1, json: JsonSchema): (value: unknown) => unknown {
  const { output, hasKeylessObject } = factsOf(source);
  const keys = propertyNames(output);
  const validate = compileLibraryCheck(source);
  const check = (value: unknown): unknown => {
    const parsed = validate(value);
    if (hasKeylessObject && findEmptied(value, parsed) < 0) throw refusalError(value);
    return parsed;
  };
  const added = propertyNames(json).filter((key) => !keys.includes(key));
  if (added.length === 0) return check;
  return (value) => {
    if (!isObject(value) || !added.some((key) => key in value)) return check(value);
    const own = Object.fromEntries(Object.entries(value).filter(([key]) => !added.includes(key)));
    return { ...(check(own) as object), ...Object.fromEntries(added.map((key) => [key, value[key]])) };
  };
}
