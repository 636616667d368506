/** Numbers as whole multiples of one power of ten, so that `0.3` is exactly three times `0.1`. */
export function toCommonScale(numbers: readonly number[]): { units: bigint[]; exponent: number } {
  const parts = numbers.map((number) => {
    const [, whole, fraction = "", power] = /^(-?\d)(?:\.(\d+))?e(.+)$/.exec(number.toExponential()) ?? [];
    return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length };
  });
  const exponent = parts.reduce((least, part) => Math.min(least, part.exponent), 0);
  return { units: parts.map((part) => part.digits * 10n ** BigInt(part.exponent - exponent)), exponent };
}

export function isMultiple(value: number, of: number): boolean {
  const [dividend = 0n, divisor = 1n] = toCommonScale([value, of]).units;
  return dividend % divisor === 0n;
}
