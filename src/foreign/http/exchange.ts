// One request and its answer, with no redirect and no retry.

import { validateHeaderValue } from "node:http";
import type { WireAnswer } from "../../foundations/network/send.ts";
import { ACCEPTED_ENCODINGS, decompressed } from "./compression.ts";
import { Fault } from "./errors.ts";
import { networkFault } from "./network-fault.ts";
import { bodyOf, lengthOf, type Payload } from "./payload.ts";
import { transportFor } from "./transport.ts";
import type { HttpContext } from "./types.ts";

export interface Outgoing {
  method: string;
  url: URL;
  headers: Record<string, string>;
  payload: Payload | undefined;
  timeoutMs: number;
  alsoOk: readonly number[];
}

export interface Incoming {
  url: URL;
  status: number;
  statusText: string;
  headers: Headers;
  /** The body. Reading it to its end, or leaving the loop, frees the connection. */
  chunks: AsyncGenerator<Uint8Array>;
  /** Frees the connection without reading the body. */
  discard(): void;
}

function headersToSend(ctx: HttpContext, { headers, payload }: Outgoing): Record<string, string> {
  const all = new Headers({ accept: "*/*", "user-agent": "sobre", ...(payload && { "content-type": payload.type }) });
  for (const [name, value] of Object.entries(headers)) {
    try {
      all.set(name, value);
      validateHeaderValue(name, all.get(name) as string);
    } catch {
      throw ctx.error("INVALID_ARGUMENTS", "The header {name} has a character that HTTP cannot carry.", {
        values: { name },
      });
    }
  }
  // A range of compressed bytes could not be decompressed.
  if (!all.has("accept-encoding")) all.set("accept-encoding", all.has("range") ? "identity" : ACCEPTED_ENCODINGS);
  if (payload) all.set("content-length", String(lengthOf(payload)));
  return Object.fromEntries(all);
}

function headersReceived({ headers }: WireAnswer): Headers {
  const all = new Headers();
  for (const [name, values = []] of Object.entries(headers)) {
    for (const value of [values].flat()) all.append(name, value);
  }
  return all;
}

export async function exchange(ctx: HttpContext, request: Outgoing): Promise<Incoming> {
  const { method, url, payload, timeoutMs } = request;
  const send = await transportFor(ctx);
  const silence = new AbortController();
  let timer: NodeJS.Timeout | undefined;

  /** Only the time spent waiting for the service counts, so a slow reader of a download does not end it. */
  async function waitFor<Value>(work: Promise<Value>): Promise<Value> {
    timer = setTimeout(() => silence.abort(), timeoutMs);
    try {
      return await work;
    } catch (error) {
      ctx.signal.throwIfAborted();
      if (error instanceof Fault) throw error;
      if (!silence.signal.aborted) throw networkFault(error);
      throw new Fault("HTTP_NETWORK_ERROR", "The service was silent for {seconds} s after {request}.", {
        values: { seconds: timeoutMs / 1000 },
        acted: true,
      });
    } finally {
      clearTimeout(timer);
      timer = undefined;
    }
  }

  async function* chunksOf(answer: WireAnswer): AsyncGenerator<Uint8Array> {
    try {
      const reader = decompressed(method, answer)[Symbol.asyncIterator]();
      for (let next = await waitFor(reader.next()); !next.done; next = await waitFor(reader.next())) yield next.value;
    } finally {
      answer.body.destroy();
    }
  }

  function onSent(sent: number, total: number): void {
    timer?.refresh();
    ctx.progress(sent, total);
  }

  const headers = headersToSend(ctx, request);
  const signal = AbortSignal.any([ctx.signal, silence.signal]);
  const answer = await waitFor(send(url, { method, headers, body: payload && bodyOf(payload, onSent), signal }));
  // An error that comes before the body is read must wait for the reader, and not end the process.
  answer.body.on("error", () => {});
  return {
    url,
    status: answer.statusCode,
    statusText: answer.statusText,
    headers: headersReceived(answer),
    chunks: chunksOf(answer),
    discard: () => answer.body.destroy(),
  };
}

export async function* atMost(maxBytes: number, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > maxBytes) {
      throw new Fault("HTTP_BAD_RESPONSE", "The answer to {request} is larger than {maxBytes} bytes.", {
        values: { maxBytes },
        acted: true,
      });
    }
    yield chunk;
  }
}
