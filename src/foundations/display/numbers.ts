const SIZE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];

/** `sample` is 1234.5 as the reader's language writes it. `Intl` would cost more than the rest of a run. */
export function formatCount(value: number, sample = "1,234.5"): string {
  const [whole = "", fraction] = `${value}`.split(".");
  const grouped = whole.length > 3 ? whole.replace(/\B(?=(\d{3})+$)/g, sample.slice(1, -5)) : whole;
  return fraction ? grouped + sample.at(-2) + fraction : grouped;
}

/** In powers of 1,000, with one decimal below 100. */
export function formatSize(bytes: number, sample = "1,234.5"): string {
  let amount = bytes;
  let unit = 0;
  for (; Math.abs(amount) >= 999.5 && unit < SIZE_UNITS.length - 1; unit++) amount /= 1000;
  if (unit === 0 || Math.abs(amount) >= 99.95) return `${Math.round(amount)} ${SIZE_UNITS[unit]}`;
  const tenths = Math.round(Math.abs(amount) * 10);
  return `${amount < 0 ? "-" : ""}${Math.floor(tenths / 10)}${sample.at(-2)}${tenths % 10} ${SIZE_UNITS[unit]}`;
}

/** The two largest units: `45s`, `2m 05s`, `1h 30m`. */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  const two = (amount: number): string => `${Math.floor(amount % 60)}`.padStart(2, "0");
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${two(seconds)}s`;
  return `${Math.floor(seconds / 3600)}h ${two(seconds / 60)}m`;
}
