// Ordinary sequences of restarts, signals and repeats, none of which may repeat an effect or leave one half done.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { connect } from "sobre/client";
import { openApprovals } from "sobre/serve";
import { stringify } from "yaml";
import { session } from "../agents/session.js";
import { until } from "../support/process.js";
import { files, site, TOKEN, written } from "./support.js";

/** A site whose gateway can be replaced by one with other settings. */
async function served(t, config = {}, options = {}) {
  const place = site(t, config, options);
  const { cwd, has, approvals } = place;
  let gateway = await place.serve();
  return {
    ...place,
    gateway: () => gateway,
    append: (key, more) => gateway.post("/files/append", { text: "a" }, { key, ...more }),
    approve: ({ error }) => approvals("approve", error.details.approval),
    release: () => rmSync(join(cwd, "hold")),
    /** Waits for an effect to begin, and gives the process that has it. */
    async worker() {
      await until(() => has("began") && readFileSync(join(cwd, "began"), "utf8"));
      return Number(readFileSync(join(cwd, "began"), "utf8"));
    },
    async restart(changes = config) {
      gateway.child.kill("SIGKILL");
      await gateway.done;
      writeFileSync(join(cwd, "gateway.yaml"), stringify({ tools: [files], ...changes }));
      gateway = await place.serve();
    },
  };
}
const held = { content: { hold: "" } };
const allow = ["files.append"];

test("connect finds its approved plan again, on the same connection or by its id", async (t) => {
  const { cwd, gateway, approve, approvals } = await served(t);
  const open = () => connect(`${gateway().url}/files`, { token: TOKEN, approve: () => true, retries: 0 });
  const remote = await open();
  const pending = await remote.append({ text: "a" });
  assert.equal((await remote.append({ text: "a" })).error.details.approval, pending.error.details.approval);
  await approve(pending);
  await until(() => written(cwd));
  assert.equal((await remote.append({ text: "a" })).error, null);
  assert.equal((await (await open()).append({ text: "a" }, { operationId: pending.meta.operationId })).error, null);
  await approvals("deny", (await remote.append({ text: "a" })).error.details.approval);
  for (let n = 0; n < 2; n++) assert.equal((await remote.append({ text: "a" })).error.code, "APPROVAL_DENIED");
  assert.equal(written(cwd), "a\n");
});

test("the deadline of connect ends its wait, and not the effect", async (t) => {
  const { cwd, gateway, worker, release, append } = await served(t, { allow }, held);
  const remote = await connect(`${gateway().url}/files`, { token: TOKEN, approve: () => true });
  await remote.append({ text: "a" }, { dryRun: true });
  const { error, meta } = await remote.append({ text: "a" }, { timeout: 3000 });
  assert.equal(error.code, "TIMEOUT");
  await worker();
  release();
  await until(() => written(cwd));
  assert.deepEqual([(await append(meta.operationId)).error, written(cwd)], [null, "a\n"]);
});

for (const who of ["the gateway and its tool", "the gateway alone"]) {
  test(`when SIGTERM stops ${who} in an effect, the caller hears that the next gateway goes on`, async (t) => {
    const drain = who.includes("tool") ? "60s" : "50ms";
    const { cwd, gateway, append, worker, release, restart } = await served(t, { allow, drain }, held);
    const running = append();
    const pid = await worker();
    gateway().child.kill("SIGTERM");
    if (who.includes("tool")) process.kill(pid, "SIGTERM");
    const { error, headers } = await running;
    assert.deepEqual([error.code, error.retryable], ["STILL_RUNNING", false]);
    await gateway().done;
    release();
    await restart();
    await until(async () => (await gateway().get(headers.get("location"))).ok);
    assert.equal(written(cwd), "a\n");
  });
}

for (const signal of ["SIGKILL", "SIGTERM"]) {
  test(`an approval outlasts a tool that ${signal} stops`, async (t) => {
    const { cwd, append, approve, worker, release } = await served(t, {}, held);
    await approve(await append("k"));
    process.kill(await worker(), signal);
    const { error } = await append("k");
    assert.deepEqual([error.retryable, /part of the work/.test(error.hint)], [true, true]);
    release();
    assert.deepEqual([(await append("k")).error, written(cwd)], [null, "a\n"]);
  });
}

for (const key of ["k", undefined]) {
  test(`a plan that was begun and cancelled is reviewed as such, and then resumed (key: ${key})`, async (t) => {
    const { gateway, append, approve, approvals, worker, release } = await served(t, {}, held);
    const pending = await append(key);
    await approve(pending);
    await worker();
    const cancelled = await gateway().send("DELETE", pending.headers.get("location"));
    assert.equal(cancelled.error.code, "CANCELLED");
    const again = await append(key);
    assert.match((await approvals("show", again.error.details.approval)).data.warnings[0], /^PARTLY_DONE/);
    release();
    await approve(again);
    assert.equal((await append(key)).meta.operationId, cancelled.meta.operationId);
  });
}

test("withdrawing a plan that a dead gateway had begun says so to both sides", async (t) => {
  const { gateway, append, approve, approvals, worker, restart } = await served(t, {}, held);
  const pending = await append();
  await approve(pending);
  await worker();
  await restart({ readOnly: true });
  assert.match((await approvals("withdraw", pending.error.details.approval)).warnings[0], /^PARTLY_DONE/);
  const { error, warnings, meta } = await gateway().get(pending.headers.get("location"));
  assert.deepEqual([error.code, warnings.length, typeof meta.operationId], ["APPROVAL_DENIED", 1, "string"]);
});

test("a job does not tell a caller who gave no key to repeat the call", async (t) => {
  const { gateway, append } = await served(t, { allow, patience: "50ms" }, held);
  const { error } = await gateway().get((await append()).headers.get("location"));
  assert.deepEqual([error.code, error.hint], ["STILL_RUNNING", "Look up the job again for its result."]);
});

test("a long read that nobody collected is not given out after the caller's own effect", async (t) => {
  const { gateway, append, worker, release } = await served(t, { allow, patience: "50ms" }, held);
  const prefer = "wait=60";
  const ponder = (options) => gateway().post("/files/ponder", { about: -1 }, options);
  assert.equal((await ponder()).status, 202);
  await worker();
  release();
  await append("k", { prefer });
  assert.equal((await ponder({ prefer })).data.text, "a,");
});

test("a secret that a read reveals is masked, unless allow names that very command", async (t) => {
  const tools = [[files[0], join(import.meta.dirname, "fixtures/login.js")]];
  const { gateway, restart } = await served(t, { tools, allow: ["login.*"] });
  for (const accept of ["application/json", "application/x-ndjson"]) {
    assert.doesNotMatch((await gateway().post("/login/token", {}, { accept })).text, /operator's/);
  }
  await restart({ tools, allow: ["login.token"] });
  assert.equal((await gateway().post("/login/token")).data.text, "the-operator's-token");
});

test("a review page cannot deny a plan by misspelling its decision", async (t) => {
  const { env, append } = await served(t);
  const queue = openApprovals(env);
  t.after(() => queue.close());
  await assert.rejects(queue.decide((await append()).error.details.approval, "approve", "me"), /must be "approved"/);
  assert.equal((await queue.list()).length, 1);
});

test("a plan leaves the queue when its call is allowed and runs", async (t) => {
  const { cwd, append, approve, restart } = await served(t);
  const pending = await append();
  await restart({ allow });
  assert.equal((await append()).error, null);
  assert.deepEqual([(await approve(pending)).error.code, written(cwd)], ["APPROVAL_NOT_FOUND", "a\n"]);
});

test("an approved plan that is no longer served is reported, and is dropped when refused or withdrawn", async (t) => {
  const { cwd, gateway, append, approve, approvals, restart } = await served(t);
  const [refused, withdrawn] = [await append("refused"), await append("withdrawn")];
  await restart({ readOnly: true });
  await approve(refused);
  await approve(withdrawn);
  const { approval } = withdrawn.error.details;
  await until(() => gateway().output.stderr.includes(`sobre approvals withdraw ${approval}`));
  assert.equal((await append("refused")).status, 403);
  assert.equal((await approvals("withdraw", approval)).error, null);
  await restart();
  assert.equal((await gateway().get(refused.headers.get("location"))).error.code, "CANCELLED");
  assert.deepEqual([(await append("withdrawn")).error.code, written(cwd)], ["APPROVAL_DENIED", ""]);
});

test("another spelling of a tool's command line keeps its work", async (t) => {
  const { cwd, append, approve, restart } = await served(t);
  const pending = await append();
  await restart({ tools: [[files[0], `./${relative(cwd, files[1])}`]] });
  await approve(pending);
  await until(() => written(cwd));
});

test("a denial stands while the plan is the same", async (t) => {
  const { append, approvals } = await served(t);
  await approvals("deny", (await append("k")).error.details.approval);
  for (let n = 0; n < 3; n++) assert.equal((await append("k")).status, 403);
  assert.deepEqual((await approvals("list")).data.items, []);
  assert.equal((await append("another")).status, 202);
});

test("an undone operation is not reported as a success, and a denied command's cannot be undone", async (t) => {
  const config = { allow: ["files.operations.*"] };
  const { gateway, approve, has, restart } = await served(t, config);
  const edit = () => gateway().post("/files/edit", { write: ["b.txt"] }, { key: "k" });
  const undo = () => gateway().post("/files/operations/undo", { id: "k" });
  await approve(await edit());
  await until(async () => (await gateway().post("/files/operations/show", { id: "k" })).data?.status === "completed");
  await restart({ ...config, deny: ["files.edit"] });
  assert.deepEqual([(await undo()).error.code, has("b.txt")], ["NOT_ALLOWED", true]);
  await restart();
  assert.equal((await undo()).error, null);
  assert.equal((await edit()).error.code, "OPERATION_UNDONE");
});

test("a model that repeats an approved call queues no second plan", async (t) => {
  const { cwd, env, launch, approvals } = site(t);
  const { call } = await session(t, { launch, cwd, env });
  const append = async () => (await call("files_append", { text: "a" })).text;
  await approvals("approve", /approvals approve ([\w-]+)/.exec(await append())[1]);
  await until(() => written(cwd));
  assert.match(await append(), /dryRun: false/);
  assert.match(await append(), /NOT_APPLIED.*already run/);
  assert.deepEqual([(await approvals("list")).data.items, written(cwd)], [[], "a\n"]);
});

test("a relative SOBRE_STATE is one store, wherever the tools work", async (t) => {
  const options = { env: { SOBRE_STATE: "state" }, content: { "inner/a.txt": "" } };
  const { append, has } = await served(t, { allow, cwd: "inner" }, options);
  assert.equal((await append()).error, null);
  assert.deepEqual([has("state/operations.db"), has("inner/state")], [true, false]);
});

test("a token that is pasted in place of its variable is not shown", async (t) => {
  const failed = await site(t, { tokens: { ci: { env: "A1B2C3D4E5F6" } } })
    .serve()
    .catch(({ message }) => message);
  assert.match(failed, /the variable that tokens\.ci\.env names is not set/);
  assert.doesNotMatch(failed, /A1B2/);
});

test("a key whose plan waits is refused for other input, as it is once that plan has run", async (t) => {
  const { cwd, gateway, append, approve, approvals, restart } = await served(t);
  const other = () => append("k", {}).then(() => gateway().post("/files/append", { text: "b" }, { key: "k" }));
  const pending = await append("k");
  const early = await other();
  assert.deepEqual([early.status, (await approvals("list")).data.items.length], [422, 1]);
  await restart({ allow: ["files.edit"] });
  assert.equal((await gateway().post("/files/edit", { write: ["b.txt"] }, { key: "k" })).status, 422);
  await approve(pending);
  await until(() => written(cwd));
  assert.deepEqual([(await other()).error, written(cwd)], [early.error, "a\n"]);
});

test("of several inputs that race for a key one is queued, and its denial frees the key", async (t) => {
  const tokens = { ci: { env: "SOBRE_TOKEN" }, other: { env: "OTHER" } };
  const { gateway, serve, approvals } = await served(t, { tokens }, { env: { OTHER: `${TOKEN}-2` } });
  const gateways = [gateway(), await serve()];
  const send = (n, more) => gateways[n % 2].post("/files/append", { text: `${n}` }, { key: "k", ...more });
  const answers = await Promise.all([0, 1, 2, 3].map((n) => send(n)));
  assert.deepEqual(answers.map(({ status }) => status).sort(), [202, 422, 422, 422]);
  assert.equal((await send(4, { token: `${TOKEN}-2` })).status, 202);
  await approvals("deny", answers.find(({ status }) => status === 202).error.details.approval);
  assert.equal((await send(5)).status, 202);
});
