import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { mapStrings } from "../../foundations/codec/plain-data.ts";
import { encodeJson, TooLargeError } from "../../foundations/codec/writer.ts";
import type { Envelope, EnvelopeError, Meta } from "../../foundations/contract/envelope.ts";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import type { Failure } from "../../foundations/contract/failure.ts";
import { toFailure } from "../run/failures.ts";
import type { Ending } from "../run/lifetime.ts";
import { describeFailure, toOutputFailure } from "./errors.ts";
import type { FailedParts } from "./failed-parts.ts";
import type { Result } from "./result.ts";
import { maxOutputOf, operationOf, type Subject } from "./subject.ts";
import { cutToFit } from "./truncate.ts";

/** How a run ended, in the form that every renderer starts from. */
export interface Outcome {
  exit: number;
  error: EnvelopeError | null;
  /** The envelope as JSON, without a newline. */
  envelope: ByteSink;
}

/** Everything that a run has reported so far. The envelope is built from this alone. */
export interface Tally {
  subject: Subject;
  /** Absent until the input has been accepted. */
  result: Result | undefined;
  meta: Readonly<Meta>;
  warnings: readonly string[];
  failed: FailedParts;
  /** Gives the data, once a step has been applied. */
  applied: (() => unknown) | undefined;
}

/** Room for the keys of the terminal event, which shares the line and its limit with the envelope. */
const TERMINAL_EVENT_BYTES = 80;

export const envelopeOf = ({ envelope }: Outcome): Envelope => JSON.parse(envelope.view().toString());

export function outcomeOf(envelope: Envelope, exit: number): Outcome {
  const out = new ByteSink();
  out.text(encodeJson(envelope));
  return { exit, error: envelope.error, envelope: out };
}

const versionOf = ({ result, subject }: Tally): string =>
  result?.schemaVersion ?? subject.manifest?.schemaVersion ?? "1";

export function startedEvent(tally: Tally): object {
  const { operationId } = tally.meta;
  const head = { type: "started", schemaVersion: versionOf(tally), operation: operationOf(tally.subject) };
  return operationId ? { ...head, operationId } : head;
}

/** The last key of an envelope, or nothing if it would be empty. */
function metaText({ meta, subject }: Tally, reason: Failure | undefined, ofData: Meta): string {
  const suggestions = mapStrings(reason?.options.suggestions ?? meta.suggestions, subject.secrets.redact);
  const json = encodeJson(Object.assign({}, meta, ofData, { suggestions }));
  return json === "{}" ? "" : `,"meta":${json}`;
}

function write(
  tally: Tally,
  exit: number,
  reason: Failure | undefined,
  data: { value: unknown } | undefined,
  limit: number,
): Outcome {
  const out = new ByteSink();
  const error = reason ? describeFailure(reason, tally.subject) : null;
  out.text(
    `{"schemaVersion":${encodeJson(versionOf(tally))},"operation":${encodeJson(operationOf(tally.subject))},"ok":${!reason},"data":`,
  );
  const { result } = tally;
  const ofData: Meta = {};
  if (data && result) {
    const revealed = result.writeData(data.value, out, limit, !tally.meta.replayed && !tally.subject.options.dryRun);
    if (revealed.length > 0) ofData.revealed = revealed;
    ofData.nextCursor = result.page?.nextCursor;
  } else out.text(data ? encodeJson(data.value) : "null");
  out.text(`,"error":${encodeJson(error)},"warnings":${encodeJson(tally.warnings)}${metaText(tally, reason, ofData)}}`);
  return { exit, error, envelope: out };
}

function limitOf(tally: Tally): number {
  return maxOutputOf(tally.subject) - (tally.subject.options.format === "ndjson" ? TERMINAL_EVENT_BYTES : 1);
}

/** A deadline or a signal has stopped a list whose items only the envelope can deliver. */
function isPageCutShort({ subject, result }: Tally, reason: Failure | undefined): boolean {
  const wasStopped = reason?.code === "TIMEOUT" || reason?.code === "CANCELLED";
  return wasStopped && subject.options.format === "json" && result?.page !== undefined && result.emitted > 0;
}

function writeWithinLimit(tally: Tally, ending: Ending): Outcome {
  const reason = ending.failure;
  const pageCutShort = isPageCutShort(tally, reason);
  const didSome = tally.applied !== undefined || pageCutShort;
  let exit: number = reason?.exit ?? EXIT.ok;
  // A signal's exit code is kept even after partial work.
  if (reason && didSome && exit < 128) exit = EXIT.partial;
  const reported = reason && (exit === EXIT.partial || tally.subject.command?.shape.errors[reason.code]?.report);
  let data: { value: unknown } | undefined;
  if (!reason) data = { value: ending.data };
  else if (reported && reason.options.data !== undefined) data = { value: reason.options.data };
  else if (tally.applied) data = { value: tally.applied() };
  else if (pageCutShort || (reported && tally.result?.page)) data = { value: undefined };

  // A table for a person has no size limit. A report of work that was done is shortened to fit, and never refused.
  const unlimited = tally.subject.options.format === "text" && tally.result?.page;
  const limit = unlimited ? Number.POSITIVE_INFINITY : limitOf(tally);
  const cuttable = didSome || tally.meta.replayed || !data;
  const outcome = write(tally, exit, reason, data, cuttable ? Number.POSITIVE_INFINITY : limit);
  if (outcome.envelope.length <= limit) return outcome;
  if (!cuttable) throw new TooLargeError();
  return outcomeOf(cutToFit(envelopeOf(outcome), limit), exit);
}

/** Turns an ending into an envelope. It is synchronous and never throws, because exit hooks call it. */
export function conclude(tally: Tally, ending: Ending): Outcome {
  const { failed, applied } = tally;
  const isPartial = !ending.failure && failed.count > 0;
  try {
    return writeWithinLimit(tally, isPartial ? { failure: failed.toFailure(ending.data, Boolean(applied)) } : ending);
  } catch (thrown) {
    const reason = toFailure(toOutputFailure(thrown, "result", tally.subject), tally.subject.secrets.redact);
    return write(tally, tally.applied ? EXIT.partial : reason.exit, reason, undefined, Number.POSITIVE_INFINITY);
  }
}

/** The envelope that a failure would give now, for whoever must write it if this thread cannot. */
export function rehearse(tally: Tally, reason: Failure): Outcome {
  return write(tally, reason.exit, reason, undefined, Number.POSITIVE_INFINITY);
}

/** Text mode may follow a program's own conventions. Machine mode always keeps the contract's codes. */
export function exitCodeOf(
  { exit, error }: Outcome,
  { options, manifest }: Subject,
  childExit: number | undefined,
): number {
  if (options.format !== "text") return exit;
  if (!error) return childExit ?? exit;
  const declared = manifest?.errors[error.code];
  return declared?.exit === exit ? (declared.textExit ?? exit) : exit;
}
