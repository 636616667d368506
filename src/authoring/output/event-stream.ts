import type { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { encodeJson } from "../../foundations/codec/writer.ts";
import type { ProgressEvent } from "../../foundations/contract/events.ts";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { Batches } from "./batches.ts";

export function terminalEvent(
  outcome: { exit: number; envelope: ByteSink },
  completed: number,
  failed: number,
): Buffer {
  const finished = outcome.exit === EXIT.ok || outcome.exit === EXIT.partial;
  const head = finished ? `{"type":"completed","completed":${completed},"failed":${failed},` : '{"type":"failed",';
  return Buffer.concat([Buffer.from(`${head}"result":`), outcome.envelope.view(), Buffer.from("}\n")]);
}

/** The lines of `--format ndjson`. Each batch has at most one `progress`, the latest. */
export class EventStream extends Batches {
  #unsent: ProgressEvent | undefined;
  #latest: ProgressEvent | undefined;

  event(event: object): void {
    this.add((text, out) => out.text(text), `${encodeJson(event)}\n`, Number.POSITIVE_INFINITY);
  }

  progress(completed: number, total: number | undefined): void {
    if (this.#latest?.completed === completed && this.#latest.total === total) return;
    const event: ProgressEvent =
      total === undefined ? { type: "progress", completed } : { type: "progress", completed, total };
    if (this.#latest) this.#unsent = event;
    else this.event(event);
    this.#latest = event;
    this.flushSoon();
  }

  override flush(): void {
    const unsent = this.#unsent;
    if (unsent && !this.interrupted) {
      this.#unsent = undefined;
      this.event(unsent);
    }
    super.flush();
  }
}
