import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { here, scratch } from "./harness.js";

export const TOKEN = "a-token-for-the-benchmark";

/** Starts a server under Node.js, and waits until it names its port. `nextMatch` reads on in its stderr. */
export async function startHttpServer(args, cwd = here(import.meta, "..")) {
  const env = { ...process.env, SOBRE_TOKEN: TOKEN, SOBRE_STATE: scratch() };
  const child = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
  const lines = createInterface({ input: child.stderr })[Symbol.asyncIterator]();
  async function nextMatch(pattern) {
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const found = pattern.exec(line.value);
      if (found) return found[1];
    }
    throw new Error(`${args.join(" ")} has ended`);
  }
  const port = await nextMatch(/^Listening on .*:(\d+)$/);
  return { child, port, nextMatch, close: () => child.kill() && once(child, "exit") };
}

/** `sobre serve --http` in front of some command lines. `flags` are for Node.js. */
export function startGateway(tools, { flags = [], cwd } = {}) {
  const config = join(scratch(), "gateway.json");
  writeFileSync(config, JSON.stringify({ tools, limits: { rate: 1e6 } }));
  const sobre = here(import.meta, "../bin/sobre.js");
  return startHttpServer([...flags, sobre, "serve", config, "--http", "127.0.0.1:0"], cwd);
}
