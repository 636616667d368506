import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { root, runJson, runNode, scratch, until } from "../support/process.js";

const launch = join(root, "test/operations/fixtures/launch.js");
const GO = ["go", "--operation-id", "k"];

function createPlace(t) {
  const cwd = scratch(t);
  const options = (SCRIPT, env) => ({ cwd, env: { SOBRE_STATE: "state", SCRIPT, ...env } });
  const log = join(cwd, "log");
  return {
    cwd,
    die: async (script, env) => assert.equal((await runNode(launch, GO, options(script, env))).signal, "SIGKILL"),
    run: (...args) => runJson(launch, args, options("echo again >> log")),
    log: () => existsSync(log) && readFileSync(log, "utf8"),
  };
}

describe("the programs of a killed run", { skip: process.platform !== "linux", concurrency: true }, () => {
  test("are gone before its step is checked", async (t) => {
    const { die, run, log } = createPlace(t);
    await die("trap '' TERM; kill -9 $TOOL_PID; sleep 0.9; echo first >> log");
    assert.equal((await run(...GO)).code, 0);
    // Which of the two made it depends on whether the first was killed in time.
    assert.match(log(), /^(first|again)\n$/);
  });

  test("hold up resuming and undo if one has escaped, until it ends", async (t) => {
    const { die, run, log, cwd } = createPlace(t);
    const escaped = "touch begun; while [ -e begun ] && [ ! -e release ]; do sleep 0.1; done; echo first >> log";
    await die(`setsid sh -c '${escaped}' & until [ -e begun ]; do sleep 0.1; done; kill -9 $TOOL_PID`);
    for (const { code, error } of await Promise.all([run(...GO), run("operations", "undo", "k")])) {
      assert.deepEqual([code, error?.code, log()], [3, "OPERATION_IN_PROGRESS", false]);
    }
    writeFileSync(join(cwd, "release"), "");
    await until(log);
    assert.deepEqual([(await run(...GO)).code, log()], [0, "first\n"]);
  });

  test("are not looked for if the step had seen them end", async (t) => {
    const { die, run, log } = createPlace(t);
    const daemon = "touch log; while [ -e log ]; do sleep 0.1; done";
    await die(`setsid sh -c '${daemon}' >/dev/null 2>&1 & until [ -e log ]; do sleep 0.1; done`, { SOBRE_CRASH_AT: 4 });
    assert.deepEqual([(await run(...GO)).code, log()], [0, ""]);
  });
});
