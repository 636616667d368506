import type { Envelope, Json, Meta } from "../../foundations/contract/envelope.ts";
import type { ToolEvent, WarningEvent } from "../../foundations/contract/events.ts";
import type { Failure } from "../../foundations/contract/failure.ts";
import type { Flag } from "../../foundations/contract/flags.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";

/** The part of a list that the caller asked for. */
export interface Paging {
  readonly limit: number | undefined;
  readonly after: string | undefined;
  readonly pageToken: string | undefined;
  nextPage(token: string): void;
  /** The list has no more items. It throws if the cursor's place was not among them. */
  end(): void;
}

/** The error with which a step failed. */
export type Cause = Pick<Failure, "retryable" | "options">;

/** Receives all of a run's output, so that its callers need not know the format or the destination. */
export interface Sink {
  /** Sends `started`, unless it has been sent. Any other event sends it first. */
  start(fields?: Record<string, Json>): void;
  /** Gives a promise when the reader should have a turn. It throws once no more items are wanted. */
  item(item: unknown): void | Promise<void>;
  readonly emitted: number;
  /** For a list. */
  readonly paging: Paging | undefined;
  /** In text mode, writes exactly these bytes to stdout, in place of any view of the data. */
  bytes(chunk: Uint8Array): void | Promise<void>;
  progress(completed: number, total?: number): void;
  /** Takes an event whose own fields are already checked. `failed` makes the result partial, and a step gives its cause there. */
  warn(event: WarningEvent, failed?: boolean | Cause): void;
  log(line: string): void;
  /** Adds to the envelope's `meta`. An `undefined` takes a key out. */
  announce(meta: Meta): void;
  /** The counts in the `completed` event, where they are not those of the items or the progress, and of the failures. */
  count(completed: number, failed?: number): void;
  /** Says that a step has been applied. From then on a failure exits 5 with this data, and a long report is cut. A rollback gives `undefined`. */
  applied(data: (() => unknown) | undefined): void;
  /** Holds this run's data to a looser schema, and not to the author's, because parts of it cannot be known. */
  loosen(change: ((output: JsonSchema) => JsonSchema) | undefined): void;
  /** Writes what is waiting and takes the progress bar away, before a child uses the terminal. */
  yieldTerminal(): void;
  /** In text mode, a run that succeeds exits with this code, and shows no data. */
  exitAs(code: number): void;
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
