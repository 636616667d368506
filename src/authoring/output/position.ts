// In a list whose items have no key, a cursor finds its position again by remembering the items around it.

import { failure } from "../../foundations/contract/failure.ts";

export interface Position {
  /** How many items came before it, and one fingerprint of them all. */
  count: number;
  all: number;
  /** The fingerprints of the items on either side, unless an earlier item looked the same. */
  last?: number | undefined;
  next?: number | undefined;
}

/** A list that never ends must not be searched for ever. */
const MOST_INSERTED = 100_000;

/** 53 bits, from two 32-bit hashes of the FNV kind. It tells items apart, and is no defence against forgery. */
export function fingerprint(bytes: Uint8Array, length: number): number {
  let low = 0x811c9dc5;
  let high = length;
  for (let at = 0; at < length; at++) {
    low = Math.imul(low ^ (bytes[at] as number), 0x01000193);
    high = Math.imul(high ^ low, 0x5bd1e995);
    high ^= high >>> 15;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** The sum stays below 2^53, so it is exact. The modulus is a prime. */
const chain = (all: number, item: number): number => (all * 31 + (item % 2 ** 50)) % (2 ** 47 - 115);

/** The items that have gone by. */
export class Trail {
  readonly #items: number[] = [];
  #all = 0;

  add(item: number): void {
    this.#items.push(item);
    this.#all = chain(this.#all, item);
  }

  /** Whether the items so far are exactly those that came before `position`. */
  leadsTo({ count, all }: Position): boolean {
    return this.#items.length === count && this.#all === all;
  }

  positionBefore(next: number): Position {
    const items = this.#items;
    const last = items.at(-1) as number;
    return {
      count: items.length,
      all: this.#all,
      last: items.indexOf(last) === items.length - 1 ? last : undefined,
      next: items.includes(next) ? undefined : next,
    };
  }
}

export const placeIsLost = (): Error =>
  failure("INVALID_ARGUMENTS", "The list has changed, and the place that --cursor marks is no longer in it.", {
    hint: "Start again without --cursor, or take the whole list with --limit all.",
  });

/** Looks for a position among the items of a list that may have changed. */
export class Search {
  readonly #wanted: Position;
  #seen = 0;
  #pastLast = false;

  constructor(wanted: Position) {
    this.#wanted = wanted;
  }

  /** Whether the position is just before `item`, and if so, whether anything before it has changed. */
  reaches(item: number, trail: Trail): "unchanged" | "changed" | undefined {
    const wanted = this.#wanted;
    if (trail.leadsTo(wanted)) return "unchanged";
    if (this.#pastLast || item === wanted.next) return "changed";
    this.#pastLast = item === wanted.last;
    if (++this.#seen > wanted.count + MOST_INSERTED) throw placeIsLost();
    return undefined;
  }

  /** Whether all that was passed over is known to the caller, so that the items may end here. */
  isAtEnd(trail: Trail): boolean {
    return this.#seen === 0 || this.#pastLast || trail.leadsTo(this.#wanted);
  }
}
