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
