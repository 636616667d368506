// A gateway's audit log, which also counts the requests that never reach a caller's desk.
import type { Failure } from "../../foundations/contract/failure.ts";
import { type AuditFacts, assertWritable, audited } from "../client/audit.ts";
import type { Result } from "../client/types.ts";

/** Anyone can send such requests, so they get one line a minute for each reason, however many they are. */
const QUIET_MS = 60_000;

/** The requests that were turned away for one reason since its last line. */
interface Tally {
  count: number;
  failure: Failure;
  timer: NodeJS.Timeout;
}

export class AuditLog {
  readonly #path: string | undefined;
  readonly #log: (line: string) => void;
  readonly #tallies = new Map<string, Tally>();
  #warnedAt = 0;

  constructor(path: string | undefined, log: (line: string) => void) {
    if (path !== undefined) assertWritable(path);
    this.#path = path;
    this.#log = log;
  }

  record(facts: AuditFacts, call: Parameters<typeof audited>[2]): Promise<Result> {
    return audited(this.#path, facts, call, this.#warn);
  }

  turnAway(reason: string, failure: Failure): void {
    const tally = this.#tallies.get(reason);
    if (tally) {
      tally.count++;
      return;
    }
    const timer = setInterval(() => this.#flush(reason), QUIET_MS).unref();
    this.#tallies.set(reason, { count: 1, failure, timer });
    void this.#flush(reason);
  }

  async close(): Promise<void> {
    for (const [reason, { timer }] of this.#tallies) {
      clearInterval(timer);
      await this.#flush(reason);
    }
  }

  async #flush(reason: string): Promise<void> {
    const tally = this.#tallies.get(reason) as Tally;
    const { count, failure, timer } = tally;
    if (count === 0) {
      clearInterval(timer);
      this.#tallies.delete(reason);
      return;
    }
    tally.count = 0;
    await this.record({ operation: "sobre", input: null, turnedAway: { reason, count } }, () =>
      Promise.reject(failure),
    );
  }

  /** The caller is told too, but it is whoever runs the gateway that can mend it. */
  readonly #warn = ({ code, message }: Failure): void => {
    if (Date.now() - this.#warnedAt < QUIET_MS) return;
    this.#warnedAt = Date.now();
    this.#log(`warning: ${code}: ${message}`);
  };
}
