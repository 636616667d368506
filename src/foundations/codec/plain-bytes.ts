/**
 * Looks at four bytes at once, read in little-endian order. Gives zero if all are printable ASCII other than a quote and
 * a backslash, and so stand for themselves in a JSON string. Otherwise the lowest bit set lies in the first that is not.
 */
export function specialBytes(word: number): number {
  const outside = word | (word + 0x01010101) | (word - 0x20202020);
  return (outside | ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & 0x80808080;
}

/** How many plain bytes come before the first that `specialBytes` found. */
export const countPlain = (special: number): number => (31 - Math.clz32(special & -special)) >> 3;
