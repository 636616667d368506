// How much each caller is asking of a gateway.
import { refusal } from "../client/errors.ts";
import type { LongWork } from "./long-work.ts";

export interface Limits {
  /** One caller's calls to one tool that may be running or waiting for a process. */
  calls: number;
  /** One caller's calls in a second. */
  rate: number;
  /** One caller's plans that may wait for a person. */
  approvals: number;
}

interface Account {
  /** Calls that may be made at once. It refills at the rate, up to one second's worth. */
  credit: number;
  countedAt: number;
  running: Map<string, number>;
}

export class Load {
  /** No new call is taken. */
  closed = false;
  /** Not a Set: one that changes on every call keeps its old entries alive until a full garbage collection. */
  readonly works: LongWork[] = [];
  readonly #limits: Limits;
  readonly #accounts = new Map<string, Account>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Throws unless there is room for one more call. */
  admit(caller: string, tool: string): void {
    const { rate, calls } = this.#limits;
    if (this.closed) throw refusal("UNAVAILABLE", "The gateway is stopping.", { retryAfterMs: 1000 });
    const account = this.#accountOf(caller);
    const now = performance.now();
    account.credit = Math.min(rate, account.credit + ((now - account.countedAt) * rate) / 1000);
    account.countedAt = now;
    if (account.credit < 1) {
      const options = { values: { rate }, retryAfterMs: Math.ceil(1000 / rate) };
      throw refusal("TOO_MANY_REQUESTS", "The limit is {rate} calls a second.", options);
    }
    account.credit--;
    if ((account.running.get(tool) ?? 0) < calls) return;
    const options = { values: { calls }, retryAfterMs: 1000 };
    throw refusal("TOO_MANY_REQUESTS", "{calls} calls to this tool are running already.", options);
  }

  /** Counts some work until it ends. */
  carry(caller: string, tool: string, work: LongWork): void {
    const { running } = this.#accountOf(caller);
    running.set(tool, (running.get(tool) ?? 0) + 1);
    this.works.push(work);
    const end = (): void => {
      running.set(tool, (running.get(tool) as number) - 1);
      this.works.splice(this.works.indexOf(work), 1);
    };
    work.done.then(end, end);
  }

  #accountOf(caller: string): Account {
    const account = this.#accounts.get(caller) ?? { credit: this.#limits.rate, countedAt: 0, running: new Map() };
    this.#accounts.set(caller, account);
    return account;
  }
}
