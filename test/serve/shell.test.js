import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { approval, session } from "../agents/session.js";
import { bin, needs, runNode } from "../support/process.js";
import { site } from "./support.js";

const skip = needs(spawnSync("bwrap", ["--version"]).status === 0, "install bubblewrap");
const content = { "work/old.txt": "old\n" };
/** Its result differs each time that it runs. */
const STAMP = "echo $$ $(date +%N) > stamp; cat stamp";

test("the shell entry runs what changes nothing, and queues the actual changes of the rest", { skip }, async (t) => {
  const allow = [{ operation: "shell.run", deletes: false, maxSteps: 1 }];
  const { cwd, env, serve, approvals, has } = site(t, { tools: [], shell: "work", allow }, { content });
  const { post } = await serve();
  const run = (command) => post("/shell/run", { command });

  const { data, operation } = await run("cat old.txt");
  assert.deepEqual([operation, data.dryRun, data.stdout, data.changes], ["shell.run", false, "old\n", []]);
  assert.equal((await post("/shell/run", { command: "ls", root: "/" })).status, 400);
  await run("touch ../escaped");
  assert.equal(has("escaped"), false);
  assert.deepEqual([(await run("touch one")).status, has("work/one")], [200, true]);
  assert.deepEqual((await run("rm old.txt")).data.changes, [{ path: "old.txt", kind: "delete" }]);
  assert.equal((await run("mv old.txt one")).error.code, "APPROVAL_PENDING");
  assert.equal(has("work/old.txt"), true);

  const pending = await run(`${STAMP}; touch two`);
  assert.equal((await run(`${STAMP}; touch two`)).error.details.approval, pending.error.details.approval);
  const shown = await runNode(bin("sobre"), ["approvals", "show", pending.error.details.approval], { env });
  assert.ok(shown.stdout.includes(`+${pending.data.stdout}`), shown.stdout);
  await approvals("approve", pending.error.details.approval);
  assert.equal((await run(`${STAMP}; touch two`)).status, 200);
  assert.equal(readFileSync(join(cwd, "work/stamp"), "utf8"), pending.data.stdout);
});

test("a form approves the changes that it showed, although the command would make others now", { skip }, async (t) => {
  const { cwd, env, launch } = site(t, { tools: [], shell: "work" }, { content });
  const questions = [];
  const { call } = await session(t, { launch, cwd, env, elicit: ({ message }) => questions.push(message) && approval });
  assert.match((await call("shell_run", { command: STAMP })).text, /ok: true/);
  assert.ok(questions[0].includes(readFileSync(join(cwd, "work/stamp"), "utf8").trim()));
});

test("what is replaced by a rename, or by an entry of another type, counts as deleted", { skip }, async (t) => {
  const allow = [{ operation: "shell.run", deletes: false }];
  const content = { "work/a": "A", "work/b": "B", "work/full/c": "C" };
  const { serve } = site(t, { tools: [], shell: "work", allow }, { content });
  const { post } = await serve();
  const run = (command) => post("/shell/run", { command });
  assert.equal((await run("mkdir empty; ln -s nowhere dangling; ln -s full link")).status, 200);
  for (const command of [
    "rm a; ln -s b a",
    "rm a; mkdir a",
    "rm a; mkfifo a",
    "rm -r full; ln -s a full",
    "rm -r full; echo x > full",
    "rmdir empty; ln -s a empty",
    "rmdir empty; echo x > empty",
    "rm link; mkdir link",
    "mv a b",
    "mv a b; echo new > a",
    "mv a dangling",
  ]) {
    assert.equal((await run(command)).error?.code, "APPROVAL_PENDING", command);
  }
  for (const command of ["sed -i s/A/Z/ a", "chmod 700 empty", "ln -sfn empty link", "mv full moved", "mv b new"]) {
    assert.equal((await run(command)).error, null, command);
  }
});
