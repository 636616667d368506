import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Json } from "../contract/envelope.ts";
import type { ItemEvent } from "../contract/events.ts";
import { LIMITS } from "../contract/limits.ts";
import { isObject, type Subschema } from "../schema/keywords.ts";
import type { Cursor } from "./decode-string.ts";
import { SchemaError } from "./errors.ts";
import { factsOf, isStandardSchema, NOT_A_SCHEMA, toJsonSchema } from "./json-schema.ts";
import { asOutput } from "./output-schema.ts";
import { parseJson } from "./parse.ts";
import { compileParser, type FastParser } from "./parser.ts";
import { ANY, type Shape, shapeOf } from "./shape.ts";
import { compileLibraryCheck } from "./source.ts";
import { compileCheck, compileValidator, FITS_SEVERAL } from "./validator.ts";

export { JsonError, SchemaError, ValueError } from "./errors.ts";

type Schema = StandardSchemaV1 | Subschema | undefined;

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

/** How the data that a schema describes is read. */
interface Reading {
  /** Checks and transforms any data. Throws ValueError. */
  check(data: unknown): unknown;
  /** A parser for an object with the `fixed` fields and `data`. Unless it `checksAll`, the data is as it came. */
  frame(fixed: Record<string, Shape>): { parse: FastParser; checksAll: boolean };
}

function compileFrame(fixed: Record<string, Shape>, data: Shape, strips: boolean): FastParser {
  const fields = Object.entries({ ...fixed, data }).map(([name, shape]) => ({ name, shape, required: true }));
  return compileParser([{ kind: "object", rules: {}, fields, rest: ANY, keys: undefined }], { strips });
}

/** Undefined where there is none: a caller's schema may turn strings into dates, say. */
function whereDescribable<T>(describe: () => T): T | undefined {
  try {
    return describe();
  } catch {
    return undefined;
  }
}

function readingByLibrary(schema: StandardSchemaV1): Reading {
  return {
    check: compileLibraryCheck(schema),
    frame(fixed) {
      const shape = whereDescribable(() => shapeOf(toJsonSchema(schema, "input")));
      const checksAll = shape !== undefined && whereDescribable(() => factsOf(schema).exact) === true;
      const strips = checksAll && schema["~standard"].vendor !== "sobre";
      return { parse: compileFrame(fixed, shape ?? ANY, strips), checksAll };
    },
  };
}

/** The contract tolerates unknown fields, so the schema is read as a tool would have published it. */
function readingByJsonSchema(schema: Subschema): Reading {
  const open = isObject(schema) ? asOutput(schema) : schema;
  const shape = shapeOf(open);
  const checkOpen = compileCheck(open);
  // Opening an object changes what `oneOf`, `not` and `if` make of it, so the schema as given is asked first.
  const faultAsGiven = shape || JSON.stringify(open) === JSON.stringify(schema) ? undefined : compileValidator(schema);
  return {
    check(data) {
      const fault = faultAsGiven?.(data);
      if (fault?.problem === FITS_SEVERAL) throw fault;
      if (fault || !faultAsGiven) checkOpen(data);
      return data;
    },
    frame: (fixed) => ({ parse: compileFrame(fixed, shape ?? ANY, false), checksAll: shape !== undefined }),
  };
}

function readingOf(schema: Schema): Reading {
  if (schema === undefined) {
    return { check: (data) => data, frame: (fixed) => ({ parse: compileFrame(fixed, ANY, false), checksAll: true }) };
  }
  if (typeof schema === "boolean") return readingByJsonSchema(schema);
  if (typeof schema !== "function" && !isObject(schema)) throw new SchemaError(NOT_A_SCHEMA);
  return isStandardSchema(schema) ? readingByLibrary(schema) : readingByJsonSchema(schema);
}

const cursorOn = (bytes: Buffer): Cursor => ({
  bytes,
  words: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
  at: 0,
});

export function compileItemReader(schema: Schema): ItemReader {
  const { check, frame } = readingOf(schema);
  const { parse, checksAll } = frame({ type: [{ kind: "literal", values: ["item"] }] });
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
  const { check, frame } = readingOf(schema);
  const checked = new WeakSet<object>();
  let parser: ReturnType<typeof frame> | undefined;
  return {
    parse(bytes) {
      if (bytes.length >= LARGE_DOCUMENT) {
        parser ??= frame({});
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
