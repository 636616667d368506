import { flagValue } from "./argv.ts";
import { audited } from "./audit.ts";
import { readDocument } from "./document.ts";
import { readEvents } from "./events.ts";
import { RunningJob } from "./job.ts";
import { checkOptions } from "./options.ts";
import { makeRequest, operationOf, type ToolRequest } from "./request.ts";
import { type ExchangeReader, withRetries } from "./retry.ts";
import type { Checked, Job, Result, RunOptions, Schema, StreamOptions } from "./types.ts";

function perform(request: ToolRequest, read: ExchangeReader): Promise<Result> {
  const { argv, schemaVersion, settings } = request;
  const operationId = flagValue(argv, "operation-id");
  // stdin is left out of the digest, because it is where secrets go.
  const facts = { operation: operationOf(request), schemaVersion, operationId, input: argv };
  // A command line does not tell whether it has effects, so each one is announced.
  return audited(settings.audit, facts, (announce) => {
    announce();
    return withRetries(request, read);
  });
}

export const runRequest = (request: ToolRequest): Promise<Result> => perform(request, readDocument);

export function streamRequest(request: ToolRequest): Job {
  return new RunningJob((sink, signal) => {
    const settings = { ...request.settings, signal, retries: 0 };
    return perform({ ...request, settings }, (exchange) => readEvents(exchange, sink));
  }, request.settings.signal);
}

/** Runs a tool without a shell, and gives its validated envelope. A tool's faults never make it reject. */
export async function run<Output extends Schema>(
  argv: readonly string[],
  options: RunOptions<Output> = {},
): Promise<Result<Checked<Output>>> {
  checkOptions("run", options);
  return runRequest(makeRequest(argv, options)) as Promise<Result<Checked<Output>>>;
}

/** Starts a tool, and gives its validated events as they come. It is never retried: events cannot be taken back. */
export function stream<Output extends Schema, Item extends Schema>(
  argv: readonly string[],
  options: StreamOptions<Output, Item> = {},
): Job<Checked<Output>, Checked<Item>> {
  checkOptions("stream", options);
  return streamRequest(makeRequest(argv, options)) as Job<Checked<Output>, Checked<Item>>;
}
