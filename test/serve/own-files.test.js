// The files that a gateway depends on, when they are inside the folders that it serves.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readlinkSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { session } from "../agents/session.js";
import { bin, jsonLines, needs, root, scratch, until } from "../support/process.js";
import { files, site, TOKEN } from "./support.js";

const skip = needs(spawnSync("bwrap", ["--version"]).status === 0, "install bubblewrap");
const blunt = [process.execPath, join(root, "test/serve/fixtures/blunt.js")];
const ADAPTER = `name: notes
version: 1.0.0
commands:
  all: { summary: Print them all, input: { dir: path }, run: [grep, -rh, ., "{dir}"] }
`;
const content = {
  "keys/.env": `SOBRE_TOKEN=${TOKEN}\n`,
  "logs/old.txt": "",
  "notes.yaml": ADAPTER,
  "plans.txt": "PLANS",
};
const config = {
  tools: [files, blunt, ["sobre", "wrap", "notes.yaml"]],
  allow: ["*"],
  audit: "logs/audit.jsonl",
  hide: ["plans.txt"],
};
const STEADY = ["gateway.yaml", "keys/.env", "notes.yaml", "plans.txt"];
const SECRETS = new RegExp(`${TOKEN}|auditVersion|allow:|Print them all|PLANS|sobre_operations`);

/** A gateway with every kind of own file in its root, and a check that they are all still whole. */
async function crowded(t, more, env) {
  const place = site(t, { ...config, ...more }, { content, env });
  const textOf = (path) => readFileSync(join(place.cwd, path), "utf8");
  const before = STEADY.map(textOf);
  const { post: send } = await place.serve();
  let calls = 0;
  const post = (...call) => ++calls && send(...call);
  function assertWhole() {
    assert.deepEqual(STEADY.map(textOf), before);
    assert.equal(jsonLines(textOf(config.audit)).filter(({ phase }) => phase === "ended").length, calls);
  }
  return { ...place, post, assertWhole };
}

test("no call can name one of the gateway's own files", async (t) => {
  const { cwd, post, assertWhole } = await crowded(t, {}, { SOBRE_STATE: "state" });
  symlinkSync("logs", join(cwd, "link"));
  for (const path of [...STEADY, "link/audit.jsonl", "keys/../gateway.yaml", "state", "state/operations.db"]) {
    assert.equal((await post("/files/read", { path })).error.code, "NOT_ALLOWED", path);
    assert.equal((await post("/files/edit", { write: [path] })).error.code, "NOT_ALLOWED", path);
  }
  assert.equal((await post("/files/edit", { write: ["logs/new.txt"] })).status, 200);
  assertWhole();
});

test("a call on a folder that holds them works, and neither reads nor changes them", { skip }, async (t) => {
  const { cwd, post, has, assertWhole } = await crowded(t);
  const { data, warnings } = await post("/blunt/dump", { dir: "." });
  assert.deepEqual([data, warnings[0].split(":")[0]], ["A", "FILES_HIDDEN"]);
  assert.equal((await post("/blunt/dump")).data, "A");
  assert.equal((await post("/notes/all", { dir: "." })).data.text, "A\n");

  // An editor saves a file by putting a new one in its place.
  writeFileSync(join(cwd, "saved"), readFileSync(join(cwd, "gateway.yaml")));
  renameSync(join(cwd, "saved"), join(cwd, "gateway.yaml"));
  assert.equal((await post("/blunt/dump", { dir: "." })).data, "A");

  assert.equal((await post("/files/edit", { delete: ["logs"] })).ok, false);
  for (const dir of ["logs", "."]) assert.equal((await post("/blunt/wreck", { dir })).status, 200);
  assert.deepEqual([has("a.txt"), has("logs/old.txt")], [false, false]);
  assertWhole();
});

test("state inside the roots is hidden from a read, and an effect may not have its folder", { skip }, async (t) => {
  const { post, has } = await crowded(t, {}, { SOBRE_STATE: "var/state" });
  await post("/files/append", { text: "B" });
  assert.equal((await post("/blunt/dump", { dir: "." })).data, "AB\n");
  for (const dir of [".", "var"]) assert.match((await post("/blunt/wreck", { dir })).error.message, /Sobre's state/);
  assert.equal(has("var/state/operations.db"), true);
});

test("without a sandbox, a folder that holds them is refused", async (t) => {
  const { post } = await crowded(t, { tools: [blunt] }, { PATH: scratch(t) });
  for (const input of [{ dir: "." }, { dir: "logs" }, {}]) {
    assert.match((await post("/blunt/dump", input)).error.hint, /no sandbox/);
  }
});

test("the shell can neither read nor change them, nor read outside its root", { skip }, async (t) => {
  const elsewhere = scratch(t, { "private.txt": "PLANS" });
  const { post, has, assertWhole } = await crowded(
    t,
    { tools: [config.tools[2]], shell: "." },
    { SOBRE_STATE: "state" },
  );
  const run = (command) => post("/shell/run", { command });
  assert.equal((await run("touch made")).status, 200);
  const { text, data } = await run(`grep -ra . . ${elsewhere} ${join(root, "package.json")}; true`);
  assert.doesNotMatch(text, SECRETS);
  assert.equal(data.stdout, "./a.txt:A\n");
  for (const command of ["mv logs other", "mv keys other", "echo > gateway.yaml; rm -rf *; true"]) await run(command);
  assert.equal(has("state/operations.db"), true);
  assertWhole();
});

test("a configuration that is a link can be neither followed nor replaced", { skip }, async (t) => {
  const { cwd, serve } = site(t, { tools: [blunt], shell: ".", allow: ["*"] });
  const [link, real] = [join(cwd, "gateway.yaml"), join(scratch(t), "real.yaml")];
  renameSync(link, real);
  symlinkSync(real, link);
  const { post } = await serve();
  assert.equal((await post("/blunt/dump", { dir: "." })).data, "A");
  assert.equal((await post("/shell/run", { command: "cat a.txt gateway.yaml; true" })).data.stdout, "A");
  assert.equal((await post("/shell/run", { command: "rm gateway.yaml; echo 'allow: []' > gateway.yaml" })).ok, false);
  assert.equal(readlinkSync(link), real);
});

test("an effect that runs with them covered can still be cancelled, and resumed", { skip }, async (t) => {
  const { cwd, serve, has } = site(t, { tools: [blunt], allow: ["*"] }, { content: { hold: "" } });
  const { post, send } = await serve();
  const call = post("/blunt/wreck", { dir: "." }, { key: "k" });
  await until(() => has("began"));
  await send("DELETE", "/blunt/wreck", { dir: "." }, { key: "k" });
  assert.deepEqual([(await call).error.code, has("cleaned")], ["CANCELLED", true]);
  rmSync(join(cwd, "hold"));
  assert.equal((await post("/blunt/operations/resume", { id: "k" })).error, null);
  assert.deepEqual([has("a.txt"), has("gateway.yaml")], [false, true]);
});

test("a caller cannot have another gateway's file of command lines run", async (t) => {
  const { post } = await site(t, { tools: [["sobre"]] }).serve();
  assert.equal((await post("/sobre/serve", { file: "other.yaml", printConfig: "cursor" })).status, 404);
});

test("a server of one tool keeps its audit log from its caller too", async (t) => {
  const cwd = scratch(t);
  const { call } = await session(t, { launch: [...files, "--mcp", "--audit", "audit.jsonl"], cwd });
  assert.match((await call("files_read", { path: "audit.jsonl" })).text, /NOT_ALLOWED/);
});

test("the shipped tools work on the folder that holds the configuration and the log", { skip }, async (t) => {
  const tools = ["inventory", "photo-organizer"].map((name) => [process.execPath, bin(name)]);
  const { post, assertWhole } = await crowded(t, { tools }, { SOBRE_STATE: "state" });
  assert.equal((await post("/inventory/scan", { dir: "." })).error, null);
  assert.equal((await post("/photo-organizer/apply", { dir: ".", dest: "sorted" })).error, null);
  assertWhole();
});
