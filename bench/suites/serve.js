// The tool of the MCP suite behind `sobre serve --http`, and behind incur's `cli.fetch` on Hono's server for Node.js.
// The client keeps its connections open, and only writes requests and counts the bytes of the answers.
// Sobre checks a token, runs each handler in a worker process and validates its answer. incur runs it in its server.
// The bare server has a worker too and checks nothing, so it shows the cost of isolation. Every server is warmed up first.
// Memory is the gateway's heap after a forced collection. Its resident size also depends on when V8 last collected.
import { connect } from "node:net";
import { here, measure, report, timeNode } from "../harness.js";
import { startGateway, startHttpServer, TOKEN } from "../http-server.js";

export const peers = ["incur", "@hono/node-server", "hono", "zod"];

const programOf = (name) => here(import.meta, `../programs/mcp/${name}.js`);

/** Sends `count` requests, with one at a time on each of `connections`, and gives the milliseconds for 1,000. */
async function load({ port, prefix = "" }, path, input, count, connections) {
  const body = JSON.stringify(input);
  const headers = `Host: 127.0.0.1\r\nAuthorization: Bearer ${TOKEN}\r\nContent-Type: application/json`;
  const request = `POST ${prefix}${path} HTTP/1.1\r\n${headers}\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  let left = count;
  const converse = () =>
    new Promise((resolve, reject) => {
      const socket = connect(port, "127.0.0.1").setNoDelay().setEncoding("latin1").on("error", reject);
      const next = () => (left-- > 0 ? socket.write(request) : resolve(socket.destroy()));
      let text = "";
      socket.on("data", (chunk) => {
        text += chunk;
        const length = /content-length: (\d+)/i.exec(text)?.[1];
        if (!(length ? text.length >= text.indexOf("\r\n\r\n") + 4 + Number(length) : text.endsWith("0\r\n\r\n")))
          return;
        if (!text.startsWith("HTTP/1.1 200")) return reject(new Error(text));
        text = "";
        next();
      });
      next();
    });
  const began = performance.now();
  await Promise.all(Array.from({ length: connections }, converse));
  return { ms: ((performance.now() - began) * 1000) / count };
}

async function liveHeap({ child, nextMatch }) {
  child.kill("SIGUSR2");
  return { value: Number(await nextMatch(/^live-bytes (\d+)$/)) / 1e6 };
}

export async function run() {
  const flags = ["--expose-gc", "--require", here(import.meta, "../live-heap.cjs")];
  const servers = {
    sobre: { ...(await startGateway([[process.execPath, programOf("sobre")]], { flags })), prefix: "/repo" },
    incur: await startHttpServer([programOf("incur"), "--http"]),
    "bare server with a worker": await startHttpServer([programOf("bare-http")]),
  };
  const small = ["/text/length", { text: "hello" }];
  for (const [work, call, count, connections] of [
    ["a small read, 16 at a time", small, 5000, 16],
    ["a small read, one at a time", small, 2000, 1],
    ["100 files, 16 at a time", ["/files/sample", { dir: "node_modules/ajv" }], 1000, 16],
  ]) {
    const contenders = Object.entries(servers).map(([name, server]) => [
      name,
      () => load(server, ...call, count, connections),
    ]);
    await measure(Object.fromEntries(contenders), 2);
    const results = await measure(Object.fromEntries(contenders));
    report(`HTTP: 1,000 requests, ${work}`, results, { peers: ["incur"], target: 1 });
  }

  const call = async () => ({ ms: (await load(servers.sobre, ...small, 100, 1)).ms / 1000 });
  const alone = () => timeNode([programOf("sobre"), "text", "length", "--text=hello", "--json"]);
  report("HTTP: one call through sobre serve", await measure({ sobre: call, "the tool alone": alone }, 5), {
    target: 10,
  });

  const before = await liveHeap(servers.sobre);
  await load(servers.sobre, ...small, 100_000, 16);
  const heaps = { sobre: await liveHeap(servers.sobre), before };
  report("HTTP: the gateway's heap after 100,000 more calls", heaps, { unit: "MB" });
  for (const server of Object.values(servers)) await server.close();
}
