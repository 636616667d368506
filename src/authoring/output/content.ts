import { isUtf8 } from "node:buffer";
import { StringDecoder } from "node:string_decoder";
import { TooLargeError } from "../../foundations/codec/writer.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { visibleLines } from "../../foundations/display/visible.ts";
import type { Run } from "../declaration/model.ts";
import { type Outlet, toFile } from "./content-file.ts";
import { toOutputFailure } from "./errors.ts";
import { maxOutputOf } from "./subject.ts";
import { REDACTED } from "./warnings.ts";

type Piece = string | Uint8Array;
/** What a content command's handler gives: the whole, or its pieces, as a stream or a generator has them. */
export type Content = Piece | Iterable<Piece> | AsyncIterable<Piece>;

const TEXTUAL = /^text\/|[/+](?:json|xml|yaml|toml|javascript|sql|x-ndjson|x-sh)(?:;|$)|;\s*charset=utf-8/i;
const EVENT_BYTES = 48 * 1024;
/** JSON spells a control character in six bytes. */
const WORST_ESCAPE = 6;
const EVENT_FRAME_BYTES = 48;
/** How much may pass before timers and signals get a turn. */
const TURN_BYTES = 1024 * 1024;

const encoded = (bytes: Buffer, textual: boolean): object =>
  textual && isUtf8(bytes) ? { text: bytes.toString() } : { base64: bytes.toString("base64") };

function toTerminal({ sink }: Run): Outlet {
  const decoder = new StringDecoder();
  let held = "";
  const show = (text: string): void | Promise<void> =>
    sink.bytes(Buffer.from(visibleLines(text.replaceAll("\r\n", "\n"))));
  return {
    write(chunk) {
      const text = held + decoder.write(chunk);
      held = text.endsWith("\r") ? "\r" : "";
      return show(text.slice(0, text.length - held.length));
    },
    end: () => void show(held + decoder.end()),
  };
}

function toEnvelope({ call }: Run, textual: boolean): Outlet {
  const limit = maxOutputOf(call);
  const chunks: Buffer[] = [];
  let size = 0;
  return {
    write(chunk) {
      size += chunk.length;
      if (size > limit) throw toOutputFailure(new TooLargeError(), "result", call);
      chunks.push(Buffer.from(chunk));
    },
    end: () => encoded(Buffer.concat(chunks), textual),
  };
}

/** How much of `bytes` is left once a UTF-8 character that has begun but not ended is taken off. */
function wholeCharacters(bytes: Buffer): number {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const leadingOnes = Math.clz32(~(bytes[bytes.length - back] as number) << 24);
    if (leadingOnes !== 1) return leadingOnes > back ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

function toEvents({ call, sink }: Run, textual: boolean): Outlet {
  const most = Math.max(4, Math.min(EVENT_BYTES, Math.floor((maxOutputOf(call) - EVENT_FRAME_BYTES) / WORST_ESCAPE)));
  let held = Buffer.alloc(0);
  return {
    async write(chunk) {
      let rest = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
      for (;;) {
        const size = textual ? wholeCharacters(rest.subarray(0, most)) : Math.min(most, rest.length);
        if (size === 0) break;
        await sink.item(encoded(rest.subarray(0, size), textual));
        rest = rest.subarray(size);
      }
      held = Buffer.from(rest);
    },
    end: () => void (held.length > 0 && sink.item(encoded(held, textual))),
  };
}

function outletFor(run: Run, textual: boolean): Outlet {
  const { options, host } = run.call;
  if (options.output !== undefined) return toFile(run, options.output);
  if (options.format !== "text") return (options.format === "json" ? toEnvelope : toEvents)(run, textual);
  return host.stdout.terminal ? toTerminal(run) : { write: (chunk) => run.sink.bytes(chunk), end() {} };
}

const isPiece = (value: unknown): value is Piece => typeof value === "string" || value instanceof Uint8Array;

const notContent = (): Error =>
  failure("INVALID_OUTPUT", "A content command must give text or bytes, whole or as a stream of pieces.");

/** Sends what a handler gives to where the caller asked for it, and gives the envelope's data. */
export async function deliver(run: Run, handler: () => Content | Promise<Content>): Promise<object> {
  const { call, sink, lifetime } = run;
  const mediaType = call.manifest.content?.mediaType as string;
  const textual = TEXTUAL.test(mediaType);
  const outlet = outletFor(run, textual);
  const redactor = call.secrets.stream();
  const given = await handler();
  const pieces = isPiece(given) ? [given] : given;
  if (!pieces || typeof pieces !== "object" || !(Symbol.iterator in pieces || Symbol.asyncIterator in pieces)) {
    throw notContent();
  }

  let bytes = 0;
  let turnAt = TURN_BYTES;
  const pass = (chunk: Buffer): void | Promise<void> => {
    bytes += chunk.length;
    return outlet.write(chunk);
  };
  for await (const piece of pieces) {
    lifetime.throwIfStopped();
    if (!isPiece(piece)) throw notContent();
    const chunk =
      typeof piece === "string" ? Buffer.from(piece) : Buffer.from(piece.buffer, piece.byteOffset, piece.length);
    const paused = pass(redactor.push(chunk));
    if (paused) await paused;
    if (bytes < turnAt) continue;
    turnAt = bytes + TURN_BYTES;
    await new Promise(setImmediate);
  }
  lifetime.throwIfStopped();
  await pass(redactor.drain());
  // Masked text can still be read. Masked bytes are a broken file, which must not pass for a success.
  if (redactor.changed) sink.warn({ ...REDACTED, message: call.translate(REDACTED.message) }, !textual);
  return { mediaType, bytes, ...outlet.end() };
}
