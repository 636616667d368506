import { oneLine } from "./colors.ts";
import { type Layout, Table } from "./table.ts";
import { widest } from "./width.ts";

const EIGHTHS = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const SHORTEST_BAR = 6;
const LONGEST_BAR = 32;

/** Exactly `width` columns. Any share above zero leaves a mark. */
export function renderBar(fraction: number, width: number): string {
  const eighths = fraction > 0 ? Math.max(1, Math.round(Math.min(fraction, 1) * width * 8)) : 0;
  return ("█".repeat(eighths >> 3) + EIGHTHS[eighths & 7]).padEnd(width);
}

export interface BarRow {
  label: string;
  /** Sets the bar's length, against the largest value. */
  value: number;
  /** The figures between the label and the bar. The default is the value. */
  figures?: readonly string[];
}

export function renderBars(rows: readonly BarRow[], layout: Layout, count: (value: number) => string): string {
  const largest = rows.reduce((most, { value }) => Math.max(most, value), 0);
  const texts = rows.map(({ label, value, figures = [count(value)] }) => [label, ...figures].map(oneLine));
  const columns = (texts[0] ?? []).map((_, index) => texts.map((row) => row[index] ?? ""));
  const room = columns.reduce((left, cells) => left - widest(cells) - 2, layout.width);
  const length = Math.max(SHORTEST_BAR, Math.min(LONGEST_BAR, room));
  const bars = rows.map(({ value }) => layout.colors.cyan(renderBar(value / largest, length).trimEnd()));
  return new Table(layout).add(
    [...columns, bars].map((cells, index) => ({
      header: undefined,
      cells,
      align: index === 0 || cells === bars ? "left" : "right",
    })),
  );
}
