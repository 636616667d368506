import type { ItemReader } from "../../foundations/codec/reader.ts";
import type { Envelope } from "../../foundations/contract/envelope.ts";
import type {
  CompletedEvent,
  FailedEvent,
  ItemEvent,
  StartedEvent,
  ToolEvent,
} from "../../foundations/contract/events.ts";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Exit } from "../../foundations/process/child.ts";
import { refusal } from "./errors.ts";
import { operationOf, type ToolRequest } from "./request.ts";
import { excerpt, printable } from "./results.ts";
import { eventShape } from "./shapes.ts";
import type { JobEvent } from "./types.ts";
import { checkVersion, unreadable } from "./verdict.ts";

const PASSED_AT_ONCE = new Set(["started", "progress", "item", "warning"]);

/** Items are bounded by bytes. Other lines are small and slow to read, so a flood of them is cut off by its count. */
const FLOOD = { lines: 1_000_000, morePerSecond: 1000 };

const isBlank = (line: Buffer): boolean => line.length <= 8 && line.toString().trim() === "";
const isLast = (event: ToolEvent): event is CompletedEvent | FailedEvent =>
  event.type === "completed" || event.type === "failed";

/** Turns the lines of one stream into checked events. Its methods throw a `Failure` for a line that breaks a rule. */
export class Decoder {
  /** It is held back until the exit code has confirmed it. */
  last: CompletedEvent | FailedEvent | undefined;
  started: StartedEvent | undefined;
  readonly #warnings: string[] = [];
  #linesSinceItem = 0;
  readonly #began = performance.now();
  readonly #request: ToolRequest;
  readonly #reader: ItemReader;

  constructor(request: ToolRequest) {
    this.#request = request;
    this.#reader = request.item();
  }

  /** Adds the events of a block of whole lines to `events`. Those before a bad line stay there. */
  decode(block: Buffer, events: JobEvent[]): void {
    for (let at = 0; at < block.length; ) {
      const start = this.last ? at : this.#reader.items(block, at, events as ItemEvent[]);
      if (start > at) this.#linesSinceItem = 0;
      const line = block.subarray(start, block.indexOf(0x0a, start) + 1 || start);
      at = start + line.length;
      const event = isBlank(line) ? undefined : this.#read(line);
      this.#linesSinceItem = event?.type === "item" ? 0 : this.#linesSinceItem + 1;
      if (event && this.#note(event)) events.push(event);
    }
    this.#refuseFlood();
  }

  #refuseFlood(): void {
    const seconds = (performance.now() - this.#began) / 1000;
    const isFlood = this.#linesSinceItem > FLOOD.lines + seconds * FLOOD.morePerSecond;
    if (!isFlood || this.#request.settings.maxBytes !== undefined) return;
    throw refusal("OUTPUT_TOO_LARGE", "The tool wrote more than {limit} lines in a row with no item.", {
      values: { limit: FLOOD.lines },
    });
  }

  /** The envelope of the stream, given what followed its last newline. */
  finish(rest: Buffer, exit: Exit | undefined): Envelope {
    if (!isBlank(rest)) this.#readUnfinished(rest);
    const { last } = this;
    if (!last) {
      const ending = exit ? `The tool exited ${exit.exitCode}` : "The answer ended";
      throw refusal("INCOMPLETE_STREAM", "{ending} with no completed or failed event.", { values: { ending } });
    }
    const exitCode = exit?.exitCode;
    if (exit && (last.type === "completed") !== (exitCode === EXIT.ok || exitCode === EXIT.partial)) {
      const values = { type: last.type, exitCode: exit.exitCode };
      throw refusal("CONTRACT_VIOLATION", "The tool sent a {type} event and exited {exitCode}.", { values });
    }
    return last.result ?? this.#impliedEnvelope(last, exitCode);
  }

  #read(line: Buffer): ToolEvent {
    if (this.last) {
      const values = { type: this.last.type, text: excerpt(line) };
      throw refusal("CONTRACT_VIOLATION", "The tool wrote more after its {type} event: {text}", { values });
    }
    let event: unknown;
    try {
      event = this.#reader.line(line);
    } catch (error) {
      throw unreadable(error, line);
    }
    const problem = eventShape(event);
    if (!problem) return event as ToolEvent;
    const values = { problem: printable(problem), text: excerpt(line) };
    throw refusal("CONTRACT_VIOLATION", "A line is not an event ({problem}): {text}", { values });
  }

  /** Only a last event can do without its newline: nothing else shows that the tool did not die mid-line. */
  #readUnfinished(rest: Buffer): void {
    try {
      const event = this.#read(rest);
      if (isLast(event)) this.last = event;
    } catch (error) {
      if (this.last) throw error;
    }
    if (!this.last) throw refusal("INCOMPLETE_STREAM", "The tool's output ends in the middle of a line.");
  }

  /** Tells whether the event is to be passed on now. An unknown type never is, so a tool cannot forge `stderr`. */
  #note(event: ToolEvent): boolean {
    if (isLast(event)) this.last = event;
    if (event.type === "started") {
      if (this.started) throw refusal("CONTRACT_VIOLATION", "The tool sent a second started event.");
      this.started = event;
      if (event.schemaVersion !== undefined) checkVersion(event.schemaVersion, this.#request);
    }
    if (event.type === "warning" && this.#warnings.length < LIMITS.warnings) {
      this.#warnings.push(event.message ? `${event.code}: ${event.message.slice(0, 1000)}` : event.code);
    }
    return PASSED_AT_ONCE.has(event.type);
  }

  /** What the short form of a last event, which has no `result`, amounts to. */
  #impliedEnvelope(last: CompletedEvent | FailedEvent, exitCode: number | undefined): Envelope {
    const operationId = this.started?.operationId;
    const frame = {
      schemaVersion: this.#request.schemaVersion ?? "1",
      operation: this.started?.operation ?? operationOf(this.#request),
      data: null,
      warnings: this.#warnings,
      ...(operationId && { meta: { operationId } }),
    };
    if (last.type === "failed") {
      const message = "The tool failed without saying why.";
      return { ...frame, ok: false, error: { code: "INTERNAL", message, retryable: false } };
    }
    const message = `${last.completed} completed and ${last.failed} failed.`;
    if (exitCode === undefined ? last.failed > 0 : exitCode === EXIT.partial) {
      return { ...frame, ok: false, error: { code: "PARTIAL_RESULT", message, retryable: false } };
    }
    if (last.failed > 0) frame.warnings.push(`PARTIAL_RESULT: ${message}`);
    return { ...frame, ok: true, error: null };
  }
}
