import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { createGateway } from "sobre/serve";
import { readConfig } from "../../build/calling/serve/config.js";
import { notes } from "../agents/session.js";
import { scratch, start } from "../support/process.js";
import { files, site } from "./support.js";

test("a mistake in the configuration is refused by its name", async () => {
  for (const [config, message] of [
    [{ alow: [] }, /alow is not a known key/],
    [{ allow: "files.append" }, /allow must be a list/],
    [{ allow: [{ operation: "files.edit", maxStep: 1 }] }, /allow\.0\.maxStep is not a known key/],
    [{ allow: ["files.apend"] }, /no operation "files\.apend" to allow/],
    [{ deny: ["file.*"] }, /no operation "file\.\*" to deny/],
    [{ tokens: { ci: { allow: [] } } }, /tokens\.ci\.env is missing/],
    [{ readOnly: "no" }, /readOnly must be true or false/],
    [{ patience: 30 }, /patience must be a time/],
    [{ roots: ["missing"] }, /no folder "missing"/],
    [{ tools: ["node tool.js"] }, /tools\.0\.run must be a list of words/],
    [{ cwd: "missing" }, /no folder "missing"/],
    [{ hide: ["missing"] }, /no "missing" to hide/],
    [{ tokens: {} }, /tokens must name a caller/],
    [{ hosts: ["https://a.example"] }, /hosts\.0 must be one name/],
    [{ origins: ["a.example"] }, /origins\.0 must be one origin/],
    [{ tools: [] }, /at least one tool/],
    [{ tools: [files, files] }, /"files" is taken/],
    [{ tools: [["./no-such-tool"]] }, /no-such-tool did not describe itself/],
  ]) {
    await assert.rejects(createGateway({ tools: [files], ...config }, { log() {} }), message);
  }
});

test("any value is read as a configuration, or refused with a code", () => {
  const keys = fc.constantFrom("tools", "allow", "deny", "tokens", "shell", "limits", "drain", "run", "env", "body");
  const read = (config) => {
    try {
      assert.ok(readConfig({ tools: [["a"]], ...config }).drain > 0);
    } catch (error) {
      assert.equal(error.code, "INVALID_ARGUMENTS");
    }
  };
  fc.assert(fc.property(fc.object({ key: keys, maxDepth: 3 }), read), { seed: 18, numRuns: 500 });
});

test("HTTP does not start without a token or a whole address", async (t) => {
  const { cwd, env, launch } = site(t, { tools: [notes, files] });
  const noToken = await start([...launch, "--http", "127.0.0.1:0"], { cwd, env: { ...env, SOBRE_TOKEN: "" } }).done;
  assert.deepEqual([noToken.code, noToken.stdout], [2, ""]);
  assert.match(noToken.stderr, /PATHS_NOT_MARKED.*: "notes"\n[\s\S]*SOBRE_TOKEN is not set/);
  assert.match((await start([...launch, "--http", "8080"], { cwd, env }).done).stderr, /a host and a port/);
});

test("the fetch handler serves under a path of another server", async (t) => {
  Object.assign(process.env, { SOBRE_TOKEN: "mounted", SOBRE_STATE: scratch(t) });
  const config = { tools: [files], cwd: scratch(t, { "a.txt": "A" }), hosts: ["app.example"] };
  const gateway = await createGateway(config, { basePath: "/tools" });
  t.after(() => gateway.close());
  const post = (path, body, headers) =>
    gateway.fetch(
      new Request(`https://app.example${path}`, {
        method: "POST",
        body,
        headers: { authorization: "Bearer mounted", ...headers },
      }),
    );
  assert.deepEqual((await (await post("/tools/files/read")).json()).data, { text: "A" });
  assert.match(
    await (await post("/tools/files/count", '{"to":1}', { accept: "application/x-ndjson" })).text(),
    /"n":0/,
  );
  assert.equal((await post("/files/read")).status, 404);
  assert.equal((await post("/tools/files/read", "{}", { authorization: "" })).status, 401);
});
