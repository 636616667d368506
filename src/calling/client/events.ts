import { LIMITS } from "../../foundations/contract/limits.ts";
import { LineSplitter } from "../../foundations/process/lines.ts";
import { Decoder } from "./decoder.ts";
import { refusal } from "./errors.ts";
import type { Exchange } from "./exchange.ts";
import { refusalOf } from "./results.ts";
import type { JobEvent, Result } from "./types.ts";
import { judge, tooMuchOutput } from "./verdict.ts";

const STREAM_BYTES = 1024 ** 3;

/** Takes events that were read from `bytes` of output. A returned promise holds back the reading of more. */
export type EventSink = (events: JobEvent[], bytes: number) => Promise<void> | undefined;

/** Runs a tool with `--format ndjson`, and hands over its events a chunk at a time. */
export async function readEvents(exchange: Exchange, sink: EventSink): Promise<Result> {
  const { maxBytes = STREAM_BYTES, maxLineBytes = LIMITS.outputBytes } = exchange.request.settings;
  const lines = new LineSplitter(maxLineBytes, "stop");
  const decoder = new Decoder(exchange.request);
  let bytesRead = 0;

  function pass(events: JobEvent[], bytes: number): void {
    // A tool that is being ended is read without pause, so nothing more of it may be queued.
    const full = events.length > 0 && !exchange.failure && sink(events, bytes);
    if (full) exchange.holdUntil(full);
  }

  await exchange.run("ndjson", {
    onStdout(chunk) {
      const events: JobEvent[] = [];
      let bytes = 0;
      try {
        for (const block of lines.push(chunk.subarray(0, maxBytes - bytesRead))) {
          bytes += block.length;
          decoder.decode(block, events);
        }
      } finally {
        pass(events, bytes);
      }
      bytesRead += chunk.length;
      if (bytesRead > maxBytes) throw tooMuchOutput(maxBytes);
      if (lines.overflowed) {
        const values = { limit: maxLineBytes };
        throw refusal("OUTPUT_TOO_LARGE", "The tool wrote a line of more than {limit} bytes.", { values });
      }
    },
    onStderrLines: (texts, bytes) =>
      pass(
        texts.map((line) => ({ type: "stderr", line })),
        bytes,
      ),
    isComplete: () => decoder.last !== undefined,
  });

  const result = judge(exchange, () => decoder.finish(lines.rest(), exchange.exit));
  const { last, started } = decoder;
  if (started?.operationId) result.meta = { operationId: started.operationId, ...result.meta };
  if (last && !refusalOf(result)) {
    if (last.result) last.result.data = result.data;
    sink([last], 0);
  }
  return result;
}
