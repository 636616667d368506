/** The names that a gateway and its clients share. */
export const HTTP = {
  ndjson: "application/x-ndjson",
  /** The response header that holds the exit code that goes with an envelope. */
  exitCode: "sobre-exit-code",
  /** A `Prefer` header that asks for no answer until the work is over. */
  waitToTheEnd: "wait=86400",
} as const;
