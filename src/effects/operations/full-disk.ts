import { Failure } from "../../foundations/contract/failure.ts";

/** As the system, SQLite and other people's programs say it. */
const FULL = /ENOSPC|EDQUOT|no space left on device|disk quota exceeded|database or disk is full/i;
const MOST_CAUSES = 8;

export function isFullDisk(error: unknown): boolean {
  let cause = error;
  for (let depth = 0; cause instanceof Error && depth < MOST_CAUSES; depth++, cause = cause.cause) {
    if (FULL.test(`${(cause as NodeJS.ErrnoException).code} ${cause.message}`)) return true;
  }
  return false;
}

/** Space can be freed, so a full disk is never a key's last answer, whatever code the author gave it. */
export function retryableIfFull(failure: Failure): Failure {
  if (failure.retryable || !isFullDisk(failure)) return failure;
  return new Failure(failure.code, { exit: failure.exit, retryable: true }, failure.template, failure.options);
}
