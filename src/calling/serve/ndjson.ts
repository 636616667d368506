// A call's events as the body of a response.
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { HTTP } from "../../foundations/contract/http.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import type { EventSink } from "../client/events.ts";
import type { GatewayAnswer } from "../gateway/order.ts";
import { envelopeOf, headersOf, type Outgoing, statusOf } from "./http.ts";
import { jsonLines } from "./json-lines.ts";

/** The status is sent this long after the first event, so that a call that fails at once has its own. */
const STATUS_WAIT_MS = 50;
const WAITING_BYTES = 256 * 1024;

export function streamed(
  command: CommandManifest,
  gone: AbortSignal,
  call: (sink: EventSink) => Promise<GatewayAnswer>,
): Promise<Outgoing> {
  let queue!: ReadableStreamDefaultController<Uint8Array>;
  let isOpen = true;
  const held: (() => void)[] = [];
  const release = (): void => {
    for (const resume of held.splice(0)) resume();
  };
  // An effect runs on without its reader.
  const leave = (): void => {
    isOpen = false;
    release();
  };
  gone.addEventListener("abort", leave);
  const start = (controller: typeof queue): void => {
    queue = controller;
  };
  const source = { start, pull: release, cancel: leave };
  const body = new ReadableStream<Uint8Array>(source, new ByteLengthQueuingStrategy({ highWaterMark: WAITING_BYTES }));

  const started = { type: "started", schemaVersion: command.schemaVersion, operation: command.operation };
  let hasStarted = false;
  let counts = { completed: 0, failed: 0 };
  function write(events: { type: string; result?: unknown }[]): void {
    const lines = events.filter(({ type }) => type !== "started");
    if (!hasStarted) lines.unshift(events[0]?.type === "started" ? { ...started, ...events[0] } : started);
    hasStarted = true;
    if (isOpen && lines.length > 0) queue.enqueue(jsonLines(lines));
  }

  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const sink: EventSink = (events) => {
      const last = events.at(-1);
      if (last?.type === "completed") counts = { completed: last.completed, failed: last.failed };
      const own = events.filter(({ type }) => type !== "stderr" && type !== "completed" && type !== "failed");
      if (own.length === 0) return undefined;
      write(own);
      const headers = { "content-type": HTTP.ndjson, "cache-control": "no-store" };
      timer ??= setTimeout(() => resolve({ status: 200, headers, body }), STATUS_WAIT_MS);
      return isOpen && (queue.desiredSize ?? 0) <= 0 ? new Promise((resume) => held.push(resume)) : undefined;
    };
    call(sink)
      .then((answer) => {
        const result = envelopeOf(answer);
        const hasCompleted = answer.exitCode === EXIT.ok || answer.exitCode === EXIT.partial;
        write([hasCompleted ? { type: "completed", ...counts, result } : { type: "failed", result }]);
        resolve({ status: statusOf(answer), headers: headersOf(answer, HTTP.ndjson), body });
      }, reject)
      .finally(() => {
        clearTimeout(timer);
        gone.removeEventListener("abort", leave);
        if (isOpen) queue.close();
      });
  });
}
