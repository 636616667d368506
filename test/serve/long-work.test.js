import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { test } from "node:test";
import { connect } from "sobre/client";
import { session } from "../agents/session.js";
import { until } from "../support/process.js";
import { files, site, TOKEN, written } from "./support.js";

/** A site whose slow commands wait between `hold` and `release`. */
function slowSite(t, config) {
  const place = site(t, { allow: ["files.append"], ...config });
  const hold = () => rmSync(join(place.cwd, "began"), { force: true }) ?? writeFileSync(join(place.cwd, "hold"), "");
  return {
    ...place,
    hold,
    release: () => rmSync(join(place.cwd, "hold")),
    begun: () => until(() => place.has("began")),
  };
}

test("work over HTTP", async (t) => {
  const { cwd, serve, hold, release, begun } = slowSite(t, { patience: "50ms" });
  const { post, get, send, url } = await serve();
  const prefer = "wait=60";

  await t.test("goes on past the caller's patience, and the same call or its job gives the result", async () => {
    hold();
    const running = await post("/files/append", { text: "a" }, { key: "a" });
    const reading = await post("/files/ponder");
    const unnamed = await post("/files/append", { text: "b" });
    assert.deepEqual(
      [running, reading, unnamed].map(({ status, error }) => [status, error.code, error.retryable]),
      [
        [202, "STILL_RUNNING", true],
        [202, "STILL_RUNNING", true],
        [202, "STILL_RUNNING", false],
      ],
    );
    assert.equal((await get(running.headers.get("location"))).status, 202);
    release();
    assert.equal((await post("/files/append", { text: "a" }, { key: "a", prefer })).data.dryRun, false);
    assert.equal((await post("/files/ponder", {}, { prefer })).data.text, "pondered");
    await until(async () => (await get(unnamed.headers.get("location"))).status === 200);
    assert.deepEqual(written(cwd).split("\n").sort(), ["", "a", "b"]);
  });

  await t.test("is not stopped by a dropped connection", async () => {
    hold();
    const dropping = new AbortController();
    const dropped = post("/files/append", { text: "dropped" }, { prefer, signal: dropping.signal });
    await begun();
    dropping.abort();
    await assert.rejects(dropped);
    await post("/files/read", {}, { prefer });
    release();
    await until(() => written(cwd).includes("dropped"));
  });

  await t.test("is stopped by a cancellation, from any client", async () => {
    hold();
    const { headers } = await post("/files/append", { text: "never" }, { key: "c" });
    await begun();
    assert.equal((await send("DELETE", headers.get("location"))).error.code, "CANCELLED");

    hold();
    const cancelling = new AbortController();
    const remote = await connect(`${url}/files`, { token: TOKEN, approve: () => true });
    const result = remote.append({ text: "never" }, { signal: cancelling.signal, operationId: "d" });
    await begun();
    cancelling.abort();
    assert.equal((await result).error.code, "CANCELLED");
    release();
    for (const id of ["c", "d"])
      assert.notEqual((await post("/files/operations/show", { id }, { prefer })).data.state, "running");
    assert.doesNotMatch(written(cwd), /never/);
  });

  await t.test("is not reported as untouched when the client loses its connection", async (t) => {
    const sockets = [];
    const relay = net.createServer((socket) => {
      const gateway = net.connect(new URL(url).port, new URL(url).hostname);
      sockets.push(socket, gateway);
      pipeline(socket, gateway, socket, () => {});
    });
    await once(relay.listen(0, "127.0.0.1"), "listening");
    t.after(() => relay.close());
    const approve = () => true;
    const relayed = await connect(`http://127.0.0.1:${relay.address().port}/files`, { token: TOKEN, approve });
    hold();
    const losing = relayed.append({ text: "unheard" });
    await begun();
    for (const socket of sockets) socket.destroy();
    const lost = await losing;
    assert.deepEqual([lost.error.code, lost.exitCode], ["UNAVAILABLE", 4]);

    release();
    await until(() => written(cwd).includes("unheard"));
    const direct = await connect(`${url}/files`, { token: TOKEN, approve });
    assert.equal((await direct.append({ text: "unheard" }, { operationId: lost.meta.operationId })).error, null);
    assert.equal(written(cwd).match(/unheard/g).length, 1);
  });
});

test("SIGTERM lets running calls end, and takes no new one", async (t) => {
  const { cwd, serve, hold, release, begun } = slowSite(t);
  const { post, child, done } = await serve();
  hold();
  const running = post("/files/append", { text: "a" });
  await begun();
  child.kill("SIGTERM");
  await until(() => post("/files/read").then(({ status }) => status === 503, Boolean));
  // Longer than the two seconds that any other command gets after a signal.
  await new Promise((resolve) => setTimeout(resolve, 2500));
  release();
  assert.deepEqual([(await running).status, (await done).code, written(cwd)], [200, 0, "a\n"]);
});

for (const [how, signal] of Object.entries({ "is killed": "SIGKILL", "runs out of time to drain": "SIGTERM" })) {
  test(`the next gateway finishes the work of one that ${how}`, async (t) => {
    const { cwd, serve, hold, release, begun } = slowSite(t, { patience: "50ms", drain: "50ms" });
    const first = await serve();
    hold();
    const { headers } = await first.post("/files/append", { text: "a" });
    await begun();
    hold();
    first.child.kill(signal);
    await first.done;
    const { get } = await serve();
    await begun();
    release();
    await until(async () => (await get(headers.get("location"))).status === 200);
    assert.equal(written(cwd), "a\n");
  });
}

test("a model is told that the work goes on, and the same call waits for it", async (t) => {
  const { cwd, hold, release } = slowSite(t);
  const { call } = await session(t, { cwd, argv: files, flags: ["--allow", "files.append", "--patience", "50ms"] });
  hold();
  for (let calls = 0; calls < 3; calls++) {
    assert.match((await call("files_append", { text: "a" })).text, /STILL_RUNNING[\s\S]*make the same call again/);
  }
  release();
  let reply;
  do reply = await call("files_append", { text: "a" });
  while (reply.error?.code === "STILL_RUNNING");
  assert.deepEqual([reply.data, written(cwd)], [{ dryRun: false, text: "a" }, "a\n"]);
});
