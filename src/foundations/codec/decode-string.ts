import { countPlain, specialBytes } from "./plain-bytes.ts";

export interface Cursor {
  bytes: Buffer;
  words: DataView;
  at: number;
}

/** Up to this length, one call with an argument for each byte is quicker than a call into Node.js. */
const SHORT_STRING = 24;
const shortStringMakers: ((bytes: Buffer, at: number) => string)[] = new Array(SHORT_STRING + 1);

export function asciiText(bytes: Buffer, start: number, end: number): string {
  const length = end - start;
  if (length > SHORT_STRING) return bytes.toString("latin1", start, end);
  return (shortStringMakers[length] ?? compileMaker(length))(bytes, start);
}

function compileMaker(length: number): (bytes: Buffer, at: number) => string {
  const units = Array.from({ length }, (_, index) => `b[p+${index}]`);
  shortStringMakers[length] = new Function("b", "p", `return String.fromCharCode(${units})`) as never;
  return shortStringMakers[length] as never;
}

export function readString(cursor: Cursor, at: number): string | undefined {
  const { bytes, words } = cursor;
  const start = ++at;
  const lastWord = bytes.length - 4;
  while (at <= lastWord && specialBytes(words.getInt32(at, true)) === 0) at += 4;
  for (; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte === 0x22) {
      cursor.at = at + 1;
      return asciiText(bytes, start, at);
    }
    if (byte < 0x20 || byte === 0x5c || byte > 0x7f) return readEncodedString(cursor, start);
  }
  return undefined;
}

const SEGMENT_BYTES = 32_768;
const utf16 = Buffer.allocUnsafeSlow(SEGMENT_BYTES + 16);
const utf16Words = new DataView(utf16.buffer);
const ESCAPED = new Int8Array(256).fill(-1);
const HEX_DIGITS = new Int8Array(256).fill(-1);
for (const [index, letter] of [...'"\\/bfnrt'].entries()) {
  ESCAPED[letter.charCodeAt(0)] = '"\\/\b\f\n\r\t'.charCodeAt(index);
}
for (const digit of "0123456789abcdefABCDEF") HEX_DIGITS[digit.charCodeAt(0)] = Number.parseInt(digit, 16);

const hexAt = (bytes: Buffer, at: number): number => HEX_DIGITS[bytes[at] ?? 0] as number;
/** The six bits of a UTF-8 continuation byte, or a number that makes the whole character negative. */
const tailAt = (bytes: Buffer, at: number): number =>
  ((bytes[at] ?? 0) & 0xc0) === 0x80 ? (bytes[at] as number) & 63 : -1;

/** Reads a string that has escapes or characters outside ASCII. */
function readEncodedString(cursor: Cursor, at: number): string | undefined {
  const { bytes, words } = cursor;
  let text = "";
  let size = 0;
  let hasEscapedSurrogate = false;
  while (at < bytes.length) {
    if (size >= SEGMENT_BYTES) {
      text += utf16.toString("utf16le", 0, size);
      size = 0;
    }
    let code = bytes[at] as number;
    if (code < 0x80 && code !== 0x5c && at + 4 < bytes.length) {
      const word = words.getInt32(at, true);
      const special = specialBytes(word);
      const plain = special === 0 ? 4 : countPlain(special);
      utf16Words.setInt32(size, (word & 0xff) | ((word & 0xff00) << 8), true);
      utf16Words.setInt32(size + 4, ((word >> 16) & 0xff) | ((word >> 8) & 0xff0000), true);
      size += plain * 2;
      at += plain;
      if (plain > 0) continue;
    }
    at++;
    if (code === 0x22) {
      cursor.at = at;
      text += utf16.toString("utf16le", 0, size);
      return hasEscapedSurrogate ? text.toWellFormed() : text;
    }
    if (code < 0x20) return undefined;
    if (code === 0x5c) {
      if (bytes[at] === 0x75) {
        code = (hexAt(bytes, at + 1) << 12) | (hexAt(bytes, at + 2) << 8) | (hexAt(bytes, at + 3) << 4);
        code |= hexAt(bytes, at + 4);
        if ((code & 0xf800) === 0xd800) hasEscapedSurrogate = true;
        at += 5;
      } else code = ESCAPED[bytes[at++] ?? 0] as number;
      if (code < 0) return undefined;
    } else if (code >= 0xf0) {
      code = ((code & 15) << 18) | (tailAt(bytes, at) << 12) | (tailAt(bytes, at + 1) << 6) | tailAt(bytes, at + 2);
      if (code < 0x10000 || code > 0x10ffff) return undefined;
      utf16Words.setUint16(size, 0xd7c0 + (code >> 10), true);
      size += 2;
      code = 0xdc00 | (code & 0x3ff);
      at += 3;
    } else if (code >= 0xe0) {
      code = ((code & 15) << 12) | (tailAt(bytes, at) << 6) | tailAt(bytes, at + 1);
      if (code < 0x800 || (code & 0xf800) === 0xd800) return undefined;
      at += 2;
    } else if (code >= 0x80) {
      code = code < 0xc2 ? -1 : ((code & 31) << 6) | tailAt(bytes, at++);
      if (code < 0) return undefined;
    }
    utf16Words.setUint16(size, code, true);
    size += 2;
  }
  return undefined;
}
