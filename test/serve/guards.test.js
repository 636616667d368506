import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { jsonLines, needs, until } from "../support/process.js";
import { files, site, written } from "./support.js";

const audit = "audit.jsonl";
const noFullDevice = needs(existsSync("/dev/full"), "needs /dev/full");
const textOf = (cwd) => readFileSync(join(cwd, audit), "utf8");

test("a call that names no path cannot work on a folder outside the roots", async (t) => {
  const config = { roots: ["inner"], allow: ["files.*"] };
  const content = { "inner/b.txt": "B" };
  const outside = site(t, config, { content });
  const { post } = await outside.serve();
  assert.equal((await post("/files/append", { text: "a" })).error.code, "NOT_ALLOWED");
  assert.equal((await post("/files/edit", { write: [] })).error.code, "NOT_ALLOWED");
  assert.equal(written(outside.cwd), "");
  assert.equal((await post("/files/read", { path: "inner/b.txt" })).status, 200);
  assert.equal((await post("/files/operations/list")).status, 200);

  const inside = site(t, { ...config, tools: [{ run: files, cwd: "inner" }] }, { content });
  await (await inside.serve()).post("/files/append", { text: "a" });
  assert.equal(written(join(inside.cwd, "inner")), "a\n");
});

const skip = needs(spawnSync("bwrap", ["--version"]).status === 0, "install bubblewrap");
test("the shell keeps to its callers' roots", { skip }, async (t) => {
  const tokens = {
    dev: { env: "DEV", roots: ["work"], allow: ["shell.run"] },
    guest: { env: "GUEST", roots: ["public"] },
  };
  const content = { "work/own/a.txt": "own\n", "public/b.txt": "public\n", token: "secret\n" };
  const { serve, has } = site(
    t,
    { tools: [], shell: "work", tokens },
    { content, env: { DEV: "dev", GUEST: "guest" } },
  );
  const { post } = await serve();
  const run = (command, token = "dev") => post("/shell/run", { command }, { token });

  assert.equal((await run("cat own/a.txt", "guest")).error.code, "NOT_ALLOWED");
  assert.equal((await run("cat ../token ../public/b.txt own/a.txt; true")).data.stdout, "own\n");
  // Renaming a folder makes the sandbox work on a copy.
  assert.equal((await run("mv own moved; cat ../token moved/a.txt; true")).data.stdout, "own\n");
  assert.equal(has("work/moved/a.txt"), true);
  assert.equal((await run("touch ../new")).error.code, "COMMAND_FAILED");
});

test("requests that are turned away are all counted in the audit log, in few lines", async (t) => {
  const { cwd, serve } = site(t, { audit });
  const { post, url, child, done } = await serve();
  for (let n = 0; n < 30; n++) await post("/files/read", {}, { token: `mistyped-${n}` });
  await post("/files/read", {}, { origin: "https://other.example" });
  (await once(request(url, { headers: { host: "other.example" } }).end(), "response"))[0].resume();
  child.kill("SIGTERM");
  await done;
  assert.deepEqual(
    jsonLines(textOf(cwd)).map(({ caller, errorCode, turnedAway }) => [caller, errorCode, turnedAway]),
    [
      [null, "UNAUTHENTICATED", { reason: "token", count: 1 }],
      [null, "NOT_ALLOWED", { reason: "origin", count: 1 }],
      [null, "NOT_ALLOWED", { reason: "host", count: 1 }],
      [null, "UNAUTHENTICATED", { reason: "token", count: 29 }],
    ],
  );
});

test("the audit log names who denied a plan, though its caller never asks again", async (t) => {
  const { cwd, serve, approvals } = site(t, { audit });
  const { post } = await serve();
  const call = () => post("/files/append", { text: "a" }, { key: "k" });
  const { error, meta } = await call();
  assert.equal((await approvals("deny", error.details.approval)).data.decision, "denied");
  await until(() => textOf(cwd).includes("APPROVAL_DENIED"));
  assert.equal((await call()).error.code, "APPROVAL_DENIED");
  const facts = ({ approval, approver, operationId, planDigest }) => [
    approval,
    approver !== null,
    operationId,
    planDigest,
  ];
  const denial = ["denied", true, "k", meta.planDigest];
  assert.deepEqual(jsonLines(textOf(cwd)).map(facts), [["pending", false, "k", meta.planDigest], denial, denial]);
});

test("a line that a full disk cut short does not spoil the next", async (t) => {
  const cut = '{"auditVersion":1,"ti';
  const { cwd, serve } = site(t, { audit }, { content: { [audit]: cut } });
  await (await serve()).post("/files/read");
  const [first, second, ...rest] = textOf(cwd).split("\n");
  assert.deepEqual([first, JSON.parse(second).operation, rest], [cut, "files.read", [""]]);
});

test("the gateway says once that its audit log is full", {
  skip: noFullDevice,
}, async (t) => {
  const { post, child, done } = await site(t, { audit: "/dev/full" }).serve();
  for (let n = 0; n < 3; n++) await post("/files/read");
  child.kill("SIGTERM");
  assert.equal((await done).stderr.match(/warning: AUDIT_FAILED.*ENOSPC/g).length, 1);
});

test("a flood of refusals to a valid token is all counted in the audit log, in few lines", async (t) => {
  const { cwd, serve } = site(t, { audit, limits: { approvals: 1 } });
  const { post, child, done } = await serve();
  await post("/files/append", { text: "fills the queue" });
  for (let n = 0; n < 25; n++) {
    await post("/files/read", { path: `../${n}` });
    await post(`/unknown/${n}`);
    await post("/files/read", "{");
    await post("/files/count", { to: "many" });
    await post("/files/append", { text: `${n}` });
    await post("/files/read");
  }
  child.kill("SIGTERM");
  await done;
  const lines = jsonLines(textOf(cwd));
  const counted = lines.filter(({ turnedAway }) => turnedAway);
  assert.deepEqual(
    counted.map(
      ({ caller, operation, errorCode, turnedAway }) => `${caller} ${operation} ${errorCode} ${turnedAway.count}`,
    ),
    [
      "default files.read NOT_ALLOWED 5",
      "default sobre NOT_FOUND 5",
      "default files.read INVALID_ARGUMENTS 5",
      "default files.count INVALID_ARGUMENTS 5",
      "default files.append TOO_MANY_REQUESTS 5",
    ],
  );
  assert.equal(lines.length, 1 + 5 * 21 + 25);
});

test("an approval outlasts an audit log that cannot be opened or written", { skip: noFullDevice }, async (t) => {
  const { cwd, serve, approvals } = site(t, { audit });
  const { post, get } = await serve();
  const log = join(cwd, audit);
  const breakages = { opened: () => mkdirSync(log), written: () => symlinkSync("/dev/full", log) };
  for (const [text, breakLog] of Object.entries(breakages)) {
    const call = () => post("/files/append", { text }, { key: text });
    const { approval, job } = (await call()).error.details;
    rmSync(log);
    breakLog();
    await approvals("approve", approval);
    const { error } = await call();
    assert.deepEqual([error.code, error.retryable], ["AUDIT_FAILED", true]);
    rmSync(log, { recursive: true });
    await until(async () => (await get(`/jobs/${job}`)).ok);
  }
  assert.equal(written(cwd), "opened\nwritten\n");
});

test("advice after a failure names a key that its caller can use", async (t) => {
  const config = { tokens: { ci: { env: "SOBRE_TOKEN" } }, allow: ["files.append"], callTimeout: "1s" };
  const { cwd, serve, has } = site(t, config, { content: { hold: "" } });
  const { post } = await serve();
  // On a busy machine, the deadline may pass before the effect has begun.
  let answer;
  await until(async () => {
    answer = await post("/files/append", { text: "a" });
    return has("began");
  });
  const { error, meta, text } = answer;
  assert.deepEqual([error.code, error.retryable, error.hint.includes(meta.operationId)], ["TIMEOUT", false, true]);
  assert.doesNotMatch(text, /ci\//);
  rmSync(join(cwd, "hold"));
  await until(async () => (await post("/files/append", { text: "a" }, { key: meta.operationId })).ok);
  assert.equal(written(cwd), "a\n");
  const reused = await post("/files/append", { text: "b" }, { key: meta.operationId });
  assert.deepEqual([reused.error.code, reused.text.includes("ci/")], ["OPERATION_ID_REUSED", false]);
});
