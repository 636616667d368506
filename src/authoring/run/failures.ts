import { BUILT_IN_ERRORS, SIGNAL_EXIT } from "../../foundations/contract/exit-codes.ts";
import { Failure, failure } from "../../foundations/contract/failure.ts";
import { isFullDisk } from "../../foundations/disk/full.ts";

const STACK_LINE = /\n\s+at .*/g;
const FOLDERS_OF_ABSOLUTE_PATH = /(?<=^|[\s'"(=[`])(?:file:\/\/)?(?:\/[^\s/'"`]+)+\//g;

export function cancellation(exit: number = SIGNAL_EXIT.SIGINT): Failure {
  return new Failure("CANCELLED", { exit, retryable: false }, "The run was cancelled.");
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
  if (isFullDisk(thrown)) {
    return new Failure("INTERNAL", { ...BUILT_IN_ERRORS.INTERNAL, retryable: true }, "A disk is full: {reason}", {
      values: { reason },
      hint: "Free some space, and try again.",
      cause: thrown,
    });
  }
  return failure("INTERNAL", "The command failed unexpectedly: {reason}", {
    values: { reason },
    hint: "Run it again with --debug to see where.",
    cause: thrown,
  });
}
