import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { run } from "sobre/client";
import { Child } from "../../build/foundations/process/child.js";
import { launch } from "../../build/workbench/check/launch.js";
import { root, runJson, scratch, start } from "../support/process.js";

const execTool = join(root, "test/process/exec-tool.js");

async function outputOf(argv, options) {
  let text = "";
  const keep = (chunk) => {
    text += chunk;
  };
  await (await Child.start(argv, { env: {}, ...options, onStdout: keep, onStderr: keep })).done;
  return text;
}

describe("a program that a real-time signal kills", { skip: process.platform !== "linux" && "needs Linux" }, () => {
  test("fails in ctx.exec, even while its own child holds its pipes", async () => {
    for (const script of ["kill -s 40 $$", "sleep 300 & kill -s 40 $$", "exec >&- 2>&-; kill -s 40 $$"]) {
      const { data } = await runJson(execTool, [script]);
      assert.deepEqual([data.exitCode, data.stderr], [168, ""], script);
    }
  });

  test("fails in the client, even after its answer", async () => {
    const answer = '{"schemaVersion":"1","operation":"x","ok":true,"data":1,"error":null,"warnings":[]}';
    for (const script of ["kill -s 40 $$", `echo '${answer}'; kill -s 40 $$`]) {
      const { ok, error } = await run(["sh", "-c", script, "sh"]);
      assert.deepEqual([ok, error.details.exitCode], [false, 168]);
    }
  });

  test("fails in the checker's launcher", async () => {
    const settings = { cwd: root, env: process.env, limitMs: 60_000, signal: new AbortController().signal };
    assert.equal((await launch(["sh", "-c", "kill -s 40 $$"], settings)).exitCode, 168);
  });

  test("costs other programs nothing: they get their own variables, arguments and errors", async () => {
    const plain = { PATH: process.env.PATH, KEPT: "a  b\n" };
    assert.deepEqual((await outputOf(["env", "-0"], { env: plain })).split("\0").sort(), [
      "",
      "KEPT=a  b\n",
      `PATH=${plain.PATH}`,
    ]);
    assert.equal(await outputOf(["printenv", "odd-name.x"], { env: { ...plain, "odd-name.x": "1" } }), "1\n");
    assert.equal(await outputOf(["echo", "$HOME", "*", "", "a\\nb"]), "$HOME *  a\\nb\n");
    await assert.rejects(outputOf(["no-such-program"]), { code: "ENOENT" });
    await assert.rejects(outputOf([join(root, "package.json")]), { code: "EACCES" });
  });
});

// No test runs on Windows. This one checks which programs Sobre would start there.
test("as Windows, a .cmd shim goes through cmd.exe, and only a living process is given to taskkill", async (t) => {
  const cwd = scratch(t, {
    "notes.cmd": "",
    "cmd.exe": '#!/bin/sh\nprintf "%s\\n" "$*"; case $* in *linger*) exec sleep 300;; esac',
    taskkill: '#!/bin/sh\necho "$*" >> killed; kill -9 $2',
  });
  for (const name of ["notes.cmd", "cmd.exe", "taskkill"]) chmodSync(join(cwd, name), 0o755);
  const script = `Object.defineProperty(process, "platform", { value: "win32" });
    const { Child } = await import(${JSON.stringify(join(root, "build/foundations/process/child.js"))});
    const word = process.argv[1];
    const onStdout = (chunk) => (console.log(String(chunk)), word === "linger" && child.end());
    const child = await Child.start(["./notes.cmd", word], { env: process.env, onStdout, onStderr() {} });
    await child.done;`;
  const env = { PATH: `${cwd}:${process.env.PATH}` };
  const go = (word) => start([process.execPath, "--input-type=module", "-e", script, word], { cwd, env }).done;
  assert.match((await go("a&b")).stdout, /\/c ".*notes\.cmd.*a\^*.?&b/);
  assert.equal(existsSync(join(cwd, "killed")), false);
  await go("linger");
  assert.match(readFileSync(join(cwd, "killed"), "utf8"), /^\/pid \d+ \/t \/f\n$/);
});
