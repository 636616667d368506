// The specification's own schemas, loosened where they bind only writers. Their conditions are decided here, because
// a schema with `if` needs the general validator, which is slow both to load and to run.

import envelope from "../../../spec/envelope.schema.json" with { type: "json" };
import event from "../../../spec/event.schema.json" with { type: "json" };
import manifest from "../../../spec/manifest.schema.json" with { type: "json" };
import { compileValidator } from "../../foundations/codec/validator.ts";
import type { Envelope } from "../../foundations/contract/envelope.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";

/** Says what is wrong with a value, if anything is. */
type Shape = (value: unknown) => string | undefined;

function compiledOnUse(schema: object): Shape {
  let validate: ReturnType<typeof compileValidator> | undefined;
  return (value) => {
    validate ??= compileValidator(schema as JsonSchema);
    return validate(value)?.message;
  };
}

const envelopeKeys = compiledOnUse({
  type: "object",
  required: envelope.required,
  properties: {
    ...envelope.properties,
    // Any version is well formed here, so that an unknown one is refused by its name.
    schemaVersion: { type: "string" },
    warnings: { type: "array", items: { type: "string" } },
    meta: { type: "object", properties: envelope.properties.meta.properties },
  },
});

export function envelopeShape(value: unknown): string | undefined {
  const problem = envelopeKeys(value);
  if (problem) return problem;
  const { ok, error } = value as Envelope;
  return ok === (error === null) ? undefined : `ok is ${ok}, and error is ${error ? "set" : "null"}`;
}

const eventFields = new Map(
  event.$defs.readable.allOf.map((rule) => [
    rule.if.properties.type.const,
    compiledOnUse({ ...rule.then, properties: { ...rule.then.properties, result: {} } }),
  ]),
);

export function eventShape(value: unknown): string | undefined {
  const { type, result } = Object(value);
  if (typeof type !== "string") return "type is missing";
  const hasEnvelope = (type === "completed" || type === "failed") && result !== undefined;
  const problem = hasEnvelope ? envelopeShape(result) : undefined;
  if (problem) return `in its result, ${problem}`;
  return hasEnvelope && type === "failed" && result.ok ? "its result has ok: true" : eventFields.get(type)?.(value);
}

export const manifestShape: Shape = compiledOnUse(manifest);
