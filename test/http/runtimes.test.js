import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { test } from "node:test";
import { needs, root, scratch, start } from "../support/process.js";
import { serve } from "./support.js";

for (const runtime of [["bun"], ["deno", "run", "--allow-all"]]) {
  const skip = needs(spawnSync(runtime[0], ["--version"]).status === 0, `install ${runtime[0]}`);
  test(`a file is uploaded whole on ${runtime[0]}`, { skip }, async (t) => {
    const { url, requests } = await serve(t, () => ({}));
    const data = randomBytes(300_000);
    const options = { cwd: scratch(t, { data }), env: { SOBRE_STATE: scratch(t), UPLOAD_SERVER: url } };
    const { stdout } = await start([...runtime, join(root, "test/http/upload-tool.js"), "put", "--json"], options).done;
    assert.equal(JSON.parse(stdout).error, null);
    assert.ok(requests[0].body.equals(data));
  });
}
