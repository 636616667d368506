import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { bin, root, runJson, scratch, start, until } from "../support/process.js";

export const files = [process.execPath, join(root, "test/serve/fixtures/files.js")];
export const TOKEN = "a-token-for-tests";

export const written = (cwd) =>
  existsSync(join(cwd, "lines.txt")) ? readFileSync(join(cwd, "lines.txt"), "utf8") : "";

/** A folder with `gateway.yaml` in it, a state of its own, and `sobre approvals` on that state. */
export function site(t, config = {}, { content = {}, env: more } = {}) {
  const gateways = [];
  // A gateway must be gone before its folders are.
  t.after(() => Promise.all(gateways.map(({ child, done }) => child.kill("SIGKILL") && done)));
  const cwd = scratch(t, { "a.txt": "A", "gateway.yaml": stringify({ tools: [files], ...config }), ...content });
  const env = { SOBRE_STATE: scratch(t), SOBRE_TOKEN: TOKEN, ...more };
  const launch = [process.execPath, bin("sobre"), "serve", "gateway.yaml"];
  const approvals = (...args) => runJson(bin("sobre"), ["approvals", ...args], { cwd, env });

  async function serve() {
    const running = start([...launch, "--http", "127.0.0.1:0"], { cwd, env });
    gateways.push(running);
    await until(() => running.child.exitCode !== null || running.output.stderr.includes("Listening on"));
    const url = /Listening on (\S+)/.exec(running.output.stderr)?.[1];
    if (!url) throw new Error((await running.done).stderr);

    async function send(method, path, input, { token = TOKEN, key, signal, ...headers } = {}) {
      const all = { authorization: `Bearer ${token}`, ...(key && { "idempotency-key": key }), ...headers };
      const body = typeof input === "object" ? JSON.stringify(input) : input;
      const response = await fetch(url + path, { method, headers: all, body, signal });
      const text = await response.text();
      const isJson = response.headers.get("content-type") === "application/json";
      return { ...(isJson && JSON.parse(text)), status: response.status, headers: response.headers, text };
    }
    const post = (path, input = {}, options) => send("POST", path, input, options);
    return { ...running, url, send, post, get: (path, options) => send("GET", path, undefined, options) };
  }
  return { cwd, env, launch, approvals, serve, has: (name) => existsSync(join(cwd, name)) };
}
