import { encodeJson } from "../../foundations/codec/writer.ts";
import { type Failure, fill } from "../../foundations/contract/failure.ts";
import { refusal } from "./errors.ts";
import type { Result } from "./types.ts";

const EXCERPT_LENGTH = 120;
const refusals = new WeakMap<Result, Failure>();

/** The start of something that a tool wrote, as a JSON string with its controls escaped. */
export function excerpt(text: string | Buffer): string {
  const start = typeof text === "string" ? text : text.toString("utf8", 0, 4 * EXCERPT_LENGTH + 4);
  return encodeJson(start.length > EXCERPT_LENGTH ? `${start.slice(0, EXCERPT_LENGTH)}…` : start);
}

/** A phrase that may hold a tool's own names, with its controls escaped. */
export const printable = (phrase: string): string =>
  encodeJson(phrase.slice(0, 500)).slice(1, -1).replaceAll('\\"', '"');

export const cancellation = (): Failure => refusal("CANCELLED", "The call was cancelled.");

/** A result for a failure that the client found itself. */
export function refused(failure: Failure, operation: string, known: Partial<Result> = {}): Result<never> {
  const { code, message, retryable } = failure;
  const { details, values, retryAfterMs } = failure.options;
  const hint = failure.options.hint && fill(failure.options.hint, values);
  const result: Result = {
    schemaVersion: known.schemaVersion ?? "1",
    operation: known.operation ?? operation,
    ok: false,
    data: known.data ?? null,
    error: {
      code,
      message,
      retryable,
      ...(hint && { hint }),
      ...(details !== undefined && { details }),
      ...(retryAfterMs !== undefined && { retryAfterMs }),
    },
    warnings: known.warnings ?? [],
    ...(known.meta && { meta: known.meta }),
    exitCode: known.exitCode ?? failure.exit,
    stderr: known.stderr ?? "",
  };
  refusals.set(result, failure);
  return result as Result<never>;
}

/** The client's own failure behind a result. It is undefined for an answer that the tool gave. */
export const refusalOf = (result: Result): Failure | undefined => refusals.get(result);
