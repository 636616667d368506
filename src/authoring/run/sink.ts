import type { Envelope, Json, Meta } from "../../foundations/contract/envelope.ts";
import type { ToolEvent, WarningEvent } from "../../foundations/contract/events.ts";
import type { Flag } from "../../foundations/contract/flags.ts";

/** Takes all that a run has to say. Whoever calls it need not know the format, or who is listening. */
export interface Sink {
  /** Sends `started`, unless it has been sent. Any other event sends it first. */
  start(fields?: Record<string, Json>): void;
  /** Gives a promise when the reader should have a turn. It throws once no more items are wanted. */
  item(item: unknown): void | Promise<void>;
  progress(completed: number, total?: number): void;
  /** Takes an event whose own fields are already checked. `failed` makes the result partial. */
  warn(event: WarningEvent, failed?: boolean): void;
  log(line: string): void;
  /** Adds to the envelope's `meta`. An `undefined` takes a key out. */
  announce(meta: Meta): void;
  /** The count in the `completed` event, where it is neither the items sent nor the last progress. */
  count(completed: number): void;
  /** Says that a step has been applied. From then on a failure exits 5 with this data, and a long report is cut. */
  applied(data: () => unknown): void;
  /** Shows a dry run's data to a person and asks whether to go on. It gives nothing if nobody can be asked. */
  confirm(data: unknown): Promise<boolean | undefined>;
  /** Asks a person for a missing input. It gives nothing if nobody can be asked, or nothing was typed. */
  ask(flag: Flag): Promise<string | undefined>;
  /** Sends another tool's event as it is. Its `started` stands for this run's, and so do its final counts. */
  forward(event: ToolEvent): void;
  /** Ends with another tool's envelope and exit code, if the handler then returns. */
  relay(envelope: Envelope, exitCode: number): void;
  /** Hands over stdout, for a protocol or a script. Only a failure is reported after this, on stderr. */
  takeOver(): (chunk: string | Uint8Array) => void;
}
