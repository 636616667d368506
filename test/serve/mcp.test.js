import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { approval, notes, session } from "../agents/session.js";
import { bin, needs, root, start, until } from "../support/process.js";
import { files, site, TOKEN, written } from "./support.js";

async function remote(t, url, settings) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} }, ...settings });
  client.setRequestHandler("elicitation/create", () => approval);
  t.after(() => client.close());
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  return async (name, input, options) => (await client.callTool({ name, arguments: input }, options)).content[0].text;
}

test("a model's retry with no key is known to another gateway, and after a restart", async (t) => {
  const { cwd, serve } = site(t, { allow: ["files.append"] });
  const [first, second] = await Promise.all([serve(), serve()]);
  const appender = async ({ url }) => {
    const call = await remote(t, url);
    return (text) => call("files_append", { text });
  };
  const [toFirst, toSecond] = await Promise.all([first, second].map(appender));
  await toFirst("on");
  assert.match(await toSecond("on"), /The same call has already run/);
  await toSecond("off");
  await toFirst("on");
  assert.equal(written(cwd), "on\noff\non\n");

  // The gateway dies with the call, and the other one finishes it before the model asks again.
  rmSync(join(cwd, "began"));
  writeFileSync(join(cwd, "hold"), "");
  toFirst("lost").catch(() => {});
  await until(() => existsSync(join(cwd, "began")));
  first.child.kill("SIGKILL");
  await first.done;
  rmSync(join(cwd, "hold"));
  await until(() => written(cwd).includes("lost"));
  const toThird = await appender(await serve());
  for (const retry of [toThird, toSecond, toThird]) assert.match(await retry("lost"), /REPLAYED|already run|ok: true/);
  assert.equal(written(cwd), "on\noff\non\nlost\n");
});

test("MCP over HTTP", async (t) => {
  const { cwd, serve, has } = site(t, { allow: ["files.append"], patience: "1s" });
  const { url, post } = await serve();
  const hold = () => rmSync(join(cwd, "began"), { force: true }) ?? writeFileSync(join(cwd, "hold"), "");

  for (const [revision, versionNegotiation] of Object.entries({
    "2025-11-25": undefined,
    "2026-07-28": { mode: "auto" },
  })) {
    await t.test(`serves ${revision} under the same policy, and takes no approval from the caller`, async (t) => {
      const call = await remote(t, url, { versionNegotiation });
      await until(async () => /text: "A"/.test(await call("files_read", {})));
      assert.match(await call("files_read", { path: "../x" }), /NOT_ALLOWED/);
      await until(async () =>
        /APPROVAL_PENDING[\s\S]*sobre approvals/.test(await call("files_edit", { write: ["b.txt"] })),
      );
      assert.equal(has("b.txt"), false);
    });
  }

  await t.test("a host with tasks gets one for long work, and can cancel it", async () => {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
      "io.modelcontextprotocol/clientCapabilities": { extensions: { "io.modelcontextprotocol/tasks": {} } },
    };
    async function rpc(method, params) {
      const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
      const names = {
        "mcp-protocol-version": "2026-07-28",
        "mcp-method": method,
        "mcp-name": params.name ?? params.taskId,
      };
      const { result, text } = await post(
        "/mcp",
        { jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } },
        { ...headers, ...names },
      );
      return result ?? assert.fail(text);
    }
    hold();
    const tasks = await Promise.all(
      ["kept", "cancelled"].map((text) => rpc("tools/call", { name: "files_append", arguments: { text } })),
    );
    const [kept, cancelled] = tasks.map(({ taskId }) => ({ taskId }));
    assert.deepEqual([tasks[0].resultType, (await rpc("tasks/get", kept)).status], ["task", "working"]);
    await rpc("tasks/cancel", cancelled);
    rmSync(join(cwd, "hold"));
    await until(async () => (await rpc("tasks/get", kept)).status === "completed");
    assert.match((await rpc("tasks/get", kept)).result.content[0].text, /dryRun: false/);
    assert.deepEqual([(await rpc("tasks/get", cancelled)).status, written(cwd)], ["cancelled", "kept\n"]);
  });
});

test("a host's cancellation over HTTP stops an effect", async (t) => {
  const { serve, has } = site(t, { allow: ["files.append"] }, { content: { hold: "" } });
  const { url, post } = await serve();
  const cancelling = new AbortController();
  const running = (await remote(t, url))(
    "files_append",
    { text: "a", operationId: "k" },
    { signal: cancelling.signal },
  );
  await until(() => has("began"));
  cancelling.abort();
  await assert.rejects(running);
  await until(async () => (await post("/files/operations/show", { id: "k" })).data.state !== "running");
});

test("an effect outlives a host that leaves", async (t) => {
  const { cwd, env, launch, has } = site(t, { allow: ["files.append"] }, { content: { hold: "" } });
  const { child, done } = start(launch, { cwd, env, input: null });
  const params = { name: "files_append", arguments: { text: "a" } };
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`);
  await until(() => has("began"));
  child.stdin.end();
  setTimeout(() => rmSync(join(cwd, "hold")), 300);
  assert.deepEqual([(await done).code, written(cwd)], [0, "a\n"]);
});

test("the operations commands do not count towards the switch to search", async (t) => {
  const { cwd, env, launch } = site(t, { tools: [files, notes], deny: ["files.shout"] });
  const names = Object.keys((await session(t, { launch, cwd, env })).tools);
  assert.ok(names.length > 16 && names.includes("notes_echo") && names.includes("files_operations_list"));
});

const skip = needs(spawnSync("python3", ["--version"]).status === 0, "install python3");
test("search and describe work across tools in any language", { skip }, async (t) => {
  const counter = ["python3", join(root, "test/agents/fixtures/counter.py")];
  const { cwd, env, launch } = site(t, { tools: [files, notes, counter, [process.execPath, bin("inventory")]] });
  const { tools, call } = await session(t, { launch, cwd, env });
  assert.deepEqual(Object.keys(tools), ["sobre_search", "sobre_describe", "sobre_read", "sobre_change"]);
  assert.match((await call("sobre_search", { query: "counter" })).text, /^counter show .*\ncounter raise /m);
  assert.match((await call("sobre_describe", { command: "notes echo" })).text, /What to repeat/);
  assert.match((await call("sobre_read", { command: "counter.show" })).text, /count: 0/);
  assert.match((await call("sobre_read", { command: "files read", input: '{"path":"a.txt"}' })).text, /text: "A"/);
});

const noGit = needs(spawnSync("git", ["--version"]).status === 0, "install git");
test("a wrapped program is served like any tool", { skip: noGit }, async (t) => {
  const { cwd, env, launch } = site(t, { tools: [["sobre", "wrap", "git"]], discovery: "direct" });
  spawnSync("git", ["init", "-q"], { cwd });
  const { call } = await session(t, { launch, cwd, env });
  assert.match((await call("git_status")).text, /ok: true[\s\S]*a\.txt/);
  const alone = await session(t, {
    cwd,
    argv: [process.execPath, bin("sobre"), "wrap", "git"],
    flags: ["--discovery", "direct"],
  });
  assert.match((await alone.call("git_status")).text, /ok: true[\s\S]*a\.txt/);
});
