// The SDK that Sobre stands on, with no validation and no bounds.
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { runHere, startWorker } from "./bare-worker.js";

const run = process.argv.includes("--relay") ? startWorker() : runHere;
process.stdin.on("end", () => process.exit());

serveStdio(() => {
  const server = new Server({ name: "repo", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/call", async ({ params }) => {
    const data = await run(params.name, params.arguments);
    return { content: [{ type: "text", text: JSON.stringify(data) }] };
  });
  return server;
});
