/** A worker's stdout is the output of each call in turn, and then a mark: a line that starts with a byte that JSON lacks. */
export const WORKER = {
  mark: 0x1e,
  /** The mark before the first call. After a call, the mark holds its exit code. */
  ready: "ready",
  /** Follows the exit code when the worker takes no more calls. */
  last: "last",
  /** Follows the exit code when the worker goes on to the next call that it was offered. */
  next: "next",
} as const;

export interface WorkerCall {
  args: readonly string[];
  stdin?: string | undefined;
}

/** One line of a worker's stdin. */
export interface WorkerOrder extends WorkerCall {
  /** Further calls, which the worker may start one after another without being asked. */
  offered?: WorkerCall[] | undefined;
  /** When the offer ends, as `Date.now()` counts. */
  until?: number | undefined;
}
