// The calls that wait for one of a tool's workers. Waking a process costs more than a small call does, so a worker that
// is given a call is also offered some waiting reads to go on with. What it has not started in time goes to another.
import type { WorkerCall } from "../../foundations/contract/worker.ts";
import type { Launched, OutputListeners } from "./launch.ts";
import { cancellation } from "./results.ts";

/** How long an offer lasts, the most calls in one, and the longest input that is worth sending twice. */
const OFFER = { ms: 10, calls: 32, inputLength: 4096 };

export interface Waiter {
  since: number;
  call: WorkerCall;
  output: OutputListeners;
  signal: AbortSignal | undefined;
  caller: string | undefined;
  onlyReads: boolean;
  offer: Offer | undefined;
  begin(call: Launched): void;
  fail(reason: unknown): void;
}

/** Waiting calls that are kept for one worker, until it declines them or is late. */
export interface Offer {
  isOpen: boolean;
  /** When it ends, for the worker, as `Date.now()` counts. */
  until: number;
  /** The same moment as `performance.now()` counts, which a change of the system's time does not move. */
  endsAt: number;
  waiters: Waiter[];
}

/** An offered call is started again if its worker has to be ended, which is safe only for a read. */
const mayBeOffered = ({ onlyReads, call }: Waiter): boolean =>
  onlyReads && (call.stdin?.length ?? 0) <= OFFER.inputLength;

const isFree = ({ offer, signal }: Waiter): boolean => !offer?.isOpen && !signal?.aborted;

export class WaitingCalls {
  /** The oldest is first. */
  #waiters: Waiter[] = [];
  /** The latest turn that each caller has had. */
  readonly #turns = new Map<Waiter["caller"], number>();
  #turn = 0;

  get count(): number {
    return this.#waiters.length;
  }

  get oldest(): Waiter | undefined {
    return this.#waiters[0];
  }

  add(waiter: Waiter): void {
    this.#waiters.push(waiter);
  }

  /** Tells whether the call was still waiting. */
  remove(waiter: Waiter): boolean {
    const index = this.#waiters.indexOf(waiter);
    if (index >= 0) this.#waiters.splice(index, 1);
    return index >= 0;
  }

  /** Removes the next call that is still wanted and is not being kept for a worker. Callers take turns. */
  take(): Waiter | undefined {
    const turnOf = ({ caller }: Waiter): number => this.#turns.get(caller) ?? 0;
    let next: Waiter | undefined;
    for (const waiter of this.#waiters) {
      if (isFree(waiter) && (!next || (waiter.caller !== next.caller && turnOf(waiter) < turnOf(next)))) next = waiter;
    }
    if (!next) return undefined;
    this.remove(next);
    this.#turns.set(next.caller, ++this.#turn);
    return next;
  }

  /** Keeps up to `most` calls for one worker. None of them passes an older call that cannot be offered. */
  offer(most: number): Offer {
    const offer: Offer = {
      isOpen: true,
      until: Date.now() + OFFER.ms,
      endsAt: performance.now() + OFFER.ms,
      waiters: [],
    };
    for (const waiter of this.#waiters) {
      if (!isFree(waiter)) continue;
      if (offer.waiters.length >= Math.min(most, OFFER.calls) || !mayBeOffered(waiter)) break;
      waiter.offer = offer;
      offer.waiters.push(waiter);
    }
    return offer;
  }

  /** Closes the offers that had ended well before `time`. Any mark that took one of their calls has been read. */
  closeOffers(time: number): void {
    for (const { offer } of this.#waiters) if (offer && offer.endsAt + OFFER.ms < time) offer.isOpen = false;
  }

  /** Fails the calls that have been cancelled, or else all of them. */
  dismiss(which: "cancelled" | "all"): void {
    const goes = ({ signal }: Waiter): boolean => which === "all" || signal?.aborted === true;
    for (const waiter of this.#waiters.filter(goes)) waiter.fail(cancellation());
    this.#waiters = this.#waiters.filter((waiter) => !goes(waiter));
  }
}
