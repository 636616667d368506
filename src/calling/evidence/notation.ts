import type { Shown } from "./select.ts";

export const cutNote = (kept: number, total: number, unit: string): string =>
  `(cut: ${kept} of ${total} ${unit} shown)`;

/** A value on one line, much as in JSON. */
export function inline(value: Shown): string {
  if (value.kind === "scalar") return value.written;
  // Each level of a result is measured against this form, so it is made only once.
  if (value.line !== undefined) return value.line;
  let members = "";
  if (value.kind === "list") {
    for (const item of value.items) members += members ? `,${inline(item)}` : inline(item);
    value.line = `[${members}]${value.total ? cutNote(value.items.length, value.total, "items") : ""}`;
  } else {
    for (const [key, field] of value.fields) members += `${members ? "," : ""}${key}:${inline(field)}`;
    value.line = `{${members}}${value.total ? cutNote(value.fields.length, value.total, "fields") : ""}`;
  }
  return value.line;
}

function countBareKeys(value: Shown): number {
  let count = 0;
  if (value.kind === "list") for (const item of value.items) count += countBareKeys(item);
  if (value.kind === "object") {
    for (const [key, field] of value.fields) count += Number(key[0] !== '"') + countBareKeys(field);
  }
  return count;
}

/** The bytes that a value would take as compact JSON, which quotes every key. */
export const jsonLength = (value: Shown): number => Buffer.byteLength(inline(value)) + 2 * countBareKeys(value);
