import assert from "node:assert/strict";
import { existsSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertStream } from "../support/contract.js";
import { root, scratch, start, until } from "../support/process.js";
import { ending, fixture, go, launch } from "./support.js";

const shell = (script) => start(["bash", "-c", script, "-", process.execPath, fixture]).done;

test("2 million events reach a reader that stalls, in under 120 MB", async () => {
  const { stdout } = await shell(
    '"$1" "$2" go events --count 2000000 --format ndjson | { sleep 1; sed -n \'$=;$p\'; }',
  );
  const [lines, last] = stdout.split("\n");
  assert.equal(lines, "2000002");
  assert.ok(JSON.parse(last).result.data.value * 1024 < 120e6, last);
});

test("a reader that leaves stops the work, quietly, with exit 141", async () => {
  const { stdout, stderr } = await shell('"$1" "$2" go endless --format ndjson | head -1; echo "$PIPESTATUS"');
  assert.match(stdout, /^\{"type":"started".*\n141\n$/);
  assert.equal(stderr, "cleaned\n");
});

for (const args of [["endless", "--format", "ndjson"], ["echo", "--json"], ["echo"]]) {
  test(`a full disk is a failure: ${args.join(" ")}`, {
    skip: !existsSync("/dev/full") && "needs /dev/full",
  }, async () => {
    const { code, stderr } = await launch(["go", ...args], { stdio: ["pipe", openSync("/dev/full", "w"), "pipe"] })
      .done;
    assert.equal(code, 4);
    assert.match(stderr, /could not be written: ENOSPC/);
    assert.doesNotMatch(stderr, /^\s+at /m);
  });
}

test("a signal ends a run whose reader has stalled", async () => {
  const job = launch(["go", "endless", "--format", "ndjson"]);
  await until(() => job.output.stdout.length > 0);
  job.child.stdout.pause();
  await sleep(300);
  job.child.kill("SIGTERM");
  await until(() => job.child.exitCode !== null || job.child.signalCode !== null);
  assert.notEqual(job.child.exitCode, 0);
  job.child.stdout.resume();
});

test("opening /dev/stdout reaches stderr", async (t) => {
  const log = join(scratch(t), "log");
  assert.equal((await go("devStdout", [], { stdio: ["pipe", "pipe", openSync(log, "w")] })).ok, true);
  assert.equal(readFileSync(log, "utf8"), "stray\n");
});

test("neither descriptor 0 nor a child waits on an open stdin", async () => {
  for (const name of ["readsDescriptorZero", "childReadsStdin"])
    assert.deepEqual((await go(name, [], { input: null })).data, { value: "" });
});

test("input that is slow to arrive is read whole", async () => {
  const job = launch(["go", "echo", "--json", "--input", "-"], { input: null });
  job.child.stdin.write(Buffer.from('{"payload":"ñ').subarray(0, -1));
  await sleep(400);
  job.child.stdin.end(Buffer.from('ñ"}').subarray(1));
  assert.deepEqual((await ending(job)).data, { value: "ñ" });
});

test("the deadline covers the wait for input", async () => {
  assert.equal((await go("echo", ["--input", "-", "--timeout", "300ms"], { input: null })).error.code, "TIMEOUT");
});

for (const format of ["text", "json", "ndjson"]) {
  test(`a secret reaches neither channel in ${format}`, async () => {
    const { stdout, stderr, code } = await launch(["go", "leak", "--format", format], {
      env: { FIXTURE_TOKEN: "p@ss/wörd" },
    }).done;
    assert.equal(code, 0);
    assert.doesNotMatch(stdout + stderr, /wörd|w%C3|fetched-later/);
    assert.match(stderr, /^\[redacted\]\nsync \[redacted\]\nasync \[redacted\]\nlog \[redacted\]/);
    assert.match(stdout, /data \[redacted\]/);
    if (format === "ndjson") assertStream(stdout, code);
  });
}

test("--quiet silences stray output, children and warnings", async () => {
  assert.equal((await go("leak", ["--quiet"], { env: { FIXTURE_TOKEN: "long-token" } })).stderr, "");
});

test("a program that imports sobre and never calls main keeps its output, in order", async () => {
  const script = 'await import("sobre"); console.log(1); fs.writeSync(1, "2\\n"); setTimeout(() => console.log(3), 20)';
  for (const [tail, expected] of [
    ["", "1\n2\n3\n"],
    ["; process.exit()", "1\n2\n"],
  ]) {
    const { stdout } = await start(
      [process.execPath, "--input-type=module", "-e", `import fs from "node:fs"; ${script}${tail}`, "--", "--json"],
      { cwd: root },
    ).done;
    assert.equal(stdout, expected);
  }
});
