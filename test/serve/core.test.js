// A tool below the level `full` has no `--input`, so the gateway writes its input as a command line.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "sobre/client";
import { session } from "../agents/session.js";
import { site, TOKEN } from "./support.js";

const core = [process.execPath, join(import.meta.dirname, "fixtures/core.js")];

test("a core tool gets each value as a value", async (t) => {
  const { post, url } = await site(t, { tools: [core], callTimeout: "1m" }).serve();
  for (const text of ["two words", "--describe", "--format=text", "-x", "--", "-", "", "$(a) 'b'\n"]) {
    const { data, error } = await post("/core/echo", { first: text, rest: [text], label: text, tags: [text, "b"] });
    assert.deepEqual([error, data], [null, { flags: { name: text, tags: [text, "b"] }, words: [text, text] }]);
  }
  const flagsFor = async (input) => (await post("/core/echo", input)).data.flags;
  assert.deepEqual(await flagsFor({ maxDepth: -2, loud: true, tags: [] }), { "max-depth": "-2", loud: true });
  assert.deepEqual(await flagsFor({ loud: false }), { "no-loud": true });

  const { text } = await post("/core/echo", { first: "a" }, { accept: "application/x-ndjson" });
  assert.deepEqual(JSON.parse(text.trim().split("\n").at(-1)).result.data.words, ["a"]);
  const remote = await connect(`${url}/core`, { token: TOKEN });
  assert.deepEqual((await remote.echo({ first: "a" }, { schemaVersion: "1" })).data.words, ["a"]);
});

test("what a command line cannot carry is refused, with the reason", async (t) => {
  const { post } = await site(t, { tools: [core] }).serve();
  for (const [input, reason] of [
    [{ place: {} }, /place.*object/],
    [{ rest: ["b"] }, /rest.*first/],
    [{ tags: ["a,b"] }, /tags.*split/],
    [{ first: "a\0" }, /first.*character/],
    [{ first: "a".repeat(200_000) }, /first.*long/],
    [{ json: true }, /json.*standard/],
    [{ maxDepth: "2" }, /maxDepth/],
    [{ other: 1 }, /no input "other"/],
    [{ fields: "words" }, /cannot narrow/],
  ]) {
    const { status, error } = await post("/core/echo", input);
    assert.match(`${status} ${error?.message}`, new RegExp(`^400 .*${reason.source}`));
  }
});

test("a model calls a core tool, and is not offered the commands that cannot work", async (t) => {
  const { cwd, env, launch, serve } = site(t, { tools: [core] });
  const { call, client } = await session(t, { launch, cwd, env });
  assert.match((await call("core_echo", { first: "-hello" })).text, /ok: true[\s\S]*-hello/);
  assert.deepEqual(
    (await client.listTools()).tools.map(({ name }) => name),
    ["core_echo"],
  );
  assert.match(
    (await serve()).output.stderr,
    /NOT_SERVED: core\.locate .*place[\s\S]*NOT_SERVED: core\.wipe .*effects/,
  );
});

test("a core tool that cannot be called at all is refused at the start", async (t) => {
  const only = (name) => site(t, { tools: [{ run: core, env: ["CORE_ONLY"] }] }, { env: { CORE_ONLY: name } });
  await assert.rejects(only("locate").serve(), /has no --input.*core\.locate .*place/);
  await assert.rejects(only("wipe").serve(), /has no --input.*core\.wipe .*effects/);
  for (const line of ['eval "$*"', "exec $*"]) {
    const tools = [["sh", "-c", line, "sh", ...core]];
    await assert.rejects(site(t, { tools }).serve(), /has no --input.*through a shell/);
  }
});
