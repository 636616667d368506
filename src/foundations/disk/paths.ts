// A file name is bytes. In a string, each byte that is not text is the lone surrogate U+DC00 + byte, so that
// `node:path` and string methods work on any name and no two names become equal.
import { isUtf8 } from "node:buffer";
import { dirname, sep } from "node:path";

const ESCAPED_BYTE = /([\udc80-\udcff])/u;

/** A path as a result or a step holds it: `KeyBytes` is present only when the path is not UTF-8. */
export type PathFields<Key extends string> = Record<Key, string> & Partial<Record<`${Key}Bytes`, string>>;

/** Turns a name from `readdir(…, { encoding: "buffer" })` into a string that loses no byte. */
export function decodePath(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : 0xdc00 + byte)).join("");
}

/** Gives `node:fs` the exact name of a path that `decodePath` made, or that was built from one. */
export function encodePath(path: string): string | Buffer {
  if (path.isWellFormed()) return path;
  const parts = path.split(ESCAPED_BYTE);
  return Buffer.concat(parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part))));
}

/** Reports a path as `{ [key]: text }`, plus its exact bytes in base64 as `${key}Bytes` if they are not UTF-8. */
export function pathFields<Key extends string>(key: Key, path: string | Buffer): PathFields<Key> {
  const exact = typeof path === "string" ? encodePath(path) : path;
  const fields: Record<string, string> = { [key]: exact.toString() };
  if (typeof exact !== "string" && !isUtf8(exact)) fields[`${key}Bytes`] = exact.toString("base64");
  return fields as PathFields<Key>;
}

/** The reverse of `pathFields`. */
export function pathOf<Key extends string>(key: Key, fields: PathFields<Key>): string {
  const bytes = (fields as Record<string, string | undefined>)[`${key}Bytes`];
  return bytes === undefined ? fields[key] : decodePath(Buffer.from(bytes, "base64"));
}

/** Whether an absolute path is `folder` or is inside it, going by their spelling alone. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Nearest first. */
export function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}
