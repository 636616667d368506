import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bin, root, runNode, scratch } from "../support/process.js";

/** The packages that a run loads, from V8's own record of the scripts that it compiled. */
async function packagesLoaded(t, name, args) {
  const folder = scratch(t);
  const cwd = join(root, "examples", name, "fixture");
  const { code } = await runNode(bin(name), args, { cwd, env: { NODE_V8_COVERAGE: folder, SOBRE_STATE: scratch(t) } });
  assert.equal(code, 0);
  const scripts = readdirSync(folder).flatMap((file) => JSON.parse(readFileSync(join(folder, file), "utf8")).result);
  return [...new Set(scripts.flatMap(({ url }) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(url)?.[1] ?? []))].sort();
}

test("a read command loads no package but its schema library, in any format", async (t) => {
  for (const format of ["text", "json", "ndjson"]) {
    assert.deepEqual(await packagesLoaded(t, "inventory", ["scan", ".", "--format", format]), ["valibot"]);
  }
});

test("a run loads two of Sobre's files, and text mode two more", async (t) => {
  for (const [format, count] of [
    ["json", 2],
    ["text", 4],
  ]) {
    const folder = scratch(t);
    const args = ["greet", "Ana", "--format", format];
    await runNode(join(root, "bench/programs/startup/waiting.js"), args, { env: { NODE_V8_COVERAGE: folder } });
    const scripts = readdirSync(folder).flatMap((file) => JSON.parse(readFileSync(join(folder, file), "utf8")).result);
    const own = scripts.map(({ url }) => url).filter((url) => url.includes(join(root, "dist")));
    assert.equal(own.length, count, own.join("\n"));
  }
});

test("a tool with effects loads the database driver only when it needs the journal", async (t) => {
  assert.ok(!(await packagesLoaded(t, "photo-organizer", ["--describe"])).includes("libsql"));
  const [from, to] = [scratch(t, { "a.jpg": "" }), scratch(t)];
  const loaded = await packagesLoaded(t, "photo-organizer", ["apply", from, "--preset", "family", "--dest", to]);
  // Where Node.js has its own SQLite, the driver is never needed.
  assert.equal(loaded.includes("libsql"), !process.getBuiltinModule("node:sqlite"));
});
