import { mapStrings } from "../../effects/operations/plain-data.ts";
import { TooLargeError, ValueError } from "../../foundations/codec/writer.ts";
import type { EnvelopeError, Json } from "../../foundations/contract/envelope.ts";
import { SIGNAL_EXIT } from "../../foundations/contract/exit-codes.ts";
import { Failure, failure } from "../../foundations/contract/failure.ts";
import { visible } from "../../foundations/display/visible.ts";
import type { Channel } from "../tool/host.ts";
import type { Run } from "../tool/run.ts";
import { escapeRegExp } from "../tool/secrets.ts";

const STACK_LINE = /\n\s+at .*/g;
const FOLDERS_OF_ABSOLUTE_PATH = /(?<=^|[\s'"(=[`])(?:file:\/\/)?(?:\/[^\s/'"`]+)+\//g;

export function cancellation(exit: number = SIGNAL_EXIT.SIGINT): Failure {
  return new Failure("CANCELLED", { exit, retryable: false }, "The run was cancelled.");
}

/** Reports that the ending itself could not be written. */
export function sayLastWords(stderr: Channel, { code, message }: Failure): void {
  try {
    stderr.write(`${visible(`error: ${code}: ${message}`)}\n`);
  } catch {
    // The exit code is all that is left.
  }
}

function describeThrown(thrown: unknown): string {
  try {
    const message = typeof thrown === "object" && thrown !== null && "message" in thrown ? thrown.message : thrown;
    // `fetch` says only "fetch failed", and keeps the reason in its cause.
    const cause = thrown instanceof Error && thrown.cause instanceof Error ? thrown.cause.message : "";
    const text = String(message).replace(/^\[object Object\]$/, "it threw an object with no message");
    return (text.includes(cause) ? text : `${text} (${cause})`).replace(STACK_LINE, "");
  } catch {
    return typeof thrown;
  }
}

/** Gives whatever was thrown a code. */
export function toFailure(thrown: unknown, redact: (text: string) => string): Failure {
  if (thrown instanceof Failure) return thrown;
  // Redacting comes first: shortening a path could break a secret into parts that no longer match it.
  const reason = redact(describeThrown(thrown)).replace(FOLDERS_OF_ABSOLUTE_PATH, "…/");
  return failure("INTERNAL", "The command failed unexpectedly: {reason}", {
    values: { reason },
    hint: "Run it again with --debug to see where.",
    cause: thrown,
  });
}

/** Gives a code to a writer's refusal of a result, an item or an event. */
export function toOutputFailure(thrown: unknown, what: string, limit: number): unknown {
  if (thrown instanceof ValueError) {
    return failure("INVALID_OUTPUT", "The command's {what} does not match its schema: {reason}", {
      values: { what, reason: thrown.message },
      details: { path: thrown.path },
      cause: thrown,
    });
  }
  if (!(thrown instanceof TooLargeError)) return thrown;
  return failure("OUTPUT_TOO_LARGE", "The command's {what} is over the limit of {limit} bytes.", {
    values: { what, limit },
    hint: "Ask for less with --fields or --limit, or raise --max-output.",
  });
}

/** Takes secrets and the home folder out of a message. */
export function makePublic(text: string, run: Run): string {
  const redacted = run.redact(text);
  const home = (run.host.env.HOME ?? run.host.env.USERPROFILE ?? "").replace(/[\\/]+$/, "");
  if (!home || !redacted.includes(home)) return redacted;
  return redacted.replace(new RegExp(`(?<![\\w.-])${escapeRegExp(home)}(?![\\w-]|\\.\\w)`, "g"), "~");
}

export function describeFailure({ code, retryable, template, options }: Failure, run: Run): EnvelopeError {
  const say = (message: string): string => makePublic(run.translate(String(message), options.values), run);
  const error: EnvelopeError = { code, message: say(template), retryable };
  if (options.hint !== undefined) error.hint = say(options.hint);
  if (options.details !== undefined) error.details = mapStrings<Json>(options.details, (text) => makePublic(text, run));
  // A wait read from a missing header is NaN, which must not cost the caller the error itself.
  const wait = Math.ceil(options.retryAfterMs ?? Number.NaN);
  if (Number.isSafeInteger(wait)) error.retryAfterMs = Math.max(0, wait);
  return error;
}
