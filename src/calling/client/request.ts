import { basename } from "node:path";
import type { EnvelopeReader, ItemReader } from "../../foundations/codec/reader.ts";
import { flagValue, withFlags } from "./argv.ts";
import { type Launcher, type LaunchSettings, startProcess } from "./launch.ts";
import { checkArgv } from "./options.ts";
import { envelopeReaderFor, itemReaderFor } from "./schema.ts";
import type { StreamOptions } from "./types.ts";

const DEFAULT_TIMEOUT_MS = 60_000;

/** One command line with everything that its answer is held to. */
export interface ToolRequest extends LaunchSettings {
  argv: readonly string[];
  launch: Launcher;
  timeout: number;
  /** Undefined when any will do. */
  schemaVersion: string | undefined;
  /** The operation that must answer, when the manifest says which. */
  operation: string | undefined;
  output: EnvelopeReader;
  /** What `output` was compiled from. */
  outputSchema: unknown;
  /** Compiled on demand, since a call for one document has no use for it. */
  item: () => ItemReader;
}

/** What a manifest adds to a caller's options. */
export interface RequestOptions extends StreamOptions {
  operation?: string;
}

/** The parts of a request that a manifest can supply in place of a caller's options. */
interface Particulars
  extends Pick<RequestOptions, "stdin" | "timeout" | "output" | "item" | "schemaVersion" | "operation"> {
  variables?: readonly string[];
  onlyReads?: boolean;
}

export function makeRequest(
  argv: readonly string[],
  options: RequestOptions,
  given: Particulars = options,
): ToolRequest {
  checkArgv(argv);
  const asked = flagValue(argv, "schema-version");
  const wanted = options.schemaVersion?.toString();
  // A schema that cannot be used is reported before anything runs.
  if (given.item !== undefined) itemReaderFor(given.item);
  return {
    argv: asked === undefined && wanted !== undefined ? withFlags(argv, { "schema-version": wanted }) : argv,
    settings: options,
    launch: startProcess,
    variables: given.variables ?? [],
    onlyReads: given.onlyReads,
    stdin: given.stdin,
    timeout: given.timeout ?? DEFAULT_TIMEOUT_MS,
    schemaVersion: given.schemaVersion?.toString() ?? asked ?? "1",
    operation: given.operation,
    output: envelopeReaderFor(given.output),
    outputSchema: given.output,
    item: () => itemReaderFor(given.item),
  };
}

/** The name under which a failure is reported when the tool gave none. */
export const operationOf = (request: Pick<ToolRequest, "argv" | "operation">): string =>
  request.operation ?? basename(request.argv[0] ?? "");
