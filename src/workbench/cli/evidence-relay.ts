import type { Result } from "../../calling/client/types.ts";
import { type Evidence, type EvidenceOptions, toEvidence } from "../../calling/evidence/index.ts";
import { encodeJson } from "../../foundations/codec/writer.ts";
import type { Envelope } from "../../foundations/contract/envelope.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { RawContext } from "../../index.ts";

/** Room for the label and the longest error code. */
export const LEAST_EVIDENCE_BYTES = 256;

function envelopeFor(evidence: Evidence, { format }: RawContext): Envelope {
  // The tool's own message is untrusted, and belongs inside the evidence alone.
  const error = evidence.error && {
    code: evidence.error.code,
    message: "See the evidence.",
    retryable: evidence.error.retryable,
  };
  const data = format === "text" ? null : evidence;
  return { schemaVersion: "1", operation: "sobre.run", ok: !error, data, error, warnings: [] } as Envelope;
}

/** Ends the run with evidence of a tool's result, shortened until it fits `--max-output`. */
export function relayEvidence(result: Result, options: EvidenceOptions, ctx: RawContext): void {
  const limit = ctx.maxOutput ?? LIMITS.outputBytes;
  const evidence = toEvidence(result, options);
  const envelope = envelopeFor(evidence, ctx);
  const text = ctx.format === "text" ? `${evidence.text.trimEnd()}\n` : undefined;
  if (Buffer.byteLength(text ?? encodeJson(envelope)) > limit) {
    const maxBytes = Math.floor(Buffer.byteLength(evidence.text) * 0.75);
    if (maxBytes < LEAST_EVIDENCE_BYTES) {
      throw failure("OUTPUT_TOO_LARGE", "The evidence does not fit in {limit} bytes.", {
        values: { limit },
      });
    }
    relayEvidence(result, { ...options, maxBytes }, ctx);
    return;
  }
  if (text !== undefined) ctx.takeOver().stdout.write(text);
  ctx.relay(envelope, result.exitCode);
}
