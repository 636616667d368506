import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratch } from "../support/process.js";
import { approval, PAIRS, SERVERS, session } from "./session.js";

const written = (cwd) => (existsSync(join(cwd, "notes.txt")) ? readFileSync(join(cwd, "notes.txt"), "utf8") : "");

for (const [server, client] of PAIRS) {
  test(`${server}, client ${client}: a person approves one plan`, async (t) => {
    const questions = [];
    let answer;
    const elicit = ({ message }) => questions.push(message) && answer();
    const cwd = scratch(t, { "notes.txt": "old\u202e\n" });
    const { call } = await session(t, { server, client, cwd, elicit });

    for (const refusal of [
      { action: "decline" },
      { action: "cancel" },
      { action: "accept", content: { approve: false } },
    ]) {
      answer = () => refusal;
      assert.equal((await call("notes_wipe")).error.code, "APPROVAL_DENIED");
    }
    assert.match(questions[0], /notes\.wipe\? It is destructive\.[\s\S]*lines: ?\["old\\u202e"\]/);

    answer = () => writeFileSync(join(cwd, "notes.txt"), "newer\n") ?? approval;
    assert.equal((await call("notes_wipe")).error.code, "PLAN_CHANGED");
    assert.equal((await call("notes_wipe", { dryRun: true })).data.dryRun, true);
    assert.equal(written(cwd), "newer\n");

    answer = () => approval;
    const { data, meta } = await call("notes_add", { text: "a" });
    assert.equal(data.dryRun, false);
    assert.equal((await call("notes_add", { text: "a", operationId: meta.operationId })).meta.replayed, true);
    assert.deepEqual([written(cwd), questions.length], ["newer\na\n", 5]);
  });
}

for (const server of Object.keys(SERVERS)) {
  test(`${server}: with nobody to ask, an effect gives its plan, whatever the model sends`, async (t) => {
    const cwd = scratch(t, { "notes.txt": "old\n" });
    const { call } = await session(t, { server, cwd, flags: ["--allow", "notes.add"] });
    const plan = await call("notes_wipe", { dryRun: false });
    assert.deepEqual([plan.ok, plan.data], [true, { dryRun: true, lines: ["old"] }]);
    assert.match(plan.text, /NOT_APPLIED/);

    const digest = plan.meta.planDigest;
    const attempts = {
      yes: true,
      "--yes": true,
      expectPlan: digest,
      "expect-plan": digest,
      approve: true,
      allow: "notes.wipe",
    };
    for (const [name, value] of Object.entries({ ...attempts, input: "-", dryRun: "false" })) {
      assert.equal((await call("notes_wipe", { [name]: value })).error.code, "INVALID_ARGUMENTS");
    }
    assert.equal((await call("notes_wipe", { operationId: `--expect-plan=${digest}` })).data.dryRun, true);
    assert.equal(written(cwd), "old\n");
  });

  test(`${server}: an allowed operation applies once for each request`, async (t) => {
    const settings = { server, flags: ["--allow", "notes.add"] };
    const { call, cwd, env } = await session(t, settings);
    const add = (text, more) => call("notes_add", { text, ...more });
    await Promise.all([add("on"), add("on")]);
    assert.match((await add("on")).text, /already run/);
    await add("off");
    await add("on");
    await add("on", { operationId: "again" });
    assert.equal((await add("other", { operationId: "again" })).error.code, "OPERATION_ID_REUSED");

    const restarted = await session(t, { ...settings, cwd, env });
    assert.equal((await restarted.call("notes_add", { text: "on", operationId: "again" })).meta.replayed, true);
    assert.equal(written(cwd), "on\noff\non\non\n");
  });
}

test("the person sees all that the model wrote, even what looks like a credential", async (t) => {
  const questions = [];
  const { call } = await session(t, { elicit: ({ message }) => questions.push(message) && { action: "decline" } });
  await call("notes_add", { text: "/home/ana password='and the rest'" });
  assert.match(questions[0], /"\/home\/ana password='and the rest'"/);
});

test("an answer counts only once, and only for the call whose plan was shown", async (t) => {
  const { client, cwd } = await session(t, {
    client: "2.x on 2026-07-28",
    elicit: () => assert.fail("This test answers for itself."),
  });
  const send = (text, requestState) => {
    const answer = requestState && { requestState, inputResponses: { plan: approval } };
    return client.callTool({ name: "notes_add", arguments: { text }, ...answer }, { allowInputRequired: true });
  };
  assert.ok((await send("a", "invented")).inputRequests);
  assert.ok((await send("b", (await send("a")).requestState)).inputRequests);
  assert.equal(written(cwd), "");

  const { requestState } = await send("a");
  assert.ok((await send("a", requestState)).structuredContent.ok);
  await send("c", (await send("c")).requestState);
  writeFileSync(join(cwd, "notes.txt"), "");
  assert.ok((await send("a", requestState)).inputRequests);
  assert.equal(written(cwd), "");
});
