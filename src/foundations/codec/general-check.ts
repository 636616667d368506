import type { OutputUnit, Schema } from "@cfworker/json-schema";
import { blameSchema, type Step, ValueError } from "./errors.ts";
import type { Subschema } from "./keywords.ts";

/** Checks all of JSON Schema, for the keywords that a shape does not hold. Throws ValueError. */
export function compileGeneralCheck(json: Subschema): (value: unknown) => void {
  // Few schemas come here, so the others do not pay for loading the library.
  const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
  const { Validator } = require("@cfworker/json-schema") as typeof import("@cfworker/json-schema");
  const validator = blameSchema(() => new Validator(structuredClone(json) as Schema, { formatAssertions: false }));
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
  for (const part of instanceLocation.split("/").slice(1)) {
    const key = decodeURI(part).replaceAll("~1", "/").replaceAll("~0", "~");
    steps.push(Array.isArray(value) ? Number(key) : key);
    value = (value as Record<string, unknown> | undefined)?.[key];
  }
  const missing = keyword === "required" ? /"(.*)"/s.exec(error)?.[1] : undefined;
  if (missing !== undefined) return new ValueError([...steps, missing], "is missing");
  return new ValueError(steps, keyword === "false" ? "is not allowed" : `breaks the schema's "${keyword}" rule`);
}
