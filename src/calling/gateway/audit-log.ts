// A gateway's audit log. Refusals cost their sender almost nothing, so a flood of them is counted rather than listed.
import type { Failure } from "../../foundations/contract/failure.ts";
import { type AuditFacts, type AuditHooks, assertWritable, audited } from "../client/audit.ts";
import { refused } from "../client/results.ts";
import type { Result } from "../client/types.ts";

const MINUTE_MS = 60_000;
/** How many identical refusals of a known caller get a line each, before the rest of them are counted. */
const LISTED_REFUSALS = 20;
const REFUSALS = new Set([
  ...["INVALID_ARGUMENTS", "INPUT_TOO_LARGE", "UNSUPPORTED_SCHEMA_VERSION", "NOT_FOUND", "NOT_ALLOWED"],
  ...["TOO_MANY_REQUESTS", "UNAVAILABLE", "OPERATION_IN_PROGRESS", "OPERATION_ID_REUSED", "PLAN_CHANGED"],
]);

/** The identical refusals of one flood. It ends after a minute in which none had to be counted. */
interface Tally {
  /** How many more get a line of their own. */
  listed: number;
  /** How many have had no line yet. */
  count: number;
  facts: AuditFacts;
  reason: string;
  result: Result;
  timer: NodeJS.Timeout;
}

/** The log was writable when the gateway started, and is not the caller's to mend, so the same call may yet work. */
function retryableIfUnlogged(result: Result): Result {
  if (result.error?.code !== "AUDIT_FAILED") return result;
  return { ...result, error: { ...result.error, retryable: true } } as Result;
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
    const recording = audited(this.#path, facts, call, this.#hooks);
    return this.#path === undefined ? recording : recording.then(retryableIfUnlogged);
  }

  /** Records a request that was not let in. Anyone can send those, so only the first of a flood gets its own line. */
  turnAway(reason: string, failure: Failure): void {
    const isFirst = !this.#tallies.has(reason);
    const facts = { operation: "sobre", input: null };
    this.#tallyOf(reason, { listed: 0, facts, reason, result: refused(failure, "sobre") }).count++;
    if (isFirst) void this.#flush(reason);
  }

  async close(): Promise<void> {
    for (const [key, { timer }] of this.#tallies) {
      clearInterval(timer);
      await this.#flush(key);
    }
  }

  readonly #hooks: AuditHooks = {
    // The caller gets the error too, but only whoever runs the gateway can fix it.
    onUnwritable: ({ code, message }) => {
      if (Date.now() - this.#warnedAt < MINUTE_MS) return;
      this.#warnedAt = Date.now();
      this.#log(`warning: ${code}: ${message}`);
    },
    isCounted: ({ caller, operation, turnedAway }, { error, exitCode, schemaVersion }) => {
      if (!error || turnedAway || !REFUSALS.has(error.code)) return false;
      const facts = { caller, operation, input: null };
      const result = { schemaVersion, operation, error, exitCode, data: null, warnings: [] } as unknown as Result;
      const first = { listed: LISTED_REFUSALS, facts, reason: "repeated", result };
      const tally = this.#tallyOf(JSON.stringify([caller, operation, error.code]), first);
      if (tally.listed-- > 0) return false;
      tally.count++;
      return true;
    },
  };

  #tallyOf(key: string, first: Omit<Tally, "count" | "timer">): Tally {
    const tally = this.#tallies.get(key) ?? {
      ...first,
      count: 0,
      timer: setInterval(() => this.#flush(key), MINUTE_MS).unref(),
    };
    this.#tallies.set(key, tally);
    return tally;
  }

  async #flush(key: string): Promise<void> {
    const tally = this.#tallies.get(key) as Tally;
    const { count, facts, reason, result, timer } = tally;
    if (count === 0) {
      clearInterval(timer);
      this.#tallies.delete(key);
      return;
    }
    tally.count = 0;
    await this.record({ ...facts, turnedAway: { reason, count } }, async () => ({ ...result, warnings: [] }));
  }
}
