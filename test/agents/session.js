import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as FirstClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as FirstTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { bin, root, scratch } from "../support/process.js";

export const notes = [process.execPath, join(root, "test/agents/fixtures/notes.js")];

const CLIENTS = {
  "1.x on 2025-11-25": { first: true },
  "2.x on 2025-11-25": { revision: "2025-11-25" },
  "2.x on 2026-07-28": { revision: "2026-07-28", versionNegotiation: { mode: "auto" } },
};

export const SERVERS = {
  "--mcp": (argv, flags) => [...argv, "--mcp", ...flags],
  "sobre mcp": (argv, flags) => [process.execPath, bin("sobre"), "mcp", ...flags, "--", ...argv],
};

/** Every client with one server, and one with the other: they differ only behind the protocol. */
export const PAIRS = [...Object.keys(CLIENTS).map((client) => ["--mcp", client]), ["sobre mcp", "2.x on 2026-07-28"]];

export const approval = { action: "accept", content: { approve: true } };

/** Connects an official client to a real server. Listing the tools first makes it check every result's schema. */
export async function session(t, options = {}) {
  const {
    client: kind = "2.x on 2025-11-25",
    server = "--mcp",
    argv = notes,
    flags = [],
    structured = true,
    elicit,
  } = options;
  const { first, revision, versionNegotiation } = CLIENTS[kind];
  const settings = { capabilities: elicit ? { elicitation: {} } : {}, versionNegotiation };
  const client = new (first ? FirstClient : Client)({ name: "test", version: "1" }, settings);
  t.after(() => client.close());
  const cwd = options.cwd ?? scratch(t);
  const [command, ...args] = options.launch ?? SERVERS[server](argv, structured ? ["--structured", ...flags] : flags);
  const env = { PATH: process.env.PATH, SOBRE_STATE: scratch(t), ...options.env };
  const errors = [];
  client.onerror = (error) => errors.push(error);
  if (elicit)
    client.setRequestHandler(first ? ElicitRequestSchema : "elicitation/create", ({ params }) => elicit(params));
  await client.connect(
    new (first ? FirstTransport : StdioClientTransport)({ command, args, cwd, env, stderr: "ignore" }),
  );
  if (revision && client.getNegotiatedProtocolVersion() !== revision) throw new Error(`Not on ${revision}`);
  const { tools } = await client.listTools();

  async function call(name, input = {}, more = {}) {
    const result = await client.callTool({ name, arguments: input }, ...(first ? [undefined, more] : [more]));
    return { ...result.structuredContent, text: result.content[0].text, result };
  }
  return { client, cwd, env, errors, call, tools: Object.fromEntries(tools.map((tool) => [tool.name, tool])) };
}
