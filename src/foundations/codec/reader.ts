import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Json } from "../contract/envelope.ts";
import type { ItemEvent } from "../contract/events.ts";
import { LIMITS } from "../contract/limits.ts";
import type { JsonSchema } from "../contract/manifest.ts";
import type { Cursor } from "./decode-string.ts";
import { factsOf, isStandardSchema, toJsonSchema } from "./json-schema.ts";
import { isObject } from "./keywords.ts";
import { parseJson } from "./parse.ts";
import { compileParser, type FastParser } from "./parser.ts";
import { ANY, type Shape, shapeOf } from "./shape.ts";
import { compileLibraryCheck } from "./source.ts";
import { compileCheck } from "./validator.ts";

export { JsonError, SchemaError, ValueError } from "./errors.ts";

type Schema = StandardSchemaV1 | JsonSchema | undefined;

export interface ItemReader {
  /** Reads any one line. An item event's data is checked and transformed. Throws JsonError or ValueError. */
  line(bytes: Uint8Array): Json;
  /**
   * Pushes the events of the whole item lines from `start` on, and gives the offset of the first line that it left:
   * another event, a partial line, or one that is odd or wrong. That line is for `line`.
   */
  items(chunk: Buffer, start: number, events: ItemEvent[]): number;
}

export interface EnvelopeReader {
  /** Reads a whole document. Throws JsonError. */
  parse(bytes: Buffer): Json;
  /** Checks and transforms an envelope's data. Throws ValueError. */
  check(data: unknown): unknown;
}

type Check = (data: unknown) => unknown;

function compileDataCheck(schema: Schema): Check {
  if (schema === undefined) return (data) => data;
  if (isStandardSchema(schema)) return compileLibraryCheck(schema);
  const check = compileCheck(toJsonSchema(schema, "output"));
  return (data) => {
    check(data);
    return data;
  };
}

/** What the data looks like as it arrives, and whether to fit that is to pass the schema. */
function arrivingShape(schema: Schema): { shape: Shape; complete: boolean } {
  if (schema === undefined) return { shape: ANY, complete: true };
  if (!isStandardSchema(schema)) return shapeOf(toJsonSchema(schema, "output"));
  try {
    const { shape, complete } = shapeOf(toJsonSchema(schema, "input"));
    return { shape, complete: complete && isExact(schema) };
  } catch {
    // A caller's schema need not have a JSON Schema: it may turn strings into dates, say.
    return { shape: ANY, complete: false };
  }
}

function isExact(schema: StandardSchemaV1): boolean {
  try {
    return factsOf(schema).exact;
  } catch {
    return false;
  }
}

/** A parser for an object with the `fixed` fields and the schema's `data`. Unless it `checksAll`, the data is as it came. */
function compileFrame(schema: Schema, fixed: Record<string, Shape>): FastParser {
  const { shape, complete } = arrivingShape(schema);
  const fields = Object.entries({ ...fixed, data: shape }).map(([name, shape]) => ({ name, shape, required: true }));
  const frame: Shape = [{ kind: "object", fields, patterns: [], rest: ANY, keys: undefined }];
  const vendor = schema && isStandardSchema(schema) ? schema["~standard"].vendor : undefined;
  const countsUnits = vendor === "valibot";
  if (complete) {
    const parser = compileParser(frame, { strips: vendor !== undefined, countsUnits });
    if (parser.checksAll) return parser;
  }
  return { parse: compileParser(frame, { strips: false, countsUnits }).parse, checksAll: false };
}

const cursorOn = (bytes: Buffer): Cursor => ({
  bytes,
  words: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
  at: 0,
});

export function compileItemReader(schema: Schema): ItemReader {
  const check = compileDataCheck(schema);
  const { parse, checksAll } = compileFrame(schema, { type: [{ kind: "literal", values: ["item"] }] });
  let cursor = cursorOn(Buffer.alloc(0));
  return {
    line(bytes) {
      const event = parseJson(bytes, LIMITS.outputDepth);
      if (isObject(event) && event.type === "item") event.data = check(event.data) as Json;
      return event;
    },
    items(chunk, start, events) {
      if (cursor.bytes !== chunk) cursor = cursorOn(chunk);
      // A read past the end of the chunk would make V8 slow every later one, so a partial line is not looked at.
      const end = chunk.lastIndexOf(0x0a);
      while (start < end) {
        const event = parse(cursor, start, 0) as ItemEvent | undefined;
        const lineFeed = chunk[cursor.at] === 0x0d ? cursor.at + 1 : cursor.at;
        if (event === undefined || chunk[lineFeed] !== 0x0a) break;
        try {
          if (!checksAll) event.data = check(event.data);
        } catch {
          break;
        }
        events.push(event);
        start = lineFeed + 1;
      }
      return start;
    },
  };
}

/** Below this size, compiling a parser costs more than it saves. */
const LARGE_DOCUMENT = 256 * 1024;

export function compileEnvelopeReader(schema: Schema): EnvelopeReader {
  const check = compileDataCheck(schema);
  const checked = new WeakSet<object>();
  let parser: FastParser | undefined;
  return {
    parse(bytes) {
      if (bytes.length >= LARGE_DOCUMENT) {
        parser ??= compileFrame(schema, {});
        const cursor = cursorOn(bytes);
        const envelope = parser.parse(cursor, 0, 0) as Record<string, Json> | undefined;
        if (envelope && /^\r?\n?$/.test(bytes.toString("latin1", cursor.at, cursor.at + 3))) {
          if (parser.checksAll && typeof envelope.data === "object" && envelope.data) checked.add(envelope.data);
          return envelope;
        }
      }
      return parseJson(bytes, LIMITS.outputDepth);
    },
    check: (data) => (checked.delete(data as object) ? data : check(data)),
  };
}
