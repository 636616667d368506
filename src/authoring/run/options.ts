import type { Format } from "../../foundations/contract/envelope.ts";

/** The standard flags, for a call that has no command line. */
export interface CallOptions {
  dryRun?: boolean;
  expectPlan?: string;
  yes?: boolean;
  operationId?: string;
  limit?: number | "all";
  /** For a content command: a new file to write it to. */
  output?: string;
  cursor?: string;
  fields?: string[];
  schemaVersion?: string;
  timeoutMs?: number;
  maxOutput?: number;
  signal?: AbortSignal;
  onProgress?(completed: number, total: number | undefined): void;
}

export interface RunOptions extends CallOptions {
  format: Format;
  quiet: boolean;
  debug: boolean;
  noColor?: boolean;
  lang?: string;
  input?: string;
  config?: string;
}
