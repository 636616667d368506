import type { Envelope } from "../../foundations/contract/envelope.ts";
import type { Flag } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { createColors, printable, wantsColor } from "../../foundations/display/colors.ts";
import { Progress } from "../../foundations/display/progress.ts";
import type { Layout } from "../../foundations/display/table.ts";
import { visible } from "../../foundations/display/visible.ts";
import type { Translate } from "../../foundations/reference/page.ts";
import type { Channel, Host } from "../run/host.ts";
import { dataText, isPlan, type TextView } from "./data-text.ts";
import { errorLines, noteLines } from "./ending-text.ts";
import { rowsText } from "./rows.ts";
import { createView } from "./view.ts";

export type { Translate };

/** All that text mode shows. Only the questions are asynchronous, because endings are written from exit hooks. */
export interface Screen {
  /** Draws a bar when stderr is a terminal. */
  progress(completed: number, total: number | undefined, unit?: "bytes"): void;
  /** Writes one line to stderr, above the bar. A warning's line is `CODE: message`. */
  note(line: string, kind: "log" | "warning"): void;
  /** Removes the bar. */
  clear(): void;
  /** Writes the data to stdout, and the error and notes to stderr. If `text` throws, nothing has been written. */
  result(envelope: Envelope, command: CommandManifest | undefined, text: TextView | undefined): void;
  /** Gives a function that writes more of a list's items to stdout. */
  rows(command: CommandManifest): (items: unknown[], view: TextView | undefined) => void;
  /** The width and colours of stdout. */
  layout(): Layout;
  /** Shows a plan and asks. Ctrl-C rejects with `CANCELLED`, and an abort with the signal's reason. */
  confirm(data: unknown, command: CommandManifest, text: TextView | undefined, signal: AbortSignal): Promise<boolean>;
  /** Asks for one missing input, and gives nothing if the person typed nothing. It rejects as `confirm` does. */
  ask(flag: Flag, signal: AbortSignal): Promise<string | undefined>;
}

const ERASE_LINE = "\r\u001b[K";

const endLine = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

export function createScreen(host: Host, settings: { color: boolean; quiet: boolean; t: Translate }): Screen {
  const { quiet, t } = settings;
  const layoutOf = ({ terminal }: Channel): Layout => ({
    // A terminal that was never given a size reports no columns.
    width: terminal ? terminal.columns || 80 : Infinity,
    colors: createColors(settings.color && wantsColor(host.env, terminal !== undefined)),
    cut: true,
  });
  const aside = createView(layoutOf(host.stderr), t);
  const terminal = quiet || host.env.TERM === "dumb" ? undefined : host.stderr.terminal;
  let progress: Progress | undefined;
  let bar = "";

  function clear(): void {
    if (bar) host.stderr.write(ERASE_LINE);
    bar = "";
  }

  function tell(lines: string[]): void {
    if (lines.length > 0) host.stderr.write(printable(`${lines.join("\n")}\n`));
  }

  return {
    clear,
    progress(completed, total, unit) {
      if (!terminal) return;
      progress ??= new Progress({
        colors: aside,
        ...(unit === "bytes" ? { count: aside.size, widest: "99.9 MB".length } : { count: aside.count }),
        timeLeft: (time) => t("{time} left", { time }),
      });
      const frame = progress.frame(completed, total, Date.now(), terminal.columns || 80);
      if (!frame) return;
      bar = printable(frame);
      host.stderr.write(`\r${bar}\u001b[K`);
    },
    note(line, kind) {
      if (quiet) return;
      const text = printable(`${kind === "warning" ? `${aside.yellow("warning:")} ` : ""}${visible(line)}\n`);
      host.stderr.write(bar ? ERASE_LINE + text + bar : text);
    },
    result(envelope, command, text) {
      const { data } = envelope;
      const shown = data === null ? "" : dataText(data, command, text, layoutOf(host.stdout), t);
      clear();
      if (shown) host.stdout.write(printable(endLine(shown)));
      const notes = quiet ? [] : noteLines(envelope, isPlan(data, command), aside);
      const lines = [...errorLines(envelope, aside), ...notes];
      const sharesScreen = shown && host.stdout.terminal && host.stderr.terminal;
      tell(sharesScreen && lines.length > 0 ? ["", ...lines] : lines);
    },
    rows(command) {
      const textOf = rowsText(command, layoutOf(host.stdout), t);
      return (items, view) => {
        const shown = textOf(items, view);
        clear();
        host.stdout.write(printable(endLine(shown)));
      };
    },
    layout: () => layoutOf(host.stdout),
    async confirm(data, command, text, signal) {
      const plan = dataText(data, command, text, layoutOf(host.stderr), t);
      const { confirm } = await import("./prompts.ts");
      clear();
      tell([endLine(plan)]);
      return confirm({ host, view: aside, signal });
    },
    async ask(flag, signal) {
      const { ask } = await import("./prompts.ts");
      clear();
      return ask(flag, { host, view: aside, signal });
    },
  };
}
