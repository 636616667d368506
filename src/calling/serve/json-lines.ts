import { ByteSink } from "../../foundations/codec/byte-sink.ts";
import { writeAny } from "../../foundations/codec/encode.ts";
import { refusalError } from "../../foundations/codec/fault.ts";

const LINE_FEED = 0x0a;

/** A line of JSON for each value. Making a string of a large answer would take about as long as encoding it. */
export function jsonLines(values: readonly unknown[]): Buffer {
  const out = new ByteSink();
  let at = 0;
  for (const value of values) {
    at = writeAny(out, at, value, 0);
    if (at < 0) throw refusalError(value);
    if (at >= out.room) out.grow(at, 1);
    out.bytes[at++] = LINE_FEED;
  }
  return out.bytes.subarray(0, at);
}
