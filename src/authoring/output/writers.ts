import { compileWriter, type Writer, type WriterOptions } from "../../foundations/codec/writer.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";

// A server answers the same command many times, and compiling costs more than a call.
const compiled = new WeakMap<JsonSchema, Map<string, Writer>>();

export function writerFor(json: JsonSchema, options: WriterOptions): Writer {
  if (options.redact) return compileWriter(json, options);
  const frame = `${options.prefix}${options.suffix}`;
  const writers = compiled.get(json) ?? new Map<string, Writer>();
  const writer = writers.get(frame) ?? compileWriter(json, options);
  compiled.set(json, writers.set(frame, writer));
  return writer;
}
