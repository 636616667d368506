import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertStream } from "../support/contract.js";
import { scratch, until } from "../support/process.js";
import { ending, go, launch, running, whenReady } from "./support.js";

test("a signal aborts ctx.signal, then clean-ups run last first, and one that fails is a warning", async () => {
  const job = await whenReady("cleanUps");
  job.child.kill("SIGTERM");
  const { code, stderr, warnings } = await ending(job);
  assert.equal(code, 143);
  assert.match(stderr, /aborted CANCELLED\nlast registered\nwarning: CLEANUP_FAILED.*\nfirst registered/);
  assert.match(warnings[0], /^CLEANUP_FAILED: .*cannot tidy/);
});

test("a clean-up that never ends is given only the grace period", async () => {
  const { code, stderr, error } = await go("slowCleanUp", ["--timeout", "1s"]);
  assert.deepEqual([code, error.code, error.retryable], [4, "TIMEOUT", true]);
  assert.match(stderr, /cleaning/);
});

test("a second Ctrl-C still gives one envelope", async () => {
  const job = await whenReady("slowCleanUp");
  job.child.kill("SIGINT");
  await until(() => job.output.stderr.includes("cleaning"));
  await sleep(100);
  job.child.kill("SIGINT");
  assert.equal((await ending(job)).code, 130);
});

test("a synchronous loop sees ctx.signal abort", async () => {
  const job = await whenReady("polling");
  job.child.kill("SIGINT");
  const { code, stderr } = await ending(job);
  assert.equal(code, 130);
  assert.match(stderr, /noticed/);
});

test("a command's own deadline holds until --timeout gives another", async () => {
  assert.equal((await ending(launch(["brief", "--json"]))).error.code, "TIMEOUT");
  assert.equal((await ending(launch(["brief", "--json", "--timeout", "30d"]))).ok, true);
});

test("a handler that only waits on ctx.signal reaches its deadline", async () => {
  assert.equal((await go("waitsOnSignal", ["--timeout", "300ms"])).error.code, "TIMEOUT");
});

test("process.exit starts the clean-ups, and an exit listener cannot change the code", async () => {
  const { code, stderr } = await go("exitWithCleanUp");
  assert.equal(code, 4);
  assert.match(stderr, /cleaned/);
});

for (const name of ["tree", "plainChild", "plainTree"]) {
  test(`a signal ends the run's children: ${name}`, async () => {
    const job = await whenReady(name);
    const [pid] = job.output.stderr.match(/\d+/);
    assert.ok(running(pid));
    job.child.kill("SIGTERM");
    assert.equal((await ending(job)).code, 143);
    await until(() => !running(pid));
  });
}

test("the deadline ends a wait on a synchronous child", async () => {
  const { code, error } = await go("blockedOnChild", ["--timeout", "500ms"]);
  assert.deepEqual([code, error.code], [4, "TIMEOUT"]);
});

test("an item is delivered while the handler is still busy", async () => {
  const job = launch(["go", "busyAfterEmit", "--format", "ndjson"]);
  await until(() => job.output.stdout.includes('"item"'));
  job.child.kill("SIGTERM");
  const { stdout, code } = await job.done;
  assert.equal(assertStream(stdout, code).length, 3);
});

test("a thread blocked in native code is killed, after its envelope is written", async () => {
  const job = await whenReady("blockedNatively");
  job.child.kill("SIGTERM");
  const { signal, error } = await ending(job);
  assert.deepEqual([signal, error.code], ["SIGKILL", "CANCELLED"]);
});

/** Signals a handler that says nothing, once it has made a file to show that it is about to spin. */
async function signalledInSilence(t, name, env) {
  const cwd = scratch(t);
  const job = launch(["go", name, "--json"], { cwd, env });
  await until(() => existsSync(join(cwd, "spinning")));
  // The first signal may come while the watchdog is still starting.
  await until(() => !job.child.kill("SIGTERM"));
  return job;
}

test("a signal ends a silent handler that never waited, and the watchdog guard gives it an envelope", async (t) => {
  const { signal, stdout } = await (await signalledInSilence(t, "silentSpin")).done;
  assert.deepEqual([signal, stdout], ["SIGTERM", ""]);
  assert.equal((await ending(await signalledInSilence(t, "silentSpin", { GUARD: "watchdog" }))).code, 143);
});

test("a silent handler that has waited gets its envelope by default", async (t) => {
  assert.equal((await ending(await signalledInSilence(t, "silentSpinLater"))).code, 143);
});

for (const GUARD of ["light", "supervisor"]) {
  test(`a program that has the terminal gets Ctrl-C alone, and ends with a cancelled run: ${GUARD}`, async () => {
    const handedOver = async () => {
      const job = launch(["go", "handOver"], { env: { GUARD }, detached: true });
      await until(() => /ready \d+\n/.test(job.output.stderr));
      return job;
    };
    const interrupted = await handedOver();
    process.kill(-interrupted.child.pid, "SIGINT");
    const { code, stdout } = await interrupted.done;
    assert.deepEqual([code, stdout], [9, "caught\n"]);

    const cancelled = await handedOver();
    cancelled.child.kill("SIGTERM");
    assert.equal((await cancelled.done).code, 143);
    assert.equal(running(cancelled.output.stderr.match(/\d+/)[0]), false);
  });
}

test("a server that takes the first signal may outlast the grace period, under any guard", async () => {
  const drained = ["light", "supervisor"].map(async (GUARD) => {
    const job = launch(["drain"], { env: { GUARD } });
    await until(() => job.output.stderr.includes("ready"));
    job.child.kill("SIGTERM");
    return (await job.done).code;
  });
  assert.deepEqual(await Promise.all(drained), [0, 0]);
});
