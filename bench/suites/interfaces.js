// The same calls through each interface. The terminal and the client start the tool for each call, and MCP and HTTP keep
// it warm. The terminal's output is only drained, and the other three parse and validate it. HTTP encodes it again.
// A model is given 8 KiB of any result, so MCP is left out where a whole list is asked for.
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { connect } from "sobre/client";
import { here, measure, report, scratch, timeNode } from "../harness.js";
import { startGateway, TOKEN } from "../http-server.js";
import { startServer } from "../mcp-client.js";

export const peers = [];

const TOOLS = {
  large: [here(import.meta, "../programs/mcp/large.js")],
  rg: [here(import.meta, "../../bin/sobre.js"), "wrap", "rg"],
};
const LINES = { "short.txt": 20, "long.txt": 30_000, "huge.txt": 400_000 };
const CALLS = [
  ["content of 20 lines", "large", "text", { name: "short.txt" }],
  ["content of 400,000 lines", "large", "text", { name: "huge.txt" }],
  ["a list of 20 items", "large", "rows", { count: 20 }],
  ["a list of 200,000 items", "large", "rows", { count: 200_000 }, "all"],
  ["a wrapped rg with 20 matches", "rg", "search", { pattern: "TODO", paths: ["short.txt"] }],
  ["a wrapped rg with 30,000 matches", "rg", "search", { pattern: "TODO", paths: ["long.txt"] }, "all"],
];

const lineOf = (_, index) => `${index}\tlínea "${Math.imul(index, 2654435761).toString(36)}" TODO algo más de texto\n`;

const timed = (call) => async () => {
  const began = performance.now();
  const result = await call();
  if (result?.ok === false) throw new Error(result.error.message);
  return { ms: performance.now() - began };
};

async function post(port, path, input) {
  const options = { host: "127.0.0.1", port, path, method: "POST", headers: { authorization: `Bearer ${TOKEN}` } };
  const response = await new Promise((resolve, reject) =>
    request(options, resolve).on("error", reject).end(JSON.stringify(input)),
  );
  if (response.statusCode !== 200) throw new Error(`${path} answered ${response.statusCode}.`);
  await finished(response.resume());
}

export async function run() {
  const cwd = scratch();
  for (const [name, length] of Object.entries(LINES)) {
    writeFileSync(join(cwd, name), Array.from({ length }, lineOf).join(""));
  }
  const commandLineOf = (args) => [process.execPath, ...args];
  const gateway = await startGateway(Object.values(TOOLS).map(commandLineOf), { cwd });

  for (const [work, tool, command, input, limit] of CALLS) {
    const client = await connect(commandLineOf(TOOLS[tool]), { cwd });
    const mcp = await startServer([...TOOLS[tool], "--mcp"], { cwd });
    writeFileSync(join(cwd, "input.json"), JSON.stringify(input));
    const words = [command, "--input", "input.json", "--json", ...(limit ? ["--limit", limit] : [])];
    const contenders = {
      terminal: () => timeNode([...TOOLS[tool], ...words], { cwd }),
      client: timed(() => client.call([command], input, { limit })),
      HTTP: timed(() => post(gateway.port, `/${tool}/${command}${limit ? `?limit=${limit}` : ""}`, input)),
      ...(!limit && { MCP: timed(() => mcp.request("tools/call", { name: `${tool}_${command}`, arguments: input })) }),
    };
    report(`HTTP beside the terminal: ${work}`, await measure(contenders, 5), { ours: "HTTP", peers: ["terminal"] });
    mcp.close();
  }
  await gateway.close();
}
