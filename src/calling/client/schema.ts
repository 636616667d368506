import {
  compileEnvelopeReader,
  compileItemReader,
  type EnvelopeReader,
  type ItemReader,
} from "../../foundations/codec/reader.ts";
import type { Schema } from "./types.ts";

const NO_SCHEMA = {};

function remembered<Reader>(compile: (schema: Schema | undefined) => Reader): (schema: Schema | undefined) => Reader {
  const readers = new WeakMap<Schema, Reader>();
  return (schema) => {
    const reader = readers.get(schema ?? NO_SCHEMA) ?? compile(schema);
    readers.set(schema ?? NO_SCHEMA, reader);
    return reader;
  };
}

export const envelopeReaderFor: (schema: Schema | undefined) => EnvelopeReader = remembered(compileEnvelopeReader);
export const itemReaderFor: (schema: Schema | undefined) => ItemReader = remembered(compileItemReader);
