import { visible } from "../../foundations/display/visible.ts";
import type { Run } from "../tool/run.ts";
import type { Outcome } from "./outcome.ts";

/** The far end of a run. Every method is synchronous, because exit hooks write endings. */
export interface Renderer {
  progress?(completed: number, total: number | undefined): void;
  /** Takes anything drawn in place off the terminal, before other output arrives. */
  clear?(): void;
  note(line: string, kind: "log" | "warning"): void;
  end(outcome: Outcome): void;
}

const ERROR_LINE_LENGTH = 2000;

/** Serves `json` and `ndjson`, and text mode until its views have loaded. */
export function plainRenderer(run: Run): Renderer {
  const say = (line: string): void => run.host.stderr.write(`${visible(line)}\n`);
  return {
    note(line, kind) {
      if (!run.options.quiet) say(kind === "warning" ? `warning: ${line}` : line);
    },
    end(outcome) {
      const { error, envelope } = outcome;
      if (run.stream) run.stream.end(outcome, run.completedCount, run.failed);
      else if (run.options.format === "json" && !run.takenOver) {
        envelope.text("\n");
        run.write(envelope.view());
      }
      if (!error || run.readerGone) return;
      say(`error: ${error.code}: ${error.message}`.slice(0, ERROR_LINE_LENGTH));
      if (error.hint && run.options.format === "text") say(`hint: ${error.hint}`);
    },
  };
}
