import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { tool } from "sobre";
import { http, service } from "sobre/http";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { scratch } from "../support/process.js";

/**
 * A server on loopback that records its requests. `answer` gives `{ status, headers, json }` or `{ body }`, or nothing
 * if it dealt with the response itself.
 */
export async function serve(t, answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const query = Object.fromEntries(new URL(url, "http://server").searchParams);
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const request = { method, url, headers, query, body };
    requests.push(request);
    const reply = await answer(request, response, requests.length);
    if (reply)
      response.writeHead(reply.status ?? 200, reply.headers).end(reply.body ?? JSON.stringify(reply.json ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  t.after(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** A tool for one service, whose `read`, `write` and `items` commands do whatever `work` does with the client. */
export function client(t, declaration, work = (api) => api.get("/"), steps = {}) {
  const shop = service({ name: "shop", retries: 0, ...declaration });
  const output = v.object({ value: v.optional(v.unknown()) });
  const run = async (_, ctx) => ({ value: await work(http(ctx), ctx) });
  const app = tool({
    name: "shop",
    version: "1.0.0",
    commands: {
      auth: shop.auth,
      read: shop.query({ summary: "Read", output, run }),
      write: shop.mutation({ summary: "Write", output, step: () => ({}), apply: run, ...steps }),
      items: shop.list({ summary: "List", item: v.number(), run: (_, ctx) => work(http(ctx), ctx) }),
    },
  });
  const [config, state] = [scratch(t), scratch(t)];
  async function call(args, { env, stdin } = {}) {
    const result = await runTool(app, [...args, "--json"], { state, stdin, env: { XDG_CONFIG_HOME: config, ...env } });
    return { ...result, ...result.envelope };
  }
  return Object.assign(call, { config, state });
}
