import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "sobre/client";
import { assertEnvelope } from "../support/contract.js";
import { bin, jsonLines, scratch, until } from "../support/process.js";
import { files, site, TOKEN, written } from "./support.js";

test("plain HTTP", async (t) => {
  const outside = scratch(t, { "private.txt": "private", "deep/file": "" });
  const config = {
    tools: [{ run: files, env: ["OTHER_PASSED"] }, [process.execPath, bin("inventory")]],
    allow: ["files.append"],
    deny: ["inventory.l*"],
    audit: "audit.jsonl",
    hosts: ["tools.example"],
    limits: { body: "64KiB" },
  };
  const env = { FILES_A: "1", OTHER_PASSED: "1", OTHER_KEPT: "1" };
  const { cwd, serve } = site(t, config, { env });
  const { post, get, url, output } = await serve();
  const verdict = ({ status, error }) => [status, error?.code];

  await t.test("JSON goes in, and an envelope comes out with a fitting status", async () => {
    const { text, data } = await post("/files/read", { path: "a.txt" });
    assertEnvelope(text, 0);
    assert.deepEqual(data, { text: "A" });
    for (const [path, input, expected] of [
      ["/files/read", { path: 5 }, [400, "INVALID_ARGUMENTS"]],
      ["/files/read", "{", [400, "INVALID_ARGUMENTS"]],
      ["/files/read", "[]", [400, "INVALID_ARGUMENTS"]],
      ["/files/read", { path: "missing" }, [500, "INTERNAL"]],
      ["/files/read", { path: "x".repeat(70_000) }, [413, "INPUT_TOO_LARGE"]],
      ["/files/read", "[".repeat(1000), [413, "INPUT_TOO_LARGE"]],
      ["/files/append?dry-run=true", { text: "a" }, [400, "INVALID_ARGUMENTS"]],
      ["/files/append?dryRun=yes", { text: "a" }, [400, "INVALID_ARGUMENTS"]],
      ["/files/append", { text: "a", yes: true }, [400, "INVALID_ARGUMENTS"]],
      ["/files/append?expectPlan=other", { text: "a" }, [409, "PLAN_CHANGED"]],
      ["/files/nothing", {}, [404, "NOT_FOUND"]],
      ["/inventory/scan", { dir: "missing" }, [409, "DIRECTORY_NOT_FOUND"]],
      ["/inventory/list", { dir: "." }, [403, "NOT_ALLOWED"]],
    ]) {
      assert.deepEqual(verdict(await post(path, input)), expected, path);
    }
    assert.equal((await get("/files/read")).status, 405);
    assert.equal((await post("/files/append", { text: "a", dryRun: true })).data.dryRun, true);
    assert.equal(written(cwd), "");
  });

  await t.test("a request needs the token, and a host and an origin of the gateway's own", async () => {
    for (const path of ["/files/read", "/mcp", "/openapi.json"]) {
      for (const token of ["", TOKEN.slice(0, -1), `${TOKEN}x`, `${TOKEN}é`, TOKEN.repeat(9)])
        assert.equal((await post(path, {}, { token })).status, 401);
    }
    assert.equal((await post("/files/read", {}, { origin: "https://other.example" })).status, 403);
    assert.equal((await post("/files/read", {}, { origin: url })).status, 200);
    for (const [host, status] of Object.entries({ "other.example": 403, "tools.example:443": 200 })) {
      const headers = { host, authorization: `Bearer ${TOKEN}` };
      const [response] = await once(request(`${url}/files/read`, { method: "POST", headers }).end(), "response");
      assert.equal(response.resume().statusCode, status);
    }
  });

  await t.test("a key applies once, and each call without one is a request of its own", async () => {
    const first = await post("/files/append", { text: "a" }, { key: "order 7" });
    const again = await post("/files/append", { text: "a" }, { key: '"order 7"' });
    assert.deepEqual([first.meta.operationId, first.meta.replayed, again.meta.replayed], ["order 7", undefined, true]);
    assert.deepEqual(verdict(await post("/files/append", { text: "b" }, { key: "order 7" })), [
      422,
      "OPERATION_ID_REUSED",
    ]);
    await Promise.all([post("/files/append", { text: "c" }), post("/files/append", { text: "c" })]);
    assert.equal(written(cwd), "a\nc\nc\n");
  });

  await t.test("a list comes in pages, or as events when they are asked for", async () => {
    const page = await post("/files/count?limit=2", { to: 3 });
    assert.deepEqual((await post("/files/count", { to: 3, cursor: page.meta.nextCursor })).data.items, [{ n: 2 }]);
    const accept = "application/x-ndjson";
    const events = jsonLines((await post("/files/count", { to: 50_000 }, { accept })).text);
    assert.deepEqual([events.length, events[0].type, events.at(-1).completed], [50_002, "started", 50_000]);
    const refused = await post("/files/read", { path: "/" }, { accept });
    assert.deepEqual([refused.status, ...jsonLines(refused.text).map(({ type }) => type)], [403, "started", "failed"]);
  });

  await t.test("paths stay inside the working folder, wherever their links lead", async () => {
    symlinkSync(outside, join(cwd, "out"));
    symlinkSync(join(outside, "deep"), join(cwd, "deep"));
    symlinkSync(join(outside, "new.txt"), join(cwd, "dangling"));
    symlinkSync("a.txt", join(cwd, "near"));
    const ways = [
      join(outside, "private.txt"),
      "..",
      "~",
      "out/private.txt",
      "deep/../private.txt",
      "no/../out/x",
      "dangling",
    ];
    for (const path of ways) {
      assert.deepEqual(verdict(await post("/files/read", { path })), [403, "NOT_ALLOWED"], path);
      assert.equal((await post("/files/edit?dryRun=true", { write: ["b.txt", path] })).status, 403, path);
    }
    for (const path of ["near", join(cwd, "a.txt")]) assert.equal((await post("/files/read", { path })).status, 200);
  });

  await t.test("a tool gets the variables that it declares, and never the token", async () => {
    assert.deepEqual((await post("/files/variables")).data.names.sort(), ["FILES_A", "OTHER_PASSED"]);
  });

  await t.test("a tool that is killed fails its own call alone", async () => {
    const [dead, alive] = await Promise.all([post("/files/die"), post("/files/read")]);
    assert.deepEqual([verdict(dead), alive.status], [[502, "CONTRACT_VIOLATION"], 200]);
  });

  await t.test("a tool that floods stderr cannot fill the gateway's log", async () => {
    assert.equal((await post("/files/shout")).status, 200);
    await until(() => output.stderr.includes("LOG_CUT"));
    assert.ok(output.stderr.length < 6_000_000);
  });

  await t.test("connect takes the URL of one tool, or of the gateway", async () => {
    const remote = await connect(`${url}/files`, { token: TOKEN, approve: ({ plan }) => plan.text === "d" });
    assert.equal((await remote.append({ text: "e" })).error.code, "APPROVAL_DENIED");
    assert.equal((await remote.append({ text: "d" }, { operationId: "número 8" })).meta.operationId, "número 8");
    const pages = [];
    for await (const { data } of remote.count.pages({ to: 3 }, { limit: 2 })) pages.push(data.items.length);
    let items = 0;
    const job = remote.count.stream({ to: 30_000 });
    for await (const { type } of job) items += Number(type === "item");
    assert.deepEqual([pages, items, (await job.result).ok], [[2, 1], 30_000, true]);
    const whole = await connect(new URL(url), { token: TOKEN });
    assert.equal((await whole.inventory.scan({ dir: "missing" })).exitCode, 3);
    assert.equal((await connect(url, { token: "other" })).error.code, "UNAUTHENTICATED");
  });

  await t.test("the audit log holds every call with its caller, refused ones too", () => {
    const records = jsonLines(readFileSync(join(cwd, "audit.jsonl"), "utf8"));
    assert.deepEqual(
      [...new Set(records.filter(({ turnedAway }) => !turnedAway).map(({ caller }) => caller))],
      ["default"],
    );
    const of = (test) => records.filter(test).map(({ phase, approval, errorCode }) => [phase, approval, errorCode]);
    assert.deepEqual(
      of(({ operation }) => operation === "inventory.list"),
      [["ended", "not-needed", "NOT_ALLOWED"]],
    );
    assert.deepEqual(
      of(({ operationId, errorCode }) => operationId === "order 7" && !errorCode),
      [
        ["started", "allowed", null],
        ["ended", "allowed", null],
        ["ended", "not-needed", null],
      ],
    );
  });
});

test("each token has its own policy, operation ids and limits", async (t) => {
  const tokens = {
    ci: { env: "CI_TOKEN", allow: ["files.*"] },
    ana: { env: "ANA_TOKEN", allow: ["files.append"] },
    ben: { env: "BEN_TOKEN", roots: ["inner"] },
    guest: { env: "GUEST_TOKEN", readOnly: true, deny: ["files.count"] },
  };
  const env = { CI_TOKEN: "ci", ANA_TOKEN: "ana", BEN_TOKEN: "ben", GUEST_TOKEN: "guest" };
  const { cwd, serve } = site(t, { tokens, deny: ["files.edit"] }, { env, content: { "inner/b.txt": "B" } });
  const { post, get } = await serve();
  const [ci, ana, ben, guest] = Object.keys(tokens).map(
    (token) => (path, input, key) => post(path, input, { token, key }),
  );

  assert.equal((await post("/files/read")).status, 401);
  assert.equal((await ci("/files/append", { text: "ci" }, "k")).meta.operationId, "k");
  assert.equal((await ana("/files/append", { text: "ana" }, "k")).status, 200);
  await ci("/files/append", { text: "more" }, "mine");
  assert.equal(written(cwd), "ci\nana\nmore\n");
  assert.deepEqual(
    (await ana("/files/operations/list")).data.items.map(({ id }) => id),
    ["k"],
  );
  for (const id of ["mine", "ci/mine", "../ci/mine"]) {
    assert.equal((await ana("/files/operations/show", { id })).error.code, "OPERATION_NOT_FOUND");
  }
  assert.equal((await ci("/files/operations/show", { id: "mine" })).data.id, "mine");

  const refused = [
    ci("/files/operations/prune"),
    ci("/files/edit"),
    ben("/files/read"),
    guest("/files/append", { text: "x" }),
  ];
  for (const { status } of await Promise.all(refused)) assert.equal(status, 403);
  assert.equal((await ben("/files/read", { path: "inner/b.txt" })).data.text, "B");
  const offered = Object.keys((await get("/openapi.json", { token: "guest" })).paths);
  assert.deepEqual(
    ["read", "count", "append"].map((name) => offered.includes(`/files/${name}`)),
    [true, false, false],
  );
});

test("calls past the rate, or past the number at once, are refused at once", async (t) => {
  const { serve } = site(t, { limits: { calls: 2, rate: 5 }, patience: "20ms" }, { content: { hold: "" } });
  const { post } = await serve();
  const answers = await Promise.all(Array.from({ length: 30 }, (_, n) => post("/files/ponder", { about: n })));
  assert.equal(answers.filter(({ status }) => status === 202).length, 2);
  const refusals = answers.filter(({ status }) => status === 429);
  assert.deepEqual([refusals.length, refusals[0].headers.get("retry-after")], [28, "1"]);
  assert.ok(
    [/calls a second/, /running already/].every((reason) => refusals.some(({ error }) => reason.test(error.message))),
  );
});
