import { inspect } from "node:util";
import type { Flag } from "../../foundations/contract/flags.ts";
import { visible } from "../../foundations/display/visible.ts";
import type { Call } from "../declaration/model.ts";
import type { Batches } from "./batches.ts";
import type { Outcome } from "./outcome.ts";
import type { Subject } from "./subject.ts";

/** What a person sees of a run. Only the questions are asynchronous, because exit hooks write endings. */
export interface Renderer {
  progress?(completed: number, total: number | undefined, subject: Subject): void;
  /** Takes anything drawn in place off the terminal, before other output arrives. */
  clear?(): void;
  note(line: string, kind: "log" | "warning"): void;
  /** Where a list's items go, if they can be shown as they come. */
  rows?(call: Call): Batches | undefined;
  end(outcome: Outcome, subject: Subject, showsData: boolean): void;
  confirm?(data: unknown, subject: Subject, signal: AbortSignal): Promise<boolean>;
  ask?(flag: Flag, signal: AbortSignal): Promise<string | undefined>;
}

const ERROR_LINE_LENGTH = 2000;

export function debug({ options, host, secrets }: Subject, thrown: unknown): void {
  if (options.debug) host.stderr.write(`${secrets.redact(inspect(thrown))}\n`);
}

/** Serves stderr in machine mode, and in text mode until its views have loaded. */
export function plainRenderer({ host, options }: Subject): Renderer {
  const say = (line: string): void => host.stderr.write(`${visible(line)}\n`);
  const isRepetition = (): boolean => options.format !== "text" && host.oneReader === true;
  return {
    note(line, kind) {
      if (!options.quiet && !(kind === "warning" && isRepetition())) {
        say(kind === "warning" ? `warning: ${line}` : line);
      }
    },
    end({ error }) {
      if (!error || isRepetition()) return;
      say(`error: ${error.code}: ${error.message}`.slice(0, ERROR_LINE_LENGTH));
      if (error.hint && options.format === "text") say(`hint: ${error.hint}`);
    },
  };
}
