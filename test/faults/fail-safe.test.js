import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { root, scratch, start, until } from "../support/process.js";
import { ending, fixture, go, launch, whenReady } from "./support.js";
import parts from "./without.cjs";

const without = (names, env) => ({
  node: ["--require", join(root, "test/faults/without.cjs")],
  env: { WITHOUT: names, ...env },
});

async function assertEndsOnSignal(job) {
  job.child.kill("SIGTERM");
  const { code, signal, stdout } = await job.done;
  assert.ok(code === 143 || signal !== null, `exit ${code}`);
  assert.doesNotMatch(stdout, /"ok":true/);
}

describe("with a part of Node.js taken away", { concurrency: 2 }, () => {
  for (const name of [...parts, parts.join()]) {
    test(`${name}: a run answers, a signal ends it, and a missed deadline fails`, async () => {
      const options = without(name);
      // No run may sit out a wait for a watchdog that will never be ready.
      assert.deepEqual((await go("waitsForWatchdog", [], options)).data.value.includes("timed-out"), false);
      await assertEndsOnSignal(await whenReady("spin", options));
      const late = await go("busy", ["--count", "400", "--timeout", "200ms"], options);
      assert.deepEqual([late.code, late.error.code], [4, "TIMEOUT"]);
    });
  }

  test("a silent handler that is busy before the watchdog has failed is still ended by a signal", async (t) => {
    const cwd = scratch(t);
    const job = launch(["go", "silentSpinLater", "--json"], { cwd, ...without("signal_wrap") });
    await until(() => existsSync(join(cwd, "spinning")));
    await until(() => !job.child.kill("SIGTERM"));
    assert.equal((await job.done).signal, "SIGTERM");
  });

  test("so is one that has a program running", async () => {
    await assertEndsOnSignal(await whenReady("spinBesideProgram", without("threads")));
  });

  test("the supervisor needs none of them", async () => {
    const options = without(parts.join(), { GUARD: "supervisor" });
    const job = await whenReady("spin", options);
    job.child.kill("SIGTERM");
    const [cancelled, late] = await Promise.all([ending(job), go("spin", ["--timeout", "300ms"], options)]);
    assert.deepEqual([cancelled.code, cancelled.error.code], [143, "CANCELLED"]);
    assert.deepEqual([late.code, late.error.code], [4, "TIMEOUT"]);
  });
});

test("under the permission model, a signal ends a busy handler", async () => {
  const flag = process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission";
  await assertEndsOnSignal(await whenReady("spin", { node: [flag, "--allow-fs-read=*"] }));
});

test("a limit on address space under which Node.js runs does not crash a run", {
  skip: process.platform !== "linux" && "needs Linux",
}, async () => {
  const limited = (kib, ...args) => start(["sh", "-c", `ulimit -c 0; ulimit -v ${kib}; exec "$@"`, "-", ...args]);
  let tried = 0;
  for (const kib of [1_100_000, 1_200_000, 1_400_000, 1_800_000, 2_100_000, 3_000_000]) {
    const control = await limited(kib, process.execPath, fixture, "--version").done;
    if (control.code !== 0) continue;
    tried++;
    assert.equal((await ending(limited(kib, process.execPath, fixture, "go", "waitsForWatchdog", "--json"))).ok, true);
  }
  assert.ok(tried > 0);
});

test("one file reaches the private parts of Node.js", () => {
  const names = /\bbinding\(|internalBinding|expose-internals|reallyExit|_exiting|moduleLoadList|\._handle\b/;
  const files = readdirSync(join(root, "src"), { recursive: true }).filter(
    (file) => file.endsWith(".ts") && names.test(readFileSync(join(root, "src", file), "utf8")),
  );
  assert.deepEqual(files, [join("authoring", "guard", "node-internals.ts")]);
});
