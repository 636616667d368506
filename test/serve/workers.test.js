import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { createGateway } from "sobre/serve";
import { WaitingCalls } from "../../build/calling/client/waiting-calls.js";
import { root, scratch } from "../support/process.js";

const unruly = join(root, "test/serve/fixtures/unruly.js");
const echo = (input) => ({ args: ["echo", "--input", "-", "--format", "json"], stdin: JSON.stringify(input) });

/** The lines that one worker writes for some orders. */
function outputOf(...orders) {
  const input = orders.map((order) => `${JSON.stringify(order)}\n`).join("");
  const { stdout } = spawnSync(process.execPath, [unruly, "--mcp", "--worker"], { input, encoding: "utf8" });
  return stdout.trimEnd().split("\n");
}

/** The number of each answer, and the words of each mark. */
function transcriptOf(...orders) {
  const lines = outputOf(...orders);
  return lines.map((line) => (line.startsWith("\x1e") ? line.slice(1) : (JSON.parse(line).data?.n ?? "failed")));
}

test("a worker goes on to the calls that it is offered, until the offer ends or a call leaves something behind", () => {
  const until = Date.now() + 3_600_000;
  assert.deepEqual(
    transcriptOf(
      { ...echo({ n: 1 }), offered: [echo({ n: "two" }), echo({ n: 3, fault: "print" })], until },
      { ...echo({ n: 4 }), offered: [echo({ n: 5 })], until: Date.now() },
      { ...echo({ n: 6, fault: "setVariable" }), offered: [echo({ n: 7 })], until },
    ),
    ["ready", 1, "0 next", "failed", "2 next", 3, "0", 4, "0", 6, "0 last"],
  );
});

test("in a crowd of quick reads, one that hangs, dies or is dropped affects no other", async (t) => {
  Object.assign(process.env, { SOBRE_TOKEN: "token", SOBRE_STATE: scratch(t) });
  const gateway = await createGateway({ tools: [[process.execPath, unruly]], cwd: scratch(t) }, { log() {} });
  t.after(() => gateway.close(AbortSignal.abort()));
  async function call(input, signal) {
    const init = { method: "POST", headers: { authorization: "Bearer token" }, body: JSON.stringify(input), signal };
    return (await gateway.fetch(new Request("http://localhost/unruly/echo", init))).json();
  }
  const numbers = (count) => Array.from({ length: count }, (_, n) => n);
  const crowd = (count) => Promise.all(numbers(count).map(async (n) => (await call({ n })).data));
  const undisturbed = (count) => numbers(count).map((n) => ({ n, isDisturbed: false }));

  // Only calls that have proved quick are offered to a worker in advance.
  for (const _ of numbers(3)) assert.deepEqual(await crowd(100), undisturbed(100));
  for (const [fault, code] of [["die", "CONTRACT_VIOLATION"], ["setVariable"], ["setUmask"], ["hang", "CANCELLED"]]) {
    const drop = new AbortController();
    const [before, culprit, after] = [crowd(10), call({ n: -1, fault }, drop.signal), crowd(40)];
    assert.deepEqual(await Promise.all([before, after]), [undisturbed(10), undisturbed(40)], fault);
    if (fault === "hang") drop.abort();
    assert.equal((await culprit).error?.code, code);
  }
});

test("calls that share a command line and a worker keep their own secrets", () => {
  const reveal = (secret) => ({
    args: ["reveal", "--input", "-", "--format", "json"],
    stdin: JSON.stringify({ secret, text: "first-secret and second-secret" }),
  });
  const texts = outputOf(reveal("first-secret"), reveal("second-secret"), reveal("first-secret"))
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line).data.text);
  assert.deepEqual(texts, [
    "[redacted] and second-secret",
    "first-secret and [redacted]",
    "[redacted] and second-secret",
  ]);
});

test("callers that wait for a worker take turns, and each one's calls keep their order", () => {
  const waiting = new WaitingCalls();
  const names = ["ana 1", "ana 2", "ana 3", "ana 4", "ben 1", "ben 2", "cy 1"];
  for (const name of names) waiting.add({ name, caller: name.split(" ")[0] });
  const order = names.map(() => waiting.take().name);
  assert.deepEqual(order, ["ana 1", "ben 1", "cy 1", "ana 2", "ben 2", "ana 3", "ana 4"]);
});
