import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname, isAbsolute } from "node:path";
import { test } from "node:test";
import { bin } from "../support/process.js";
import { notes, session } from "./session.js";

const printed = (args, env) => execFileSync(process.execPath, args, { encoding: "utf8", env, stdio: "pipe" });

test("Codex is told to pass on each of the tool's variables, once", () => {
  const names = JSON.parse(printed([bin("backup"), "--mcp", "--print-config", "codex"]).match(/^env_vars = (.*)/m)[1]);
  assert.ok(names.includes("RESTIC_PASSWORD"));
  assert.deepEqual(names, [...new Set(names)]);
});

test("a configuration keeps the options that Node.js was started with", () => {
  const { args } = JSON.parse(printed(["--no-warnings", notes[1], "--mcp", "--print-config", "cursor"])).mcpServers
    .notes;
  assert.equal(args[0], "--no-warnings");
});

test("a configuration works in a host whose PATH lacks the tool", async (t) => {
  const words = [bin("sobre"), "mcp", "--print-config", "claude-desktop", "--", "node", notes[1]];
  const { command, args } = JSON.parse(printed(words, { PATH: dirname(process.execPath) })).mcpServers.notes;
  assert.ok(isAbsolute(args.at(-2)));
  const { call } = await session(t, { launch: [command, ...args], env: { PATH: "/nowhere" } });
  assert.equal((await call("notes_echo", { text: "a" })).result.isError, undefined);
});
