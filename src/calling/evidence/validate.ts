import type { Envelope } from "../../foundations/contract/envelope.ts";
import { ERROR_CODE_PATTERN } from "../../foundations/contract/exit-codes.ts";
import { isObject } from "../../foundations/schema/keywords.ts";

const LONGEST_CODE = 128;

/** Checks everything that the evidence states without quotes. The answer never repeats the result's own text. */
function faultOf(result: unknown): string | undefined {
  if (!isObject(result)) return "it is not an object";
  const { schemaVersion, operation, ok, error, warnings, meta, exitCode } = result;
  if (typeof schemaVersion !== "string" || !/^\d{1,9}$/.test(schemaVersion)) return "schemaVersion is not a version";
  if (typeof operation !== "string") return "operation is not a string";
  if (typeof ok !== "boolean") return "ok is not true or false";
  if (!("data" in result)) return "data is missing";
  if (!Array.isArray(warnings)) return "warnings is not a list";
  if (meta !== undefined && !isObject(meta)) return "meta is not an object";
  if (ok && typeof exitCode === "number" && exitCode !== 0) return "ok disagrees with the exit code";
  if (ok) return error === null ? undefined : "a success has an error";
  if (!isObject(error)) return "a failure has no error";
  const { code, message, retryable } = error;
  if (typeof code !== "string" || code.length > LONGEST_CODE || !ERROR_CODE_PATTERN.test(code)) {
    return "error.code is not a code";
  }
  if (typeof message !== "string") return "error.message is not a string";
  return typeof retryable === "boolean" ? undefined : "error.retryable is not true or false";
}

/** The result if it is an envelope, and otherwise a failure that holds nothing of it. */
export function validated(result: unknown): Envelope {
  const fault = faultOf(result);
  if (!fault) return result as Envelope;
  const error = { code: "INVALID_OUTPUT", message: `The result is not an envelope: ${fault}.`, retryable: false };
  return { schemaVersion: "0", operation: "unknown", ok: false, data: null, error, warnings: [] };
}
