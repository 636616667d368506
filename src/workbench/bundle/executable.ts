// The built file is valid both as CommonJS and as an ES module: a short loader, and its parts as comments.
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { brotliCompressSync, constants } from "node:zlib";
import type { Bundle } from "./bundle.ts";
import { type Chunk, ENTRY } from "./link.ts";
import { loader } from "./loader.ts";

/** `@bun` keeps Bun from rewriting the file, which would drop the comments that carry it. */
const HEADER = "#!/usr/bin/env node\n// @bun\n// Made by sobre build, format 1. Do not edit.\n";

/** Below this, loading zlib costs the runs that need a chunk more than its length costs the others. */
const COMPRESSED_FROM = 16 * 1024;

export const isBuilt = (content: Buffer): boolean =>
  /^#!.*\r?\n(?:.*\r?\n)?\/\/ Made by sobre build,/.test(content.toString("latin1", 0, 1024));

const carrier = (bytes: Buffer): string => `()=>{//${bytes.toString("base64")}\n}`;

function compressed(bytes: Buffer): string {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_SIZE_HINT]: bytes.length };
  return `bytes:${carrier(brotliCompressSync(bytes, { params }))},compressed:true`;
}

/** V8 compiles a function when it is first called, and building must not run the tool, so it is told to compile all. */
function codeCache(id: string, source: string): Buffer {
  let script: Script;
  setFlagsFromString("--no-lazy");
  try {
    script = new Script(source, { filename: id });
  } finally {
    // A cache records the flags of the moment, and is refused under any others.
    setFlagsFromString("--lazy");
  }
  return script.createCachedData();
}

function part({ id, source, eager }: Chunk): string {
  const bytes = Buffer.from(source);
  if (eager) return `bytes:${carrier(bytes)},cache:${carrier(codeCache(id, source))}`;
  return bytes.length < COMPRESSED_FROM ? `bytes:${carrier(bytes)}` : compressed(bytes);
}

/** One character outside ASCII would make Node.js decode the whole file the slow way. */
function asComment(text: string): string {
  const ascii = text
    .replaceAll("©", "(c)")
    .replace(/[^\n\t\r -~]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  return `${ascii.replace(/^|\r\n?|\n/g, "\n// ")}\n`;
}

export function executable({ chunks, addon, notices }: Bundle): Buffer {
  const parts = chunks.map((chunk) => `${JSON.stringify(chunk.id)}:{${part(chunk)}}`);
  if (addon) parts.push(`${JSON.stringify(addon.id)}:{${compressed(readFileSync(addon.path))},native:true}`);
  const engine = `${process.version} ${process.platform} ${process.arch}`;
  const contents = `{entry:"./${ENTRY}",engine:"${engine}",parts:{\n${parts.join(",\n")}\n}}`;
  const path = 'typeof __filename==="string"?__filename:undefined';
  return Buffer.from(
    `${HEADER}(${loader})(${contents},${path},(id,options)=>import(id,options));\n${asComment(notices)}`,
  );
}
