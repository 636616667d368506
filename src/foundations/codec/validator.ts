import type { OutputUnit, Schema } from "@cfworker/json-schema";
import { isObject, type Subschema } from "../schema/keywords.ts";
import { pointerSteps } from "../schema/references.ts";
import { blameSchema, type Step, ValueError } from "./errors.ts";
import { refusalError } from "./fault.ts";
import { shapeOf } from "./shape.ts";
import { compileWalker } from "./walker.ts";

/** Throws ValueError for a JSON value that the schema refuses. As the specification says, `format` is not checked. */
export type Check = (value: unknown) => void;

export function compileCheck(json: Subschema): Check {
  const shape = shapeOf(json);
  if (!shape) return compileGeneralCheck(json);
  const main = (walkRoot: string): string => `return v=>{if(${walkRoot}(v,null,0,0)<0)throw refusalError(v)}`;
  return compileWalker(shape, main, { rules: "exact", runtime: { refusalError } });
}

/** Compiles a function that gives a JSON value's first fault. */
export function compileValidator(json: Subschema): (value: unknown) => ValueError | undefined {
  const check = compileCheck(json);
  return (value) => {
    try {
      check(value);
      return undefined;
    } catch (error) {
      if (error instanceof ValueError) return error;
      throw error;
    }
  };
}

export const FITS_SEVERAL = "fits more than one of its alternatives";

function compileGeneralCheck(json: Subschema): Check {
  // Few schemas come here, so the others do not pay for loading the library.
  const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
  const { Validator } = require("@cfworker/json-schema") as typeof import("@cfworker/json-schema");
  // With no draft, the library knows the spellings of all of them, but not dynamic references.
  const text = JSON.stringify(json);
  const draft = isObject(json) && !json.$schema && text.includes('"$dynamicRef"') ? "2020-12" : undefined;
  const validator = blameSchema(() => new Validator(JSON.parse(text) as Schema, { draft, formatAssertions: false }));
  return (value) => {
    const { valid, errors } = blameSchema(() => validator.validate(value));
    if (!valid) throw toValueError(errors, value);
  };
}

/** The library lists errors from the outside in, and quotes values in their messages, so only the place is taken. */
function toValueError(errors: OutputUnit[], root: unknown): ValueError {
  const { instanceLocation, keyword, error } =
    errors.find((unit) => unit.keyword === "anyOf" || unit.keyword === "oneOf") ?? (errors.at(-1) as OutputUnit);
  const steps: Step[] = [];
  let value = root;
  for (const key of pointerSteps(instanceLocation)) {
    steps.push(Array.isArray(value) ? Number(key) : key);
    value = (value as Record<string, unknown> | undefined)?.[key];
  }
  const missing = keyword === "required" ? /"(.*)"/s.exec(error)?.[1] : undefined;
  if (missing !== undefined) return new ValueError([...steps, missing], "is missing");
  if (keyword === "oneOf" && !error.includes("(0 matches)")) return new ValueError(steps, FITS_SEVERAL);
  if (keyword === "oneOf" || keyword === "anyOf") return new ValueError(steps, "fits none of its alternatives");
  return new ValueError(steps, keyword === "false" ? "is not allowed" : `breaks the schema's "${keyword}" rule`);
}
