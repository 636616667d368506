import { encodeJson } from "../../foundations/codec/writer.ts";
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import { cancellation } from "../output/errors.ts";
import { terminalEvent } from "../output/event-stream.ts";
import { rehearse } from "../output/outcome.ts";
import type { Run } from "../tool/run.ts";

export type Cause = "CANCELLED" | "TIMEOUT" | "INTERNAL";

/** Endings written out in advance, for a watchdog or a supervisor to deliver if the run's own thread never can. */
export interface LastWords extends Record<Cause, string> {
  /** They go to stdout, not to stderr. */
  machine: boolean;
  /** The `started` line, for a stream that has not begun. */
  opening: string;
}

export function lastWordsOf(run: Run): LastWords {
  const machine = run.options.format !== "text";
  const say = (reason: Failure): string => {
    const outcome = rehearse(run, reason);
    if (run.stream) return terminalEvent(outcome, 0, 0).toString();
    return machine ? `${outcome.envelope.view()}\n` : `error: ${reason.code}: ${outcome.error?.message}\n`;
  };
  return {
    machine,
    opening: run.stream ? `${encodeJson(run.startedEvent())}\n` : "",
    CANCELLED: say(cancellation()),
    TIMEOUT: say(run.timedOut()),
    INTERNAL: say(failure("INTERNAL", "The tool's process crashed.")),
  };
}
