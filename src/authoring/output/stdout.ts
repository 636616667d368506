import { SIGNAL_EXIT } from "../../foundations/contract/exit-codes.ts";
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import { cancellation } from "../run/failures.ts";
import type { Channel } from "../run/host.ts";

/** A run's stdout. Once a write fails, nothing more is written. */
export class Stdout {
  /** The ending that a failed write calls for. */
  lost: Failure | undefined;
  readerGone = false;
  readonly #channel: Channel;
  readonly #onLost: (reason: Failure) => void;

  constructor(channel: Channel, onLost: (reason: Failure) => void) {
    this.#channel = channel;
    this.#onLost = onLost;
  }

  write(chunk: string | Uint8Array): void {
    if (this.lost) return;
    try {
      this.#channel.write(chunk);
    } catch (thrown) {
      const { code = "", message } = thrown as NodeJS.ErrnoException;
      this.readerGone = ["EPIPE", "ECONNRESET", "ENOTCONN"].includes(code);
      this.lost = this.readerGone
        ? cancellation(SIGNAL_EXIT.SIGPIPE)
        : failure("INTERNAL", "The result could not be written: {reason}", { values: { reason: message } });
      this.#onLost(this.lost);
    }
  }
}
