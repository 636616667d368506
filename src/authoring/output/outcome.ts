import { mapStrings } from "../../effects/operations/plain-data.ts";
import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { encodeJson, TooLargeError } from "../../foundations/codec/writer.ts";
import type { Envelope, EnvelopeError, Meta } from "../../foundations/contract/envelope.ts";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import type { Run } from "../tool/run.ts";
import { describeFailure, toFailure, toOutputFailure } from "./errors.ts";
import { cutToFit } from "./truncate.ts";

/** How a run ended, in the form that every renderer starts from. */
export interface Outcome {
  exit: number;
  error: EnvelopeError | null;
  /** The envelope as JSON, without a newline. */
  envelope: ByteSink;
}

export type Ending = { data: unknown; failure?: undefined } | { failure: Failure };

/** Room for the keys of the terminal event, which shares the line and its limit with the envelope. */
const TERMINAL_EVENT_BYTES = 80;

export const envelopeOf = ({ envelope }: Outcome): Envelope => JSON.parse(envelope.view().toString());

export function outcomeOf(envelope: Envelope, exit: number): Outcome {
  const out = new ByteSink();
  out.text(encodeJson(envelope));
  return { exit, error: envelope.error, envelope: out };
}

function metaOf(run: Run, reason: Failure | undefined): Meta | undefined {
  const suggestions = mapStrings(reason?.options.suggestions ?? run.meta.suggestions, run.redact);
  const entries = Object.entries(Object.assign({}, run.meta, { suggestions })).filter(
    ([, value]) => value !== undefined,
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function write(
  run: Run,
  exit: number,
  reason: Failure | undefined,
  data: { value: unknown } | undefined,
  limit: number,
): Outcome {
  const out = new ByteSink();
  const error = reason ? describeFailure(reason, run) : null;
  out.text(
    `{"schemaVersion":${encodeJson(run.schemaVersion)},"operation":${encodeJson(run.operation)},"ok":${!reason},"data":`,
  );
  if (!data) out.text("null");
  else if (run.result) run.result.writeData(data.value, out, limit);
  else out.text(encodeJson(data.value));
  const meta = metaOf(run, reason);
  out.text(`,"error":${encodeJson(error)},"warnings":${encodeJson(run.warnings.lines())}`);
  out.text(meta ? `,"meta":${encodeJson(meta)}}` : "}");
  return { exit, error, envelope: out };
}

function limitOf(run: Run): number {
  return run.maxOutput - (run.options.format === "ndjson" ? TERMINAL_EVENT_BYTES : 1);
}

function attempt(run: Run, ending: Ending): Outcome {
  const applied = run.partialData !== undefined;
  const reason = ending.failure;
  const exit = !reason ? EXIT.ok : applied && reason.exit < 128 ? EXIT.partial : reason.exit;
  const reported = reason && (exit === EXIT.partial || run.command?.shape.errors[reason.code]?.report);
  let data: { value: unknown } | undefined;
  if (!reason) data = { value: ending.data };
  else if (reported && reason.options.data !== undefined) data = { value: reason.options.data };
  else if (run.partialData) data = { value: run.partialData() };
  else if (reported && run.result?.page) data = { value: undefined };

  // A table for a person is not one document, and what was applied is reported however long the report is.
  const unlimited = run.options.format === "text" && run.result?.page;
  const limit = unlimited ? Number.POSITIVE_INFINITY : limitOf(run);
  const cuttable = applied || run.meta.replayed || !data;
  const outcome = write(run, exit, reason, data, cuttable ? Number.POSITIVE_INFINITY : limit);
  if (outcome.envelope.length <= limit) return outcome;
  if (!cuttable) throw new TooLargeError();
  return outcomeOf(cutToFit(envelopeOf(outcome), limit), exit);
}

/** Its words are true of a dry run too, which fails exactly as the real run would. */
function partialResult({ failed: count }: Run, data: unknown): Failure {
  const message = "Some of the work cannot be done ({count}). The warnings say which.";
  return failure("PARTIAL_RESULT", message, { values: { count }, data });
}

/** Turns an ending into an envelope. It is synchronous and never throws, because exit hooks call it. */
export function conclude(run: Run, ending: Ending): Outcome {
  const partial: Ending = !ending.failure && run.failed > 0 ? { failure: partialResult(run, ending.data) } : ending;
  try {
    return attempt(run, partial);
  } catch (thrown) {
    const reason = toFailure(toOutputFailure(thrown, "result", run.maxOutput), run.redact);
    run.meta.nextCursor = undefined;
    return write(run, run.partialData ? EXIT.partial : reason.exit, reason, undefined, Number.POSITIVE_INFINITY);
  }
}

/** The envelope that a failure would give now, for whoever must write it if this thread cannot. */
export function rehearse(run: Run, reason: Failure): Outcome {
  return write(run, reason.exit, reason, undefined, Number.POSITIVE_INFINITY);
}
