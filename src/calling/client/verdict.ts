// Decides what the answer of an exchange amounts to: the envelope, its version, its data and the exit code, taken together.
import { JsonError, ValueError } from "../../foundations/codec/errors.ts";
import type { Envelope } from "../../foundations/contract/envelope.ts";
import { BUILT_IN_ERRORS, type BuiltInCode, EXIT } from "../../foundations/contract/exit-codes.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import { unknownIn, withoutUnknown } from "../../foundations/schema/optional.ts";
import { refusal } from "./errors.ts";
import type { Exchange } from "./exchange.ts";
import { operationOf, type ToolRequest } from "./request.ts";
import { excerpt, printable, refused } from "./results.ts";
import { envelopeReaderFor } from "./schema.ts";
import type { Result } from "./types.ts";

/** Turns a reader's complaint about `bytes` into a failure. Any other error is given back as it is. */
export function unreadable(error: unknown, bytes: Buffer): unknown {
  if (!(error instanceof JsonError || error instanceof ValueError)) return error;
  const values = { problem: printable(error.message), text: excerpt(bytes) };
  if (error instanceof ValueError) {
    return refusal("INVALID_OUTPUT", "An item does not match its schema: {problem}.", { values });
  }
  if (error.kind === "depth" || error.kind === "number") {
    const code = error.kind === "depth" ? "OUTPUT_TOO_LARGE" : "INVALID_OUTPUT";
    return refusal(code, "The tool's output cannot be read: {problem}.", { values });
  }
  return refusal("CONTRACT_VIOLATION", "The tool wrote something other than one JSON value ({problem}): {text}", {
    values,
  });
}

export function tooMuchOutput(limit: number): Failure {
  return refusal("OUTPUT_TOO_LARGE", "The tool wrote more than {limit} bytes.", { values: { limit } });
}

export function checkVersion(version: string, request: ToolRequest): void {
  if (request.schemaVersion === undefined || version === request.schemaVersion) return;
  // Not the usual exit 3, which promises that nothing changed: the tool has already run.
  throw new Failure(
    "UNSUPPORTED_SCHEMA_VERSION",
    { exit: EXIT.failed, retryable: false },
    "The tool answered in schemaVersion {version}, and {expected} was expected.",
    {
      values: { version: excerpt(version), expected: excerpt(request.schemaVersion) },
      hint: "Name the version that you can read, with the schemaVersion option or the tool's --schema-version.",
    },
  );
}

/** The exit code that goes with an envelope, for a tool that never gave its own. */
function impliedExit({ error, data }: Envelope): number {
  if (!error) return EXIT.ok;
  return BUILT_IN_ERRORS[error.code as BuiltInCode]?.exit ?? (data === null ? EXIT.failed : EXIT.partial);
}

function checkExit({ ok, error }: Envelope, exitCode: number): void {
  const isFailure = (exitCode >= EXIT.invalidArguments && exitCode <= EXIT.partial) || exitCode > 128;
  if (ok ? exitCode === EXIT.ok : isFailure) return;
  throw refusal("CONTRACT_VIOLATION", "The tool wrote {claim} and exited {exitCode}.", {
    values: { claim: error ? `ok: false with ${excerpt(error.code)}` : "ok: true", exitCode },
  });
}

/** A caller's own schema, unlike a manifest's, is applied as it is. */
function readerOf(envelope: Envelope, { output, outputSchema: schema }: ToolRequest): ToolRequest["output"] {
  const unknown = unknownIn(envelope);
  if (unknown.length === 0 || !isObject(schema) || "~standard" in schema) return output;
  return envelopeReaderFor(withoutUnknown(schema, unknown));
}

function checkData(envelope: Envelope, request: ToolRequest): unknown {
  // The version describes the data, so an error without any can be read in every version.
  if (!envelope.ok && envelope.data === null) return null;
  checkVersion(envelope.schemaVersion, request);
  if (request.operation !== undefined && envelope.operation !== request.operation) {
    const values = { operation: excerpt(envelope.operation), expected: excerpt(request.operation) };
    throw refusal("CONTRACT_VIOLATION", "The answer is from {operation}, not from {expected}.", { values });
  }
  try {
    return readerOf(envelope, request).check(envelope.data);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const values = { problem: printable(error.message) };
    throw refusal("INVALID_OUTPUT", "The data does not match its schema: {problem}.", { values });
  }
}

/** `read` gives the envelope of a finished exchange, or throws a `Failure`. */
export function judge(exchange: Exchange, read: () => Envelope): Result {
  exchange.rethrow();
  const { request, exit } = exchange;
  const stderr = exchange.stderr.length > 0 ? exchange.stderr.text() : "";
  let envelope: Envelope | undefined;
  try {
    if (exchange.failure && !exchange.interrupted) throw exchange.failure;
    envelope = read();
    const { schemaVersion, operation, ok, error, warnings, meta } = envelope;
    const exitCode = exit?.exitCode ?? impliedExit(envelope);
    checkExit(envelope, exitCode);
    const data = checkData(envelope, request);
    const answer = { schemaVersion, operation, ok, data, error, warnings, ...(meta && { meta }), exitCode, stderr };
    if (!exchange.failure) {
      if (exchange.lingered) {
        warnings.push("TOOL_LINGERED: The tool was still running after its answer, and was ended.");
      }
      return answer as Result;
    }
    // What an interrupted tool says it has done is kept, under the reason for the interruption.
    const isPartial = data !== null && exchange.failure.code === "TIMEOUT";
    const known = { ...answer, exitCode: isPartial ? EXIT.partial : exchange.failure.exit };
    return refused(exchange.failure, operation, known as Result);
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    const failure = exchange.failure ?? thrown;
    if (exit && !exchange.failure) {
      failure.options.details = { ...exit, ...(envelope?.error && { errorCode: envelope.error.code }) };
    }
    const operationId = envelope?.meta?.operationId;
    return refused(failure, operationOf(request), { stderr, ...(operationId && { meta: { operationId } }) });
  }
}
