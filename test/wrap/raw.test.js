import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { bin, runJson, runNode } from "../support/process.js";

const raw = (flags, script) => ["run", "--raw", ...flags, "--", "sh", "-c", script];

describe("sobre run --raw", { concurrency: 2 }, () => {
  test("gives any program's exit code and output, and adds no flag to its command line", async () => {
    const done = await runJson(bin("sobre"), raw([], "echo $# out; echo err >&2"));
    assert.deepEqual(done.data, { exitCode: 0, stdoutBytes: 6, stderrBytes: 4, stdout: "0 out\n", stderr: "err\n" });
    const { code, error, data } = await runJson(bin("sobre"), raw([], "echo why; exit 7"));
    assert.deepEqual([code, error.code, data.exitCode, data.stdout], [4, "COMMAND_FAILED", 7, "why\n"]);
    assert.equal((await runJson(bin("sobre"), ["run", "--raw", "--", "no-such-program"])).error.code, "START_FAILED");
    assert.equal((await runJson(bin("sobre"), raw(["--timeout=1s"], "sleep 600"))).error.code, "TIMEOUT");
    assert.equal((await runNode(bin("sobre"), raw([], "printf 'a\\033[2J\\n'"))).stdout.includes("\x1b"), false);
  });

  test("a cut keeps both ends, and states the true size", async () => {
    const { data, warnings } = await runJson(bin("sobre"), raw(["--max-output=4096"], "seq 100000"));
    assert.match(data.stdout, /^1\n2\n.*bytes left out.*\n100000\n$/s);
    assert.deepEqual([data.stdoutBytes, warnings], [588895, ["OUTPUT_CUT: stdout had 588895 bytes."]]);
  });

  test("evidence is bounded and scrubbed, and keeps the start and the end", async () => {
    const script = "echo START $MY_TOKEN; seq 100000; echo END; exit 3";
    const env = { MY_TOKEN: "example-value" };
    const { code, stdout } = await runNode(
      bin("sobre"),
      raw(["--evidence", "--max-bytes=900", "--env=MY_TOKEN"], script),
      { env },
    );
    assert.equal(code, 4);
    assert.ok(Buffer.byteLength(stdout) <= 901);
    assert.match(stdout, /untrusted.*COMMAND_FAILED.*588919.*START.*END/is);
    assert.doesNotMatch(stdout, /example-value/);
  });
});
