import type { Colors } from "./colors.ts";
import { formatDuration } from "./numbers.ts";
import { widthOf } from "./width.ts";

const FRAME_MS = 100;
/** The rate is that of the last few seconds, so that it follows a change of pace. */
const REMEMBERED_FRAMES = 50;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const SHORTEST_BAR = 8;
const LONGEST_BAR = 30;

export interface ProgressStyle {
  colors: Colors;
  count(value: number): string;
  /** The columns to keep for a count that may be wider than its total, as `99.9 MB` is than `400 MB`. */
  widest?: number;
  timeLeft(time: string): string;
}

/** Turns counts into the frames of a progress bar. It has no timer: a busy synchronous loop moves it too. */
export class Progress {
  readonly #style: ProgressStyle;
  readonly #samples: { at: number; completed: number }[] = [];
  #total: number | undefined;
  #frames = 0;

  constructor(style: ProgressStyle) {
    this.#style = style;
  }

  /** The line to show at time `now`, narrower than `width`, or nothing if the last one is still fresh. */
  frame(completed: number, total: number | undefined, now: number, width: number): string | undefined {
    const last = this.#samples.at(-1);
    const finishes = completed === total && last?.completed !== completed && total === this.#total;
    if (last && Math.abs(now - last.at) < FRAME_MS && !finishes) return undefined;
    if (last && (completed < last.completed || now < last.at)) this.#samples.length = 0;
    if (this.#samples.push({ at: now, completed }) > REMEMBERED_FRAMES) this.#samples.shift();
    this.#total = total;

    const { colors, count, widest, timeLeft } = this.#style;
    const [first = { at: now, completed }] = this.#samples;
    const perSecond = now - first.at >= FRAME_MS ? ((completed - first.completed) * 1000) / (now - first.at) : 0;
    const rate = perSecond
      ? `${count(perSecond < 10 ? Number(perSecond.toPrecision(2)) : Math.round(perSecond))}/s`
      : "";
    const fitting = (parts: string[], room: number): string => {
      const kept = parts.filter(Boolean);
      while (kept.length > 0 && widthOf(kept.join("  ")) > room) kept.pop();
      return kept.join("  ");
    };
    if (!total) {
      const spinner = colors.cyan(SPINNER.charAt(this.#frames++ % SPINNER.length));
      return fitting([`${spinner} ${count(completed)}`, colors.dim(rate)], width - 1);
    }

    const fraction = Math.max(0, Math.min(1, completed / total));
    const left = perSecond && fraction < 1 ? timeLeft(formatDuration(((total - completed) / perSecond) * 1000)) : "";
    const length = Math.min(width - 1, Math.max(SHORTEST_BAR, Math.min(LONGEST_BAR, width - 50)));
    const filled = Math.floor(fraction * length);
    const bar = colors.cyan("━".repeat(filled)) + colors.dim("─".repeat(length - filled));
    const percent = `${Math.floor(fraction * 100)}%`.padStart(4);
    const counts = `${count(completed).padStart(widest ?? count(total).length)}/${count(total)}`;
    return fitting([bar, percent, counts, colors.dim(left), colors.dim(rate)], width - 1);
  }
}
