/** A worker's stdout is the output of each call in turn, and then a mark: a line that starts with a byte that JSON lacks. */
export const WORKER = {
  mark: 0x1e,
  /** The mark before the first call. After a call, the mark holds its exit code. */
  ready: "ready",
  /** Follows the exit code when the worker takes no more calls. */
  last: "last",
} as const;

/** One line of a worker's stdin. */
export interface WorkerCall {
  args: string[];
  stdin?: string;
}
