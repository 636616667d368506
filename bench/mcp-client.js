import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

/** Starts an MCP server under Node.js, and gives a client that only writes and parses lines. */
export async function startServer(args, { env, cwd } = {}) {
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["pipe", "pipe", "inherit"],
  });
  let id = 0;
  const waiting = new Map();
  createInterface({ input: child.stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    waiting.get(message.id)(message);
    waiting.delete(message.id);
  });
  child.on("exit", (code) => {
    for (const settle of waiting.values()) settle({ error: `exit ${code}` });
  });
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  async function request(method, params) {
    send({ id: ++id, method, params });
    const { result, error } = await new Promise((resolve) => waiting.set(id, resolve));
    if (error || result.isError) throw new Error(`${args[0]}: ${JSON.stringify(error ?? result)}`);
    return result;
  }
  const clientInfo = { name: "bench", version: "1" };
  const { instructions = "" } = await request("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo,
  });
  send({ method: "notifications/initialized" });
  return { request, instructions, close: () => child.stdin.end() };
}
