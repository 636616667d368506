const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const BYTES: Record<string, number> = {
  ...{ "": 1, b: 1, kb: 1e3, mb: 1e6, gb: 1e9 },
  ...{ k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 },
};

function parseQuantity(text: string, units: Record<string, number>): number | undefined {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([a-z]{0,3})$/.exec(text.toLowerCase()) ?? [];
  const value = Math.ceil(Number(amount) * (units[unit] ?? Number.NaN));
  return Number.isSafeInteger(value) ? value : undefined;
}

/** `500ms`, `30s`, `5m`, `2h` or `7d`, in milliseconds. A bare number is refused: it could mean either unit. */
export function parseDuration(text: string): number | undefined {
  return parseQuantity(text, MILLISECONDS);
}

/** `4096`, `64KiB` or `10MB`, in bytes. */
export function parseSize(text: string): number | undefined {
  return parseQuantity(text, BYTES);
}
