// A gateway's caller has no command line, so every hint must be one that a call can follow.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { session } from "../agents/session.js";
import { runJson, until } from "../support/process.js";
import { site, TOKEN } from "./support.js";

const mailer = join(import.meta.dirname, "fixtures/mailer.js");
const config = { tools: [[process.execPath, mailer]], allow: ["mailer.*"] };
const OPERATOR = "Ask whoever runs the gateway: a call cannot set what this needs.";

test("an HTTP caller is told of parameters and inputs, and never of flags", async (t) => {
  const { post } = await site(t, config).serve();
  const errorOf = async (input, options) => (await post("/mailer/send", input, options)).error;
  await errorOf({ toWhom: "a" }, { key: "k" });
  assert.equal((await errorOf({ toWhom: "b" }, { key: "k" })).hint, "Use a new operationId for new work.");
  const { text } = await post("/mailer/send", { toWhom: "b" }, { key: "k", accept: "application/x-ndjson" });
  assert.match(text, /a new operationId/);
  assert.match((await errorOf({ toWhom: "a", expectPlan: "old" })).hint, /dryRun.*expectPlan/);
  for (const input of [{}, { toWhom: 1 }]) {
    const { message, hint } = await errorOf(input);
    assert.match(`${message} ${hint}`, /^toWhom\b.*GET \/openapi\.json/);
  }
  assert.match((await errorOf({ toWhom: "a", yes: true })).hint, /^Leave it out/);
  for (const [advice, hint] of [
    ["Name another with --to-whom, or pass --yes.", "Name another with toWhom."],
    ["It is full. Allow more time with --timeout.", "It is full."],
    ["Run it again with --debug to see where.", undefined],
    ['Run "auth login --profile work".', OPERATOR],
    ['Run "auth login --server URL", or set MAIL_URL.', "Have the gateway's operator set MAIL_URL."],
    ["Wait a day -- or two, or write less.", "Wait a day -- or two, or write less."],
  ]) {
    assert.equal((await errorOf({ toWhom: "a", advice })).hint, hint);
  }
});

test("a job's stored failure has the same hint", async (t) => {
  const { cwd, env, serve, approvals } = site(t, { ...config, allow: [] });
  const { post, get } = await serve();
  const pending = await post("/mailer/send", { toWhom: "a" }, { key: "k" });
  await runJson(mailer, ["send", "--to-whom", "b", "--operation-id", "k"], { env, cwd });
  await approvals("approve", pending.error.details.approval);
  const ended = async () => (await get(pending.headers.get("location"))).error;
  await until(async () => (await ended()).code !== "STILL_RUNNING");
  assert.equal((await ended()).hint, "Use a new operationId for new work.");
});

test("a model is told only of the arguments that it has", async (t) => {
  const { cwd, env, launch } = site(t, config);
  const { call } = await session(t, { launch, cwd, env });
  await call("mailer_send", { toWhom: "a", operationId: "k" });
  assert.match((await call("mailer_send", { toWhom: "b", operationId: "k" })).text, /Use a new operationId for/);
  const lose = () => call("mailer_send", { toWhom: "lost", operationId: "lost" });
  await lose();
  assert.match((await lose()).text, /call mailer_operations_settle with .*run: mailer operations settle lost 1 done/);
  const advice = "Start again without --cursor, or take the whole list with --limit all. Narrow it with --fields.";
  assert.match((await call("mailer_sent", { advice })).text, /Start again without cursor\."?$/m);
});

for (const deny of [[], ["mailer.operations.settle"]]) {
  test(`a step in doubt can be settled as its hint says (denied: ${deny.length})`, async (t) => {
    const { cwd, env, serve } = site(t, { ...config, deny, tokens: { ci: { env: "CI" } } }, { env: { CI: TOKEN } });
    const { post } = await serve();
    const send = () => post("/mailer/send", { toWhom: "lost" }, { key: "k" });
    await send();
    const { code, hint } = (await send()).error;
    assert.deepEqual([code, /--/.test(hint)], ["OPERATION_IN_DOUBT", false]);
    const [, input] = /mailer\.operations\.settle with (\{.*?\})/.exec(hint) ?? [];
    const [, line] = /run: mailer (.*? done)/.exec(hint);
    assert.equal(line, "operations settle ci/k 1 done");
    if (deny.length === 0) assert.equal((await post("/mailer/operations/settle", input)).error, null);
    else assert.deepEqual([input, (await runJson(mailer, line.split(" "), { cwd, env })).error], [undefined, null]);
    assert.equal((await send()).error, null);
  });
}
