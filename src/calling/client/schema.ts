import {
  compileEnvelopeReader,
  compileItemReader,
  type EnvelopeReader,
  type ItemReader,
} from "../../foundations/codec/reader.ts";
import type { Schema } from "./types.ts";

/** A WeakMap's keys must be objects, so these replace `true`, `false` and a missing schema. */
const STAND_INS = { undefined: {}, true: {}, false: {} };

function remembered<Reader>(compile: (schema: Schema | undefined) => Reader): (schema: Schema | undefined) => Reader {
  const readers = new WeakMap<object, Reader>();
  return (schema) => {
    const key = Object(schema) === schema ? (schema as object) : STAND_INS[`${schema ?? undefined}` as "undefined"];
    if (!readers.has(key)) readers.set(key, compile(schema ?? undefined));
    return readers.get(key) as Reader;
  };
}

export const envelopeReaderFor: (schema: Schema | undefined) => EnvelopeReader = remembered(compileEnvelopeReader);
export const itemReaderFor: (schema: Schema | undefined) => ItemReader = remembered(compileItemReader);
