import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "../contract/manifest.ts";
import { ByteSink } from "./byte-sink.ts";
import { type Redact, writeAny, writeNumber, writeString } from "./encode.ts";
import { TooLargeError } from "./errors.ts";
import { refusalError } from "./fault.ts";
import { projection } from "./project.ts";
import { ANY, type Shape, shapeOf } from "./shape.ts";
import { compileSourceCheck, isDescribedWhole } from "./source.ts";
import { compileCheck } from "./validator.ts";
import { compileWalker, type OutputCode, type WalkerOptions } from "./walker.ts";

export { TooLargeError, ValueError } from "./errors.ts";

export interface WriterOptions {
  /** The author's schema. Its library decides what is valid, and applies defaults and transforms. */
  source?: StandardSchemaV1 | undefined;
  /** Applied to every free string and record key. */
  redact?: Redact | undefined;
  /** Constant text around each value. */
  prefix?: string | undefined;
  suffix?: string | undefined;
}

/** Throws ValueError, or TooLargeError once `out.length` would pass `limit`. After a throw, `out.length` is as before. */
export type Writer = (value: unknown, out: ByteSink, limit: number) => void;

/** The levels that the contract may put around a value: an event, its envelope, `data` and `items`. */
const FRAME_DEPTH = 4;

/** Stores constant text eight bytes at a time. UTF-8 without DEL never has the bits of NaN or an infinity. */
function text(constant: string): string {
  const bytes = Buffer.from(`${constant}        `);
  const length = bytes.length - 8;
  let code = `if(p+${length}>o.room)o.grow(p,${length});`;
  if (length === 1) return `${code}o.bytes[p++]=${bytes[0]};`;
  for (let at = 0; at < length; at += 8) code += `o.words.setFloat64(p+${at},${bytes.readDoubleLE(at)},true);`;
  return `${code}p+=${length};`;
}

function outputFor(redacts: boolean): OutputCode {
  return {
    text,
    literal: (value) => text(encodeJson(value)),
    key: (name) => text(`,${encodeJson(name)}:`),
    value(kind, x) {
      if (kind === "any") return `p=writeAny(o,p,${x},d,redact);`;
      return kind === "number" ? `p=writeNumber(o,p,${x});` : `p=writeString(o,p,${redacts ? `redact(${x})` : x});`;
    },
    close: (brackets) => `if(p===s)p++;${text(brackets.slice(1))}o.bytes[s]=${brackets.charCodeAt(0)};`,
  };
}

/** Compiles a function that checks a value and appends its JSON, with only the declared fields, in schema order. */
export function compileWriter(json: JsonSchema, options: WriterOptions = {}): Writer {
  const { source, redact } = options;
  const shape = shapeOf(json, { writing: true });
  if (shape && !source) return compileEncoder(shape, options, "exact");
  if (shape && source) {
    let checked: Writer | undefined;
    const viaLibrary: Writer = (value, out, limit) => {
      checked ??= compileEncoder(shape, options, "none", { prepare: compileSourceCheck(source, json) });
      checked(value, out, limit);
    };
    // The quick way only ever accepts. Whatever it doubts, the library judges.
    return isDescribedWhole(source, json) ? compileEncoder(shape, options, "wary", { viaLibrary }) : viaLibrary;
  }
  const project = projection(json, redact);
  const check = source ? compileSourceCheck(source, json) : compileProjectedCheck(json);
  return compileEncoder(ANY, { ...options, redact: undefined }, "none", { prepare: (value) => project(check(value)) });
}

/** With no library to ask, the JSON Schema judges what would be written. */
function compileProjectedCheck(json: JsonSchema): (value: unknown) => unknown {
  const [project, check] = [projection(json), compileCheck(json)];
  return (value) => {
    check(JSON.parse(encodeJson(project(value))));
    return value;
  };
}

function compileEncoder(
  shape: Shape,
  { redact, prefix = "", suffix = "" }: WriterOptions,
  rules: WalkerOptions["rules"],
  { prepare, viaLibrary }: { prepare?: (value: unknown) => unknown; viaLibrary?: Writer } = {},
): Writer {
  const main = (walkRoot: string): string => `return (function(v,o,limit){
    ${prepare ? "v=prepare(v);" : ""}let p=o.length;o.limit=limit;${text(prefix)}
    if((p=${walkRoot}(v,o,p,${FRAME_DEPTH}))<0)${viaLibrary ? "return viaLibrary(v,o,limit)" : "throw refusalError(v)"};
    ${text(suffix)}if(p>limit)throw new TooLargeError();o.length=p})`;
  const runtime = { writeAny, writeNumber, writeString, refusalError, TooLargeError, redact, prepare, viaLibrary };
  return compileWalker(shape, main, { rules, output: outputFor(redact !== undefined), runtime });
}

/** Most values are small, and making a buffer for each would cost more than encoding it. */
let spareSink: ByteSink | undefined;
const LARGEST_SPARE = 64 * 1024;

/** Encodes a value that has no schema, with the writer's escapes and refusals. */
export function encodeJson(value: unknown): string {
  const out = spareSink ?? new ByteSink(256);
  // A getter in the value, or an interrupt, may encode another meanwhile.
  spareSink = undefined;
  const end = writeAny(out, 0, value, 0);
  if (end < 0) throw refusalError(value);
  const json = out.bytes.toString("utf8", 0, end);
  if (out.room <= LARGEST_SPARE) spareSink = out;
  return json;
}
