/** As the system, SQLite and other people's programs say it. */
const FULL = /ENOSPC|EDQUOT|no space left on device|disk quota exceeded|database or disk is full/i;
const MOST_CAUSES = 8;

export function isFullDisk(error: unknown): boolean {
  let cause = error;
  try {
    for (let depth = 0; cause instanceof Error && depth < MOST_CAUSES; depth++, cause = cause.cause) {
      if (FULL.test(`${(cause as NodeJS.ErrnoException).code} ${cause.message}`)) return true;
    }
  } catch {
    // A handler may throw anything, even an error that cannot be read.
  }
  return false;
}
