function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The same for equal values, whatever the order of their keys. Journals store it, so it must never change. */
export function digestJson(value: unknown): string {
  // This file is bundled with others that many runs need, and `node:crypto` takes 5 ms to load.
  const { createHash } = process.getBuiltinModule("node:crypto");
  return createHash("sha256").update(JSON.stringify(value, sortKeys)).digest("hex");
}
