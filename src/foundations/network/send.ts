// Sends one HTTP request. `fetch` is not used, because it takes a compressed answer that was cut short for a whole
// one, gives up on an answer after five minutes, and is slow to start.
import type { IncomingHttpHeaders } from "node:http";
import { pipeline, Readable } from "node:stream";

const CONNECT_TIMEOUT_MS = 10_000;

export interface WireRequest {
  method: string;
  headers: Record<string, string>;
  body: Uint8Array | Readable | undefined;
  signal: AbortSignal;
}

export interface WireAnswer {
  statusCode: number;
  statusText: string;
  headers: IncomingHttpHeaders;
  /** The bytes as the server sent them, which may be compressed. */
  body: Readable;
}

/** It follows no redirect, and waits for the answer until `signal` aborts. */
export async function sendDirectly(url: URL, { body, ...options }: WireRequest): Promise<WireAnswer> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  return new Promise((resolve, reject) => {
    const outgoing = request(url, options, (incoming) => {
      const { statusCode = 0, statusMessage = "", headers } = incoming;
      // An answer that states no length would otherwise seem to end normally when its connection fails.
      outgoing.on("error", (error) => {
        if (!incoming.complete) incoming.destroy(error);
      });
      resolve({ statusCode, statusText: statusMessage, headers, body: incoming });
    });
    const giveUpConnecting = (): void => {
      if (outgoing.socket?.connecting) outgoing.destroy(Object.assign(new Error("timed out"), { syscall: "connect" }));
    };
    const timer = setTimeout(giveUpConnecting, CONNECT_TIMEOUT_MS).unref();
    outgoing.on("error", reject).on("close", () => clearTimeout(timer));
    if (body instanceof Readable) pipeline(body, outgoing, (error) => error && reject(error));
    else outgoing.end(body);
  });
}
