import { compileWriter, type Writer, type WriterOptions } from "../../foundations/codec/writer.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";

// A server answers the same command many times, and compiling costs more than a call.
const compiled = new WeakMap<JsonSchema, Map<string, Writer>>();

/** The redaction of the run that is writing now. Writing is synchronous, so all runs can share the compiled writers. */
let redactNow: WriterOptions["redact"];
const redactForRun = (text: string): string => (redactNow as (text: string) => string)(text);

export function writerFor(json: JsonSchema, options: WriterOptions): Writer {
  const { prefix = "", suffix = "", redact } = options;
  const kind = `${redact ? "redacting" : ""}${prefix}${suffix}`;
  if (!compiled.has(json)) compiled.set(json, new Map());
  const writers = compiled.get(json) as Map<string, Writer>;
  if (!writers.has(kind)) writers.set(kind, compileWriter(json, { ...options, redact: redact && redactForRun }));
  const write = writers.get(kind) as Writer;
  if (!redact) return write;
  return (value, out, limit) => {
    const outer = redactNow;
    redactNow = redact;
    try {
      write(value, out, limit);
    } finally {
      redactNow = outer;
    }
  };
}
