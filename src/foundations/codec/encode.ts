import { LIMITS } from "../contract/limits.ts";
import type { ByteSink } from "./byte-sink.ts";
import { TooLargeError } from "./errors.ts";
import { isRecord, refuseDepth, refuseNumber, refuseType, under } from "./fault.ts";
import { countPlain, specialBytes } from "./plain-bytes.ts";

// Each function writes at `at` and gives the position after what it wrote, or a refusal.

export type Redact = (text: string) => string;

/** From this length, native encoding beats a loop over the characters. */
const LONG_STRING = 48;
/** Other strings are encoded into `utf8` this many units at a time, and escaped from there. */
const SEGMENT = 8192;
const utf8 = Buffer.allocUnsafeSlow(SEGMENT * 3 + 8);
const utf8Words = new DataView(utf8.buffer);

export function writeString(out: ByteSink, at: number, text: string): number {
  const length = text.length;
  if (length >= LONG_STRING) return writeEncodedString(out, at, text);
  if (at + length + 2 > out.room) out.grow(at, length + 2);
  const bytes = out.bytes;
  bytes[at] = 0x22;
  for (let index = 0; index < length; index++) {
    const unit = text.charCodeAt(index);
    if (unit < 0x20 || unit > 0x7e || unit === 0x22 || unit === 0x5c) return writeEncodedString(out, at, text);
    bytes[at + index + 1] = unit;
  }
  bytes[at + length + 1] = 0x22;
  return at + length + 2;
}

/** Node.js encodes a lone surrogate as U+FFFD. */
function writeEncodedString(out: ByteSink, at: number, text: string): number {
  if (at + text.length > out.limit) throw new TooLargeError();
  at = writeAscii(out, at, '"');
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = Math.min(start + SEGMENT, text.length);
    if (end < text.length && (text.charCodeAt(end - 1) & 0xfc00) === 0xd800) end--;
    const size = utf8.write(text.slice(start, end));
    if (at + size * 6 > out.room) out.grow(at, size * 6);
    at = copyEscaped(out, at, size);
  }
  return writeAscii(out, at, '"');
}

function copyEscaped({ bytes, words }: ByteSink, at: number, size: number): number {
  utf8[size] = 0x22;
  for (let from = 0; ; ) {
    const word = utf8Words.getInt32(from, true);
    words.setInt32(at, word, true);
    const special = specialBytes(word);
    const plain = special === 0 ? 4 : countPlain(special);
    from += plain;
    at += plain;
    if (special === 0) continue;
    if (from >= size) return at;
    let byte = utf8[from] as number;
    if (byte === 0x22 || byte === 0x5c) {
      bytes[at++] = 0x5c;
      bytes[at++] = byte;
      from++;
    } else if (byte < 0x80) {
      at = writeEscape(words, at, byte);
      from++;
    }
    for (byte = utf8[from] as number; byte >= 0x80; byte = utf8[from] as number) {
      const control = byte === 0xc2 || byte === 0xd8 || byte === 0xe2 ? controlAt(from) : 0;
      if (control === 0) bytes[at++] = byte;
      else at = writeEscape(words, at, control);
      from += control === 0 ? 1 : control < 0x800 ? 2 : 3;
    }
  }
}

/** The C1 control, line separator or bidirectional control whose UTF-8 starts at `from`, or zero. */
function controlAt(from: number): number {
  const word = utf8Words.getInt32(from);
  if (word >>> 24 !== 0xe2) {
    const code = ((word >> 18) & 0x7c0) | ((word >> 16) & 63);
    return code < 0xa0 || code === 0x61c ? code : 0;
  }
  const code = 0x2000 | ((word >> 10) & 0xfc0) | ((word >> 8) & 63);
  const isBidirectional = code === 0x200e || code === 0x200f || (code >= 0x2066 && code <= 0x2069);
  return isBidirectional || (code >= 0x2028 && code <= 0x202e) ? code : 0;
}

const hexDigit = (value: number): number => (value & 15) + ((value & 15) < 10 ? 0x30 : 0x57);

function writeEscape(words: DataView, at: number, code: number): number {
  const digits =
    (hexDigit(code >> 12) << 24) | (hexDigit(code >> 8) << 16) | (hexDigit(code >> 4) << 8) | hexDigit(code);
  words.setUint16(at, 0x5c75);
  words.setInt32(at + 2, digits);
  return at + 6;
}

function writeAscii(out: ByteSink, at: number, text: string): number {
  if (at + text.length > out.room) out.grow(at, text.length);
  const bytes = out.bytes;
  for (let index = 0; index < text.length; index++) bytes[at++] = text.charCodeAt(index);
  return at;
}

/** Writes a number that JSON can carry, spelled as `JSON.stringify` spells it. */
export function writeNumber(out: ByteSink, at: number, value: number): number {
  if (at + 32 > out.room) out.grow(at, 32);
  const bytes = out.bytes;
  if (value < 0) {
    bytes[at++] = 0x2d;
    value = -value;
  }
  if ((value | 0) === value) return writeDigits(bytes, at, value | 0, countDigits(value | 0));
  if (Number.isInteger(value)) {
    const low = value % 1e9;
    const high = ((value - low) / 1e9) | 0;
    return writeDigits(bytes, writeDigits(bytes, at, high, countDigits(high)), low | 0, 9);
  }
  // A decimal of at most 15 digits that reads back as this number is its shortest spelling.
  const millionths = Math.round(value * 1e6);
  // A template would put each spelling in V8's number cache, which keeps it alive into the old generation.
  if (value >= 1e9 || millionths / 1e6 !== value) return writeAscii(out, at, JSON.stringify(value));
  const whole = value | 0;
  at = writeDigits(bytes, at, whole, countDigits(whole));
  bytes[at] = 0x2e;
  at = writeDigits(bytes, at + 1, (millionths - whole * 1e6) | 0, 6);
  while (bytes[at - 1] === 0x30) at--;
  return at;
}

function countDigits(value: number): number {
  if (value < 1e5) return value < 100 ? (value < 10 ? 1 : 2) : value < 1e3 ? 3 : value < 1e4 ? 4 : 5;
  return value < 1e7 ? (value < 1e6 ? 6 : 7) : value < 1e8 ? 8 : value < 1e9 ? 9 : 10;
}

function writeDigits(bytes: Buffer, at: number, value: number, count: number): number {
  for (let index = at + count - 1; index >= at; index--) {
    const rest = (value / 10) | 0;
    bytes[index] = 0x30 + value - rest * 10;
    value = rest;
  }
  return at + count;
}

/** Writes a value that no schema describes. As in `JSON.stringify`, a key whose value is undefined is left out. */
export function writeAny(out: ByteSink, at: number, value: unknown, depth: number, redact?: Redact): number {
  if (typeof value === "string") return writeString(out, at, redact ? redact(value) : value);
  if (typeof value === "number") {
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? writeNumber(out, at, value) : refuseNumber(value);
  }
  if (typeof value === "boolean" || value === null) return writeAscii(out, at, `${value}`);
  if (typeof value !== "object" || !(Array.isArray(value) || isRecord(value))) return refuseType("a JSON value", value);
  if (depth >= LIMITS.outputDepth) return refuseDepth();
  if (Array.isArray(value)) {
    at = writeAscii(out, at, "[");
    for (let index = 0; index < value.length; index++) {
      at = writeAny(out, index > 0 ? writeAscii(out, at, ",") : at, value[index], depth + 1, redact);
      if (at < 0) return under(index, at);
    }
    return writeAscii(out, at, "]");
  }
  const first = writeAscii(out, at, "{");
  at = first;
  for (const key of Object.keys(value)) {
    const member = (value as Record<string, unknown>)[key];
    if (member === undefined) continue;
    at = writeString(out, at > first ? writeAscii(out, at, ",") : at, redact ? redact(key) : key);
    at = writeAny(out, writeAscii(out, at, ":"), member, depth + 1, redact);
    if (at < 0) return under(key, at);
  }
  return writeAscii(out, at, "}");
}
