import type { Envelope } from "../../foundations/contract/envelope.ts";
import type { Failure } from "../../foundations/contract/failure.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import { refused } from "../client/results.ts";
import type { CallOptions } from "../client/types.ts";

export type BackendOptions = Pick<
  CallOptions,
  "dryRun" | "operationId" | "limit" | "cursor" | "signal" | "onProgress" | "approve"
>;

/** A tool as the client's `connect` gives it: an effect is applied only if `approve` accepts its plan. */
export interface Backend {
  manifest: Manifest;
  call(path: readonly string[], input: Record<string, unknown>, options: BackendOptions): Promise<Envelope>;
}

/** A hint to use one of these flags would send a model after an argument that it cannot give. */
const OUT_OF_REACH = /--(?:help|debug|timeout|max-output|yes|expect-plan)(?![\w-])/;

/** The contract's keys alone: a client's result also holds the tool's stderr, which no model should see. */
export function envelopeOf({ schemaVersion, operation, ok, data, error, warnings, meta }: Envelope): Envelope {
  const envelope = { schemaVersion, operation, ok, data, error, warnings } as Envelope;
  if (error?.hint && OUT_OF_REACH.test(error.hint)) {
    const { hint: _, ...rest } = error;
    envelope.error = rest;
  }
  if (meta) envelope.meta = meta;
  return envelope;
}

export const failedWith = (failure: Failure, operation: string, schemaVersion?: string): Envelope =>
  envelopeOf(refused(failure, operation, { schemaVersion }));
