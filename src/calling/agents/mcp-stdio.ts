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

/** The SDK aborts a request with an error when the connection closes, and with the host's own reason when it cancels. */
const signalsOf: ServerSettings["signalsOf"] = ({ mcpReq: { signal } }) => {
  const [cancelled, gone] = [new AbortController(), new AbortController()];
  const isLost = (): boolean => signal.reason instanceof Error && signal.reason.name !== "AbortError";
  signal.addEventListener("abort", () => (isLost() ? gone : cancelled).abort());
  if (signal.aborted) cancelled.abort();
  return { signal: cancelled.signal, gone: gone.signal };
};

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
  const handle = serveStdio(() => createServer({ ...settings, signalsOf, questions: new Questions() }), {
    transport,
    onerror: (error) => settings.log(`warning: MCP: ${authored(error.message, 200)}`),
  });
  const left = new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => resolve(onclose?.());
  });
  return { left, close: () => handle.close() };
}
