// git works on a whole repository, whatever part of it a gateway serves.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { needs } from "../support/process.js";
import { site } from "./support.js";

const has = (program) => spawnSync(program, ["--version"]).status === 0;
const skip = needs(has("bwrap") && has("git"), "install bubblewrap and git");
const wrapped = ["sobre", "wrap", "git"];

function repository(t, config, options) {
  const place = site(t, { allow: ["git.*"], ...config }, options);
  const git = (...args) => execFileSync("git", args, { cwd: place.cwd, encoding: "utf8" }).trim();
  git("init", "-q");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  const commit = (message) => git("add", ".") + git("commit", "-qm", message);
  const change = (...paths) => paths.map((path) => appendFileSync(join(place.cwd, path), "# more\n"));
  commit("First");
  return { ...place, git, commit, change };
}

const pathsOf = ({ data, text }) => (data?.items ?? data?.files ?? assert.fail(text)).map(({ path }) => path);

test("in a root that is a part of a repository, git reads only that part and changes nothing", { skip }, async (t) => {
  const content = { "public/a.txt": "open\n", "private/b.txt": "CLOSED\n", "private/public/c.txt": "CLOSED\n" };
  const tokens = { guest: { env: "GUEST", roots: ["public"] }, owner: { env: "SOBRE_TOKEN" } };
  const config = { tools: [{ run: wrapped, cwd: "public" }], tokens };
  const { serve, git, commit, change } = repository(t, config, { content, env: { GUEST: "the-token-of-the-guest" } });
  change("private/b.txt");
  commit("Elsewhere");
  change("public/a.txt", "private/b.txt");
  const { post } = await serve();
  const call = (command, input) => post(`/git/${command}`, input, { token: "the-token-of-the-guest" });

  for (const [command, input] of [["status"], ["diff"], ["show", { revision: "HEAD~" }]]) {
    assert.deepEqual(pathsOf(await call(command, input)), ["public/a.txt"], command);
  }
  assert.doesNotMatch((await call("show")).text, /Elsewhere|private|inPart|"error":\{/);
  assert.equal((await call("show", { revision: "HEAD~" })).data.message, "First");
  assert.deepEqual(
    (await call("log")).data.items.map(({ subject }) => subject),
    ["First"],
  );
  assert.equal((await call("blame", { file: "a.txt" })).data.items.length, 2);
  const [tree, blob] = ["HEAD:private", "HEAD:private/b.txt"].map((name) => git("rev-parse", name));
  for (const from of [tree, blob, `${tree}..HEAD`]) {
    for (const answer of [await call("diff", { from }), await call("show", { revision: from })]) {
      assert.doesNotMatch(answer.text, /CLOSED/);
    }
  }
  for (const [command, input] of [["branches"], ["commit", { message: "All", all: true }], ["add", { paths: ["."] }]]) {
    assert.equal((await call(command, input)).error.code, "NOT_ALLOWED", command);
  }
  assert.deepEqual(pathsOf(await post("/git/status")), ["private/b.txt", "public/a.txt"]);
});

test("git works around the gateway's own files, tracked or ignored", { skip }, async (t) => {
  const { cwd, serve, git, change } = repository(
    t,
    { tools: [wrapped], audit: "audit.jsonl" },
    { content: { ".gitignore": "audit.jsonl\n" } },
  );
  const { post } = await serve();
  change("a.txt", "gateway.yaml");
  writeFileSync(join(cwd, "new.txt"), "");
  assert.deepEqual(pathsOf(await post("/git/status")), ["a.txt", "new.txt"]);
  assert.deepEqual(pathsOf(await post("/git/diff")), ["a.txt"]);
  assert.deepEqual(pathsOf(await post("/git/show")), [".gitignore", "a.txt"]);
  assert.equal((await post("/git/commit", { message: "Tracked", all: true })).error, null);
  assert.equal((await post("/git/add", { paths: ["."] })).error, null);
  assert.equal((await post("/git/commit", { message: "New" })).error, null);
  assert.equal((await post("/git/restore", { paths: ["."] })).error, null);
  assert.equal((await post("/git/switch", { branch: "other", create: true })).error, null);
  assert.equal(git("status", "--short"), "M gateway.yaml");
});
