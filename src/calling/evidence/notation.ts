import type { Shown } from "./select.ts";

export const cutNote = (kept: number, total: number, unit: string): string =>
  `(cut: ${kept} of ${total} ${unit} shown)`;

/** A value on one line, much as in JSON. */
export function inline(value: Shown): string {
  if (value.kind === "scalar") return value.written;
  if (value.kind === "list") {
    const note = value.total ? cutNote(value.items.length, value.total, "items") : "";
    return `[${value.items.map(inline).join(",")}]${note}`;
  }
  const note = value.total ? cutNote(value.fields.length, value.total, "fields") : "";
  return `{${value.fields.map(([key, field]) => `${key}:${inline(field)}`).join(",")}}${note}`;
}

function countBareKeys(value: Shown): number {
  if (value.kind === "scalar") return 0;
  if (value.kind === "list") return value.items.reduce((sum, item) => sum + countBareKeys(item), 0);
  return value.fields.reduce((sum, [key, field]) => sum + (key.startsWith('"') ? 0 : 1) + countBareKeys(field), 0);
}

/** The bytes that a value would take as compact JSON, which quotes every key. */
export const jsonLength = (value: Shown): number => Buffer.byteLength(inline(value)) + 2 * countBareKeys(value);
