import { encodeJson } from "../../foundations/codec/writer.ts";
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import { cancellation } from "../run/failures.ts";
import type { LastWords } from "../run/host.ts";
import { terminalEvent } from "./event-stream.ts";
import { rehearse, startedEvent, type Tally } from "./outcome.ts";

export function lastWordsOf(tally: Tally, streaming: boolean, timedOut: Failure): LastWords {
  const machine = tally.subject.options.format !== "text";
  const say = (reason: Failure): string => {
    const outcome = rehearse(tally, reason);
    if (streaming) return terminalEvent(outcome, 0, 0).toString();
    return machine ? `${outcome.envelope.view()}\n` : `error: ${reason.code}: ${outcome.error?.message}\n`;
  };
  return {
    machine,
    opening: streaming ? `${encodeJson(startedEvent(tally))}\n` : "",
    CANCELLED: say(cancellation()),
    TIMEOUT: say(timedOut),
    INTERNAL: say(failure("INTERNAL", "The tool's process crashed.")),
  };
}
