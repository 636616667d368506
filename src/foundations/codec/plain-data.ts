function isPlainObject(value: unknown): value is Record<string, unknown> {
  const prototype = typeof value === "object" && value !== null && Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** The path to the first part of a value that would not come back the same from JSON, if there is one. */
export function findUnplain(value: unknown, depth = 0): string | undefined {
  if (typeof value === "string" || typeof value === "boolean" || value === null || value === undefined) return;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : "";
  // The depth stops a cycle.
  if (typeof value !== "object" || depth > 200) return "";
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const path = value[index] === undefined ? "" : findUnplain(value[index], depth + 1);
      if (path !== undefined) return `[${index}]${path}`;
    }
    return;
  }
  if (!isPlainObject(value)) return "";
  for (const key in value) {
    const path = findUnplain(value[key], depth + 1);
    if (path !== undefined) return `.${key}${path}`;
  }
  return;
}

/** A copy of plain data with every string and key passed through `change`. Anything else is left as it is. */
export function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === "string") return change(value) as Value;
  if (Array.isArray(value)) return value.map((part) => mapStrings(part, change)) as Value;
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [change(key), mapStrings(part, change)]),
  ) as Value;
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
