import { toCommonScale } from "./decimal.ts";
import { bestOf, type Demand, type SearchResult } from "./search.ts";

/** How many multiples to try, besides one for each excluded value. */
const TRIES = 64;

const gcd = (a: bigint, b: bigint): bigint => (b === 0n ? a : gcd(b, a % b));
const lcm = (a: bigint, b: bigint): bigint => (a * b) / gcd(a, b);
const floorDivide = (a: bigint, b: bigint): bigint => a / b - (a % b < 0n ? 1n : 0n);

export function findNumber(demand: Demand): SearchResult {
  // The opposite of an upper limit is a lower one that leaves out the limit itself, which `accepts` sees to.
  const limits = (upper: boolean): number[] =>
    [
      ...demand.affirmed("bound").filter((claim) => claim.upper === upper),
      ...demand.denied("bound").filter((claim) => claim.upper !== upper),
    ].map((claim) => claim.limit);
  const low = Math.max(...limits(false));
  const high = Math.min(...limits(true));
  if (low >= high) return bestOf(low === high ? [low] : [], demand.accepts);

  const factors = demand.affirmed("multiple").map((claim) => claim.of);
  const tries = demand.denied("among").reduce((sum, claim) => sum + claim.values.size, TRIES);
  let found: SearchResult = "none";
  if (factors.length > 0) {
    const { units } = toCommonScale([...factors, ...demand.denied("multiple").map((claim) => claim.of)]);
    const step = units.slice(0, factors.length).reduce(lcm);
    if (units.slice(factors.length).some((refused) => step % refused === 0n)) return "none";
    const { values, complete } = multiplesBetween(factors, low, high, tries);
    found = bestOf(values, demand.accepts);
    if (found === "none" ? complete : found.sure) return found;
  } else {
    for (const step of [1, 0.5, 0.1, 0.001]) {
      found = bestOf(multiplesBetween([step], low, high, tries).values, demand.accepts);
      if (found !== "none") return found;
    }
  }
  const others = [low, high, low / 2 + high / 2, low * 2, high * 2, 2 ** -20, low + 2 ** -20, high - 2 ** -20];
  const other = bestOf(others.filter(Number.isFinite), demand.accepts);
  if (other !== "none") return other;
  return found === "none" ? {} : found;
}

/** Common multiples from the one nearest zero outwards. `complete` if there are no others in the range. */
function multiplesBetween(
  factors: number[],
  low: number,
  high: number,
  tries: number,
): { values: Iterable<number>; complete: boolean } {
  const finite = (limit: number): number => (Number.isFinite(limit) ? limit : 0);
  const { units, exponent } = toCommonScale([finite(low), finite(high), ...factors]);
  const [lowUnits = 0n, highUnits = 0n, ...factorUnits] = units;
  const step = factorUnits.reduce(lcm);
  const first = low === -Infinity ? undefined : -floorDivide(-lowUnits, step);
  const last = high === Infinity ? undefined : floorDivide(highUnits, step);
  const centre = first !== undefined && first > 0n ? first : last !== undefined && last < 0n ? last : 0n;
  function* values(): Generator<number> {
    for (let distance = 0n; distance <= tries; distance++) {
      for (const count of [centre + distance, centre - distance - 1n]) {
        const value = Number(`${count * step}e${exponent}`);
        if (count >= (first ?? count) && count <= (last ?? count) && Number.isFinite(value)) yield value;
      }
    }
  }
  // Past fifteen digits, a multiple may be rounded to a number that is not one.
  const isExact = [lowUnits, highUnits].every((limit) => -(10n ** 15n) < limit && limit < 10n ** 15n);
  return { values: values(), complete: first !== undefined && last !== undefined && last - first <= tries && isExact };
}
