import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonSchema } from "../contract/manifest.ts";
import { ByteSink } from "./byte-sink.ts";
import { type Redact, writeAny, writeNumber, writeString } from "./encode.ts";
import { TooLargeError } from "./errors.ts";
import { refusalError } from "./fault.ts";
import { compileGeneralCheck } from "./general-check.ts";
import { shapeOf } from "./shape.ts";
import { compileSourceStep } from "./source.ts";
import { compileWalker, type Output } from "./walker.ts";

export { TooLargeError, ValueError } from "./errors.ts";

export interface WriterOptions {
  /** The author's schema. Its refinements, defaults and transforms apply where the JSON Schema cannot say them. */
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

function outputFor(redacts: boolean): Output {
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
  const { source, redact, prefix = "", suffix = "" } = options;
  const { shape, complete } = shapeOf(json, { writing: true });
  const step = source && compileSourceStep(source, json, complete);
  return compileWalker<Writer>(
    shape,
    (walkRoot) => `return (function(v,o,limit){
      ${step ? "v=step(v);" : ""}let p=o.length;o.limit=limit;${text(prefix)}
      const s=p;p=${walkRoot}(v,o,p,${FRAME_DEPTH});if(p<0)throw refusalError(p,v);
      ${complete || source ? "" : 'checkRest(JSON.parse(o.bytes.toString("utf8",s,p)));'}
      ${text(suffix)}if(p>limit)throw new TooLargeError();o.length=p})`,
    {
      output: outputFor(redact !== undefined),
      countsUnits: !step && source?.["~standard"].vendor === "valibot",
      runtime: {
        ...{ writeAny, writeNumber, writeString, refusalError, TooLargeError, redact, step },
        checkRest: complete || source ? undefined : compileGeneralCheck(json),
      },
    },
  );
}

/** Encodes a value that has no schema, with the writer's escapes and refusals. */
export function encodeJson(value: unknown): string {
  const out = new ByteSink(256);
  const end = writeAny(out, 0, value, 0);
  if (end < 0) throw refusalError(end, value);
  return out.bytes.toString("utf8", 0, end);
}
