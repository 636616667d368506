// One request and its answer, with no redirect and no retry.

import { Fault } from "./errors.ts";
import { networkFault } from "./network-fault.ts";
import { bodyOf, lengthOf, type Payload } from "./payload.ts";
import { fetchFor } from "./proxy.ts";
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
  response: Response;
  /** The body. Reading it to its end, or leaving the loop, frees the connection. */
  chunks: AsyncGenerator<Uint8Array>;
}

function headersOf(ctx: HttpContext, { headers, payload }: Outgoing): Headers {
  const all = new Headers(payload && { "content-type": payload.type });
  for (const [name, value] of Object.entries(headers)) {
    try {
      all.set(name, value);
    } catch {
      throw ctx.error("INVALID_ARGUMENTS", "The header {name} has a character that HTTP cannot carry.", {
        values: { name },
      });
    }
  }
  return all;
}

export async function exchange(ctx: HttpContext, request: Outgoing): Promise<Incoming> {
  const { method, url, payload, timeoutMs } = request;
  const send = await fetchFor(ctx);
  const silence = new AbortController();
  let timer: NodeJS.Timeout | undefined;

  /** Only the time spent waiting for the service counts, so a slow reader of a download does not end it. */
  async function waitFor<Value>(work: Promise<Value>): Promise<Value> {
    timer = setTimeout(() => silence.abort(), timeoutMs);
    try {
      return await work;
    } catch (error) {
      ctx.signal.throwIfAborted();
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

  async function* chunksOf({ body }: Response): AsyncGenerator<Uint8Array> {
    if (!body) return;
    const reader = body.getReader();
    try {
      for (let next = await waitFor(reader.read()); !next.done; next = await waitFor(reader.read())) yield next.value;
    } finally {
      await reader.cancel().catch(() => {});
    }
  }

  const headers = headersOf(ctx, request);
  const length = payload ? lengthOf(payload) : 0;
  const body =
    payload &&
    bodyOf(payload, (sent) => {
      timer?.refresh();
      ctx.progress(sent, length);
    });
  const streamed = body instanceof ReadableStream;
  if (streamed) headers.set("content-length", String(length));
  // Unless it knows that it will never send a stream again, `fetch` keeps a copy of all of it in memory.
  const mode: RequestInit = streamed ? { duplex: "half", redirect: "error", window: null } : { redirect: "manual" };
  const signal = AbortSignal.any([ctx.signal, silence.signal]);
  const response = await waitFor(send(url, { method, headers, body, signal, ...mode }));
  return { url, response, chunks: chunksOf(response) };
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
