/** `load` is the share of the budget that `value` takes: at most 1 if it fits. */
export interface Weighed<T> {
  value: T | undefined;
  load: number;
}

export const TOO_LARGE: Weighed<never> = { value: undefined, load: Number.POSITIVE_INFINITY };

const FIRST_SIZE = 32;
/** A value that takes this share of the budget is accepted, since filling the rest would take more attempts. */
const FULL = 0.97;

/** What `attempt` gives for about the largest size from 1 to `most` that fits. No attempt is far larger than the answer. */
export function largestThatFits<T>(most: number, attempt: (size: number) => Weighed<T>): T | undefined {
  let fits = 0;
  let fails = most + 1;
  let best: T | undefined;
  for (let [size, round] = [Math.min(FIRST_SIZE, most), 0]; ; round++) {
    const { value, load } = attempt(size);
    if (load <= 1) {
      fits = size;
      best = value;
    } else {
      fails = size;
    }
    if (fails - fits <= 1 || (load >= FULL && load <= 1)) return best;
    // The load is usually in proportion to the size. Where that guess keeps missing, halving is sure to end.
    const guess = round < 4 ? Math.floor((size * (1 + FULL)) / 2 / load) : 0;
    const next = guess > fits && guess < fails ? guess : Math.floor((fits + fails) / 2);
    size = Math.min(next, size * 16);
  }
}
