import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { session } from "../agents/session.js";
import { bin, jsonLines, runNode, until } from "../support/process.js";
import { files, site, written } from "./support.js";

test("the queue", async (t) => {
  const allow = ["files.edit", "files.operations.*"].map((operation) => ({ operation, maxSteps: 2, deletes: false }));
  const config = { tools: [files, ["sobre"]], allow, audit: "audit.jsonl", limits: { approvals: 3 } };
  const { cwd, env, serve, approvals, has } = site(t, config, { content: { "b.txt": "B" } });
  let gateway = await serve();
  const post = (...call) => gateway.post(...call);
  const ticketOf = ({ status, error }) =>
    assert.deepEqual([status, error?.code], [202, "APPROVAL_PENDING"]) ?? error.details.approval;

  await t.test("a person approves one plan, once, and it outlives the gateway", async () => {
    const pending = await post("/files/append", { text: "a" });
    const id = ticketOf(pending);
    assert.deepEqual(
      [pending.data, ticketOf(await post("/files/append", { text: "a" }))],
      [{ dryRun: true, text: "a" }, id],
    );
    gateway.child.kill("SIGKILL");
    assert.deepEqual(
      (await approvals("list")).data.items.map((one) => [one.id, one.caller]),
      [[id, "default"]],
    );
    assert.match(
      (await runNode(bin("sobre"), ["approvals", "show", id], { env })).stdout,
      /files\.append[\s\S]*plan\n/,
    );
    assert.equal((await approvals("approve", id)).ok, true);
    assert.equal((await approvals("approve", id)).error.code, "APPROVAL_NOT_FOUND");

    gateway = await serve();
    await until(() => written(cwd));
    assert.deepEqual((await post("/files/append", { text: "a" })).data, { dryRun: false, text: "a" });
    assert.equal((await gateway.get(pending.headers.get("location"))).status, 200);
    const next = ticketOf(await post("/files/append", { text: "a" }));
    assert.notEqual(next, id);
    await approvals("deny", next);
    assert.equal((await post("/files/append", { text: "a" })).error.code, "APPROVAL_DENIED");
    assert.equal(written(cwd), "a\n");
    const [started] = jsonLines(readFileSync(join(cwd, "audit.jsonl"), "utf8")).filter(
      ({ phase }) => phase === "started",
    );
    assert.deepEqual([started.approval, typeof started.approver], ["approved", "string"]);
  });

  await t.test("an approval is for the plan that was shown, and for no later one", async () => {
    const remove = () => post("/files/edit", { delete: ["b.txt"] }, { key: "k" });
    const first = ticketOf(await remove());
    writeFileSync(join(cwd, "b.txt"), "newer");
    const second = ticketOf(await remove());
    assert.match((await approvals("approve", first)).error.message, /has changed/);
    writeFileSync(join(cwd, "b.txt"), "newer still");
    await approvals("approve", second);
    assert.deepEqual([(await remove()).error.code, has("b.txt")], ["PLAN_CHANGED", true]);
    await approvals("approve", ticketOf(await remove()));
    assert.deepEqual([(await remove()).status, has("b.txt"), (await remove()).meta.replayed], [200, false, true]);
  });

  await t.test("an allowance covers only the plans within its bounds, and the queue has a length", async () => {
    const { operationId: id } = (await post("/files/edit", { write: ["1", "2"] })).meta;
    const waiting = await post("/files/edit", { write: ["3", "4", "5"] });
    ticketOf(await post("/files/edit", { delete: ["1"] }));
    ticketOf(await post("/files/operations/undo", { id }));
    assert.equal((await post("/files/append", { text: "b" })).status, 429);
    assert.equal((await gateway.send("DELETE", waiting.headers.get("location"))).error.code, "CANCELLED");
    assert.equal((await approvals("list")).data.items.length, 2);
    assert.deepEqual(["1", "2", "3"].map(has), [true, true, false]);
  });

  await t.test("a caller cannot reach the queue, even when sobre itself is served", async () => {
    const [{ id }] = (await approvals("list")).data.items;
    for (const path of ["/sobre/approvals/approve", "/approvals/approve", "/sobre/run"]) {
      assert.equal((await post(path, { id })).status, 404);
    }
  });
});

test("on stdio, a plan that the host declines waits in the queue", async (t) => {
  const { cwd, env, launch, approvals } = site(t);
  const { call } = await session(t, { launch, cwd, env, elicit: () => ({ action: "decline" }) });
  const { text } = await call("files_append", { text: "a" });
  assert.match(text, /APPROVAL_DENIED[\s\S]*declined it by itself[\s\S]*dryRun: true/);
  await approvals("approve", /approvals approve ([\w-]+)/.exec(text)[1]);
  assert.match((await call("files_append", { text: "a" })).text, /ok: true[\s\S]*dryRun: false/);
  assert.equal(written(cwd), "a\n");
});
