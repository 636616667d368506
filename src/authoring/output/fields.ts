import { pickFields, UnknownFieldError } from "../../foundations/codec/fields.ts";
import { failure } from "../../foundations/contract/failure.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { didYouMean } from "../input/suggest.ts";

function refusal(schema: JsonSchema, field: string): UnknownFieldError | undefined {
  try {
    pickFields(schema, [field]);
    return undefined;
  } catch (error) {
    if (error instanceof UnknownFieldError) return error;
    throw error;
  }
}

/** Each name applies to the data, the items or both. One that no name applies to is left whole. */
export function keepFields<Answer extends { output: JsonSchema; item?: JsonSchema | undefined }>(
  answer: Answer,
  fields: readonly string[],
  isList: boolean | undefined,
): Answer {
  const schemas = [isList ? undefined : answer.output, answer.item].filter((schema) => schema !== undefined);
  for (const field of fields) {
    const refusals = schemas.map((schema) => refusal(schema, field));
    if (refusals.includes(undefined)) continue;
    const valid = [...new Set(refusals.flatMap((error) => error?.valid ?? []))];
    if (valid.length === 0) {
      throw failure("INVALID_ARGUMENTS", '--fields names "{name}", but no fields are declared there.', {
        values: { name: field },
        details: { valid },
      });
    }
    throw failure("INVALID_ARGUMENTS", '--fields names "{name}", which is not a field. The fields are: {valid}.', {
      ...didYouMean(field, valid, { valid: valid.join(", ") }),
      details: { valid },
    });
  }
  const pick = (schema: JsonSchema): JsonSchema => {
    const own = fields.filter((field) => !refusal(schema, field));
    return own.length > 0 ? pickFields(schema, own) : schema;
  };
  return { ...answer, output: isList ? answer.output : pick(answer.output), item: answer.item && pick(answer.item) };
}
