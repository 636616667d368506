// The two ways in which requests arrive: as `fetch` has them, and straight from Node's server, which is faster.
import { once, setMaxListeners } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { failure } from "../../foundations/contract/failure.ts";
import { type Incoming, type Outgoing, tooLarge } from "./http.ts";

export type Handler = (request: Incoming) => Promise<Outgoing>;

const MOST_CONNECTIONS = 4096;
/** Longer than a proxy's usual minute, so that the proxy is the one to close an idle connection. */
const KEEP_ALIVE_MS = 65_000;

const isWhole = (body: Outgoing["body"]): body is string | Buffer | null =>
  typeof body === "string" || body === null || Buffer.isBuffer(body);

export function fetchHandler(handle: Handler): (request: Request) => Promise<Response> {
  return async (request) => {
    const { host, pathname, search } = new URL(request.url);
    const dropped = new AbortController();
    if (request.signal.aborted) dropped.abort();
    request.signal.addEventListener("abort", () => dropped.abort());
    async function read(limit: number): Promise<Buffer> {
      const chunks: Uint8Array[] = [];
      let size = 0;
      for await (const chunk of request.body ?? []) {
        size += chunk.length;
        if (size > limit) throw tooLarge(limit);
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    }
    const { status, headers, body } = await handle({
      method: request.method,
      target: pathname + search,
      headers: { host, ...Object.fromEntries(request.headers) },
      body: read,
      gone: dropped.signal,
    });
    if (isWhole(body)) return new Response(body, { status, headers });
    // Some servers show that a reader has left only by cancelling the body.
    const { readable, writable } = new TransformStream();
    body.pipeTo(writable).catch(() => dropped.abort());
    return new Response(readable, { status, headers });
  };
}

function bodyOf(request: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers["content-length"]) > limit) return reject(tooLarge(limit));
    let chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) return void chunks.push(chunk);
      chunks = [];
      reject(tooLarge(limit));
    });
    request.on("end", () => resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
    request.on("error", () => reject(failure("INVALID_ARGUMENTS", "The connection dropped before the body ended.")));
  });
}

function sendWhole({ status, headers }: Outgoing, body: string | Buffer, response: ServerResponse): void {
  headers["content-length"] = `${Buffer.byteLength(body)}`;
  response.writeHead(status, headers).end(body);
}

async function sendStream({ status, headers, body }: Outgoing, response: ServerResponse): Promise<void> {
  response.writeHead(status, headers).flushHeaders();
  await pipeline(Readable.fromWeb(body as never), response).catch(() => {});
}

export interface Listener {
  url: string;
  /** Takes no new connection. */
  stop(): void;
  /** Ends the connections that are left, once their answers have had time to leave. */
  close(): Promise<void>;
}

export async function listen(handle: Handler, host: string, port: number): Promise<Listener> {
  const signals = new WeakMap<Socket, AbortSignal>();
  let answering = 0;
  let onAllAnswered = (): void => {};

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = "GET", url: target = "/", headers, socket } = request;
    const gone = signals.get(socket) as AbortSignal;
    answering++;
    try {
      const outgoing = await handle({ method, target, headers, gone, body: (limit) => bodyOf(request, limit) });
      const { body } = outgoing;
      if (isWhole(body)) sendWhole(outgoing, body ?? "", response);
      else await sendStream(outgoing, response);
      outgoing.sent?.();
    } catch {
      response.destroy();
    }
    if (--answering === 0) onAllAnswered();
  }

  const server: Server = createServer(answer);
  server.on("connection", (socket: Socket) => {
    const dropped = new AbortController();
    setMaxListeners(0, dropped.signal);
    signals.set(socket, dropped.signal);
    socket.once("close", () => dropped.abort());
  });
  Object.assign(server, { maxConnections: MOST_CONNECTIONS, keepAliveTimeout: KEEP_ALIVE_MS });
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const values = { address: `${host}:${port}`, reason: (error as NodeJS.ErrnoException).code ?? "" };
    throw failure("INVALID_ARGUMENTS", "Cannot listen on {address} ({reason}).", { values });
  }
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as { port: number }).port}`,
    stop: () => void server.close(),
    async close() {
      const allAnswered = new Promise<void>((resolve) => {
        onAllAnswered = resolve;
      });
      if (answering > 0) await Promise.race([allAnswered, once(AbortSignal.timeout(1000), "abort")]);
      server.closeIdleConnections();
      setTimeout(() => server.closeAllConnections(), 1000).unref();
    },
  };
}
