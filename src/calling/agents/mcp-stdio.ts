import { setMaxListeners } from "node:events";
import { Writable } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { Questions } from "./elicitation.ts";
import { createServer, type ServerSettings } from "./mcp-server.ts";
import { authored } from "./text.ts";

/** The part of a process that the server uses. */
export interface Stdio {
  stdin(): NodeJS.ReadableStream;
  stdout: { write(chunk: string): void };
  stderr: { write(chunk: string): void };
  signal: AbortSignal;
}

/** Serves MCP on stdio. `left` resolves when the host has gone. */
export function serveOnStdio(
  settings: Omit<ServerSettings, "signalsOf" | "questions">,
  stdio: Stdio,
): { left: Promise<void>; close(): Promise<void> } {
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
  const gone = new AbortController();
  setMaxListeners(0, gone.signal);
  const signalsOf: ServerSettings["signalsOf"] = ({ mcpReq }) => ({ signal: mcpReq.signal, gone: gone.signal });
  const handle = serveStdio(() => createServer({ ...settings, signalsOf, questions: new Questions() }), {
    transport,
    onerror: (error) => settings.log(`warning: MCP: ${authored(error.message, 200)}`),
  });
  const left = new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      // This comes first, because the SDK aborts each request now just as it does for a cancellation.
      gone.abort();
      resolve(onclose?.());
    };
  });
  return { left, close: () => handle.close() };
}
