// MCP over Streamable HTTP. It keeps no session, so any gateway can answer any request.
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createServer, type ServerSettings } from "../agents/mcp-server.ts";
import { headerOf, type Incoming, type Outgoing } from "./http.ts";

/** A host may drop a request's connection just before it says that it cancels it. */
const CANCEL_AFTER_DROP_MS = 10_000;
const SESSION = "mcp-session-id";

export type McpEndpoint = (request: Incoming, message: unknown) => Promise<Outgoing>;

export function mcpEndpoint(settings: Omit<ServerSettings, "signalsOf" | "questions">): McpEndpoint {
  /** A cancellation comes as a request of its own. The session id only tells one host's request ids from another's. */
  const cancels = new Map<string, AbortController>();
  const keyOf = (session: string | null | undefined, id: unknown): string => JSON.stringify([session ?? "", id]);

  const handler = createMcpHandler(({ requestInfo }) => {
    const signalsOf: ServerSettings["signalsOf"] = ({ mcpReq: { id, signal: gone } }) => {
      const key = keyOf(requestInfo?.headers.get(SESSION), id);
      const cancel = new AbortController();
      const forget = (): void => void (cancels.get(key) === cancel && cancels.delete(key));
      cancels.set(key, cancel);
      const answered = (): void => void (gone.aborted ? setTimeout(forget, CANCEL_AFTER_DROP_MS).unref() : forget());
      return { signal: cancel.signal, gone, cancelsAfterDrop: true, answered };
    };
    return createServer({ ...settings, signalsOf });
  });

  return async (request, message) => {
    const { method, params } = Object(message);
    if (method === "notifications/cancelled")
      cancels.get(keyOf(headerOf(request, SESSION), params?.requestId))?.abort();
    const given = Object.entries(request.headers).map(([name, value]): [string, string] => [name, `${value}`]);
    // The connection's signal outlives this request, and must not collect its listeners.
    const dropped = new AbortController();
    const drop = (): void => dropped.abort();
    request.gone.addEventListener("abort", drop);
    const init = { method: request.method, headers: given, signal: dropped.signal };
    const response = await handler.fetch(new Request("http://localhost/mcp", init), { parsedBody: message });
    const headers = Object.fromEntries(response.headers);
    if (method === "initialize" && response.ok) headers[SESSION] = crypto.randomUUID();
    return {
      status: response.status,
      headers,
      body: response.body,
      sent: () => request.gone.removeEventListener("abort", drop),
    };
  };
}
