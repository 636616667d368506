import type { Context } from "sobre";

export const errors = {
  RESTIC_NOT_FOUND: { exit: 3, retryable: false, summary: "restic is not on the PATH" },
  RESTIC_TOO_OLD: { exit: 3, retryable: false, summary: "restic is older than 0.18" },
  REPOSITORY_NOT_FOUND: { exit: 3, retryable: false, summary: "There is no repository there" },
  REPOSITORY_LOCKED: { exit: 3, retryable: true, summary: "Another restic is using the repository" },
  REPOSITORY_READ_ONLY: { exit: 3, retryable: false, summary: "The repository's folder cannot be written to" },
  WRONG_PASSWORD: { exit: 3, retryable: false, summary: "The password does not open the repository" },
  REPOSITORY_DAMAGED: { exit: 4, retryable: false, summary: "Stored data is missing or corrupt" },
  DISK_FULL: { exit: 3, retryable: true, summary: "A disk that restic writes to is full" },
  RESTIC_INTERRUPTED: { exit: 4, retryable: true, summary: "A signal ended restic" },
  RESTIC_FAILED: { exit: 4, retryable: false, summary: "restic failed for another reason" },
} as const;

export type Code = keyof typeof errors;
export type Caller = Pick<Context<Code>, "error" | "exec">;

export interface Ending {
  exitCode: number;
  /** What restic said last, on one line. */
  reason: string;
  /** It said that it had a signal. Version 0.18 may then exit 1, as it does for any failure. */
  signalled?: boolean;
  /** It said somewhere that a disk is full. Its last words may blame the data instead. */
  noRoom?: boolean;
}

/** restic exits 1 for damage and for much else, so only its words tell them apart. */
const DAMAGE = /contains errors|is damaged|invalid data|verification failed|zero size|not found in (index|repository)/;

/** The one table from restic's endings to our codes. An exit code that it does not know is a failure. */
export function failureOf({ exitCode, reason, signalled, noRoom }: Ending, repo: string, ctx: Caller): Error {
  const fail = (code: Code | "INVALID_ARGUMENTS", message: string, hint?: string): Error =>
    // A restic that was cut short may have done its work, so the step is checked before it is tried again.
    ctx.error(code, message, { values: { repo, reason, exitCode }, hint, uncertain: code === "RESTIC_INTERRUPTED" });
  if (exitCode === 10) return fail("REPOSITORY_NOT_FOUND", "There is no repository at {repo}.", "Make one with init.");
  if (exitCode === 11) {
    return fail("REPOSITORY_LOCKED", "Another restic is using {repo}.", "Try again when it has ended.");
  }
  if (exitCode === 12) return fail("WRONG_PASSWORD", "The password does not open {repo}.");
  if (exitCode > 128 || signalled) return fail("RESTIC_INTERRUPTED", "A signal ended restic (exit {exitCode}).");
  if (noRoom) return fail("DISK_FULL", "A disk is full: {reason}", "Free some space, and run the same command again.");
  if (/Resolving password failed|empty password/.test(reason)) {
    return fail("INVALID_ARGUMENTS", "The password cannot be read: {reason}");
  }
  if (DAMAGE.test(reason)) {
    return fail("REPOSITORY_DAMAGED", "{repo} is damaged: {reason}", "Run restic check, which says how to repair it.");
  }
  return fail("RESTIC_FAILED", "restic failed (exit {exitCode}): {reason}");
}
