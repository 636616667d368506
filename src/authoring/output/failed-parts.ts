import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import type { Cause } from "../run/sink.ts";

/** The parts of a run's work that have failed while the rest went on. */
export class FailedParts {
  count = 0;
  #hasRetryableStep = false;
  #hasRetryableReport = false;
  #retryAfterMs: number | undefined;

  addStep({ retryable, options }: Cause): void {
    this.count++;
    if (!retryable) return;
    this.#hasRetryableStep = true;
    if (options.retryAfterMs) this.#retryAfterMs = Math.max(this.#retryAfterMs ?? 0, options.retryAfterMs);
  }

  /** A part that the handler reported with `ctx.fail`. */
  addReport(retryable: boolean): void {
    this.count++;
    this.#hasRetryableReport ||= retryable;
  }

  /**
   * It is retryable if repeating the call may get more done. Once a step has been `applied`, repeating the call tries
   * the failed steps again, but only replays what the handler reported.
   */
  toFailure(data: unknown, applied: boolean): Failure {
    const retryable = this.#hasRetryableStep || (this.#hasRetryableReport && !applied);
    // These words are true of a dry run too, which fails exactly as the real run would.
    const message = "Some of the work cannot be done ({count}). The warnings say which.";
    const options = { values: { count: this.count }, data, retryAfterMs: this.#retryAfterMs };
    return new Failure("PARTIAL_RESULT", { exit: EXIT.partial, retryable }, message, options);
  }
}
