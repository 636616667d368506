import { encodeJson } from "../../foundations/codec/writer.ts";
import type { Envelope, Truncation } from "../../foundations/contract/envelope.ts";

const sizeOf = (value: unknown): number => Buffer.byteLength(encodeJson(value));

function arraysIn(value: unknown, path: string): { path: string; array: unknown[] }[] {
  if (Array.isArray(value)) return value.length > 0 ? [{ path, array: value }] : [];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, part]) => arraysIn(part, `${path}.${key}`));
}

/** Shortens an envelope that must be delivered: the largest arrays first, then the error's text. */
export function cutToFit(envelope: Envelope, limit: number): Envelope {
  const arrays = [...arraysIn(envelope.data, "data"), ...arraysIn(envelope.warnings, "warnings")]
    .map((found) => ({ ...found, size: sizeOf(found.array) }))
    .sort((a, b) => b.size - a.size);
  const truncated: Truncation[] = [];
  for (const { path, array } of arrays) {
    if (sizeOf(envelope) <= limit) break;
    const note = { path, kept: array.length, total: array.length };
    truncated.push(note);
    envelope.meta = { ...envelope.meta, truncated };
    for (let excess = sizeOf(envelope) - limit; excess > 0 && array.length > 0; ) excess -= sizeOf(array.pop()) + 1;
    note.kept = array.length;
  }
  const { error } = envelope;
  if (error && sizeOf(envelope) > limit) {
    delete error.details;
    while (sizeOf(envelope) > limit && error.message.length > 200) {
      error.message = `${error.message.slice(0, error.message.length >> 1)}…`;
    }
  }
  return envelope;
}
