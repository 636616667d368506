import type { Json } from "../contract/envelope.ts";
import { LIMITS } from "../contract/limits.ts";
import { asciiText, type Cursor, readString } from "./decode-string.ts";
import { isRounded } from "./parse.ts";

// The pieces of the fast parser. Each reads the value that starts at `at` and leaves `cursor.at` after it. Undefined
// means "not here": the text is wrong or merely unusual, and `parseJson` will say which. None of them passes a line
// feed, and every string is a copy, so a value that is kept does not keep its chunk alive.

const POWERS_OF_TEN = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

export function readNumber(cursor: Cursor, at: number): number | undefined {
  const { bytes } = cursor;
  const start = at;
  const isNegative = bytes[at] === 0x2d;
  if (isNegative) at++;
  const first = at;
  let digits = 0;
  let byte = bytes[at] as number;
  for (; byte >= 0x30 && byte <= 0x39; byte = bytes[++at] as number) digits = digits * 10 + (byte - 0x30);
  if (at === first || (bytes[first] === 0x30 && at > first + 1)) return undefined;
  let decimals = 0;
  if (byte === 0x2e) {
    for (byte = bytes[++at] as number; byte >= 0x30 && byte <= 0x39; byte = bytes[++at] as number, decimals++) {
      digits = digits * 10 + (byte - 0x30);
    }
    if (decimals === 0) return undefined;
  }
  if ((byte | 0x20) !== 0x65 && digits <= Number.MAX_SAFE_INTEGER && decimals < POWERS_OF_TEN.length) {
    // Both numbers are exact, so their quotient is correctly rounded.
    const value = decimals === 0 ? digits : digits / (POWERS_OF_TEN[decimals] as number);
    cursor.at = at;
    return isNegative ? -value : value;
  }
  if ((byte | 0x20) === 0x65) {
    at += bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d ? 2 : 1;
    while ((bytes[at] as number) >= 0x30 && (bytes[at] as number) <= 0x39) at++;
  }
  const text = asciiText(bytes, start, at);
  const value = Number(text);
  cursor.at = at;
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER && (value !== 0 || !isRounded(text)) ? value : undefined;
}

function skipSpaces(bytes: Buffer, at: number): number {
  while (bytes[at] === 0x20) at++;
  return at;
}

function readWord<T>(cursor: Cursor, at: number, word: string, value: T): T | undefined {
  for (let index = 1; index < word.length; index++) if (cursor.bytes[at + index] !== word.charCodeAt(index)) return;
  cursor.at = at + word.length;
  return value;
}

/** Reads a key and its colon, and leaves the cursor on the value. */
export function readKey(cursor: Cursor, at: number): string | undefined {
  const key = cursor.bytes[at] === 0x22 ? readString(cursor, at) : undefined;
  if (key === undefined || key === "__proto__") return undefined;
  at = skipSpaces(cursor.bytes, cursor.at);
  cursor.at = skipSpaces(cursor.bytes, at + 1);
  return cursor.bytes[at] === 0x3a ? key : undefined;
}

export function readAny(cursor: Cursor, at: number, depth: number): Json | undefined {
  const { bytes } = cursor;
  const opener = bytes[at];
  if (opener === 0x22) return readString(cursor, at);
  if (opener === 0x74) return readWord(cursor, at, "true", true);
  if (opener === 0x66) return readWord(cursor, at, "false", false);
  if (opener === 0x6e) return readWord(cursor, at, "null", null);
  if (opener !== 0x5b && opener !== 0x7b) return readNumber(cursor, at);
  if (depth >= LIMITS.outputDepth) return undefined;
  const container: Json = opener === 0x5b ? [] : {};
  at = skipSpaces(bytes, at + 1);
  for (let isFirst = true; bytes[at] !== opener + 2; isFirst = false) {
    if (!isFirst) {
      if (bytes[at] !== 0x2c) return undefined;
      at = skipSpaces(bytes, at + 1);
    }
    if (Array.isArray(container)) {
      const item = readAny(cursor, at, depth + 1);
      if (item === undefined) return undefined;
      container.push(item);
    } else {
      const key = readKey(cursor, at);
      const member = key === undefined ? undefined : readAny(cursor, cursor.at, depth + 1);
      if (member === undefined) return undefined;
      container[key as string] = member;
    }
    at = skipSpaces(bytes, cursor.at);
  }
  cursor.at = at + 1;
  return container;
}
