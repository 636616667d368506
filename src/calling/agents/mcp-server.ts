import { Writable } from "node:stream";
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type Tool,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import { Questions, showsForms } from "./elicitation.ts";
import { authored, named } from "./text.ts";
import type { Caller, Reply, Toolbox } from "./toolbox.ts";

/** The part of a process that the server uses. */
export interface Stdio {
  stdin(): NodeJS.ReadableStream;
  stdout: { write(chunk: string): void };
  stderr: { write(chunk: string): void };
  signal?: AbortSignal | undefined;
}

function progressTo({ mcpReq }: ServerContext): Caller["onProgress"] {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let last = -1;
  return (progress, total) => {
    // MCP wants each value to be larger than the one before, which a plan and then its run need not give.
    if (progress <= last || mcpReq.signal.aborted) return;
    last = progress;
    mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress, total } }).catch(() => {});
  };
}

function createServer({ name, version, summary }: Manifest, toolbox: Toolbox, running: Set<Promise<unknown>>): Server {
  const instructions = summary && authored(summary);
  const server = new Server({ name, version }, { capabilities: { tools: {} }, instructions });
  const questions = new Questions();
  server.setRequestHandler("tools/list", () => ({ tools: toolbox.definitions as Tool[] }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    const { envelope: perRequest, signal } = context.mcpReq;
    const stated = (perRequest as Record<string, ClientCapabilities> | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
    const given = params.arguments ?? {};
    const round = showsForms(stated ?? server.getClientCapabilities())
      ? questions.begin([params.name, given], context)
      : undefined;

    const call = toolbox.call(params.name, given, { signal, onProgress: progressTo(context), approve: round?.approve });
    running.add(call);
    let reply: Reply | undefined;
    try {
      reply = await call;
    } finally {
      running.delete(call);
    }
    if (!reply) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${named(params.name)}.`);
    if (round?.question) return round.question;
    const { text, envelope } = reply;
    const result: CallToolResult = { content: [{ type: "text", text }] };
    if (envelope) result.structuredContent = envelope as never;
    if (envelope?.ok === false) result.isError = true;
    return result;
  });
  return server;
}

/** Serves until the client leaves or the signal aborts, and then until the calls that this cancels have ended. */
export async function serve(manifest: Manifest, toolbox: Toolbox, stdio: Stdio): Promise<void> {
  const stdout = new Writable({
    decodeStrings: false,
    write(chunk: string, _, done) {
      try {
        stdio.stdout.write(chunk);
      } catch (error) {
        return done(error as Error);
      }
      done();
    },
  });
  const transport = new StdioServerTransport(stdio.stdin() as never, stdout, { maxBufferSize: LIMITS.inputBytes });
  const running = new Set<Promise<unknown>>();
  const handle = serveStdio(() => createServer(manifest, toolbox, running), {
    transport,
    onerror: (error) => stdio.stderr.write(`warning: MCP: ${authored(error.message, 200)}\n`),
  });
  await new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => resolve(onclose?.());
    stdio.signal?.addEventListener("abort", () => handle.close());
    if (stdio.signal?.aborted) handle.close();
  });
  await Promise.allSettled(running);
}
