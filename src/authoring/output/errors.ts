import { mapStrings } from "../../foundations/codec/plain-data.ts";
import { TooLargeError, ValueError } from "../../foundations/codec/writer.ts";
import type { EnvelopeError, Json } from "../../foundations/contract/envelope.ts";
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import { homeFolder } from "../../foundations/disk/user-folders.ts";
import { visible } from "../../foundations/display/visible.ts";
import { escapeRegExp } from "../../foundations/secrets/secrets.ts";
import type { Channel } from "../run/host.ts";
import { maxOutputOf, type Subject } from "./subject.ts";

/** Reports that the ending itself could not be written. */
export function sayLastWords(stderr: Channel, { code, message }: Failure): void {
  try {
    stderr.write(`${visible(`error: ${code}: ${message}`)}\n`);
  } catch {
    // The exit code is all that is left.
  }
}

/** Gives a code to a writer's refusal of a result, an item or an event. */
export function toOutputFailure(thrown: unknown, what: string, subject: Subject): unknown {
  if (thrown instanceof ValueError) {
    return failure("INVALID_OUTPUT", "The command's {what} does not match its schema: {reason}", {
      values: { what, reason: thrown.message },
      details: { path: thrown.path },
      cause: thrown,
    });
  }
  if (!(thrown instanceof TooLargeError)) return thrown;
  return failure("OUTPUT_TOO_LARGE", "The command's {what} is over the limit of {limit} bytes.", {
    values: { what, limit: maxOutputOf(subject) },
    hint: subject.manifest?.content
      ? "Write it to a file with --output, stream it with --format ndjson, or raise --max-output."
      : "Ask for less with --fields or --limit, or raise --max-output.",
  });
}

/** Takes secrets and the home folder out of a message. */
export function makePublic(text: string, { secrets, host }: Subject): string {
  const redacted = secrets.redact(text);
  const home = homeFolder(host.env).replace(/[\\/]+$/, "");
  if (!home || !redacted.includes(home)) return redacted;
  return redacted.replace(new RegExp(`(?<![\\w.-])${escapeRegExp(home)}(?![\\w-]|\\.\\w)`, "g"), "~");
}

export function describeFailure({ code, retryable, template, options }: Failure, subject: Subject): EnvelopeError {
  const say = (message: string): string => makePublic(subject.translate(String(message), options.values), subject);
  const error: EnvelopeError = { code, message: say(template), retryable };
  if (options.hint !== undefined) error.hint = say(options.hint);
  if (options.details !== undefined) {
    error.details = mapStrings<Json>(options.details, (text) => makePublic(text, subject));
  }
  // A wait read from a missing header is NaN, which must not cost the caller the error itself.
  const wait = Math.ceil(options.retryAfterMs ?? Number.NaN);
  if (Number.isSafeInteger(wait)) error.retryAfterMs = Math.max(0, wait);
  return error;
}
