import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { list } from "sobre";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { runJson, runNode, start, until } from "../support/process.js";
import { openTerminal, programs } from "../text/terminal.js";
import { json, toolOf } from "./support.js";

const script = fileURLToPath(new URL("output-tool.js", import.meta.url));
const shell = (line) => start(["sh", "-c", line, process.execPath, script]).done;

for (const [command, expected] of [
  ["follow", "n  name\n1  row 1\n2  row 2\n"],
  ["lines", "row 1 is number 1\nrow 2 is number 2\n"],
]) {
  test(`${command}: rows are shown as they come, and Ctrl-C keeps them`, async () => {
    const { child, output, done } = start([process.execPath, script, command]);
    await until(() => output.stdout.includes("row 1"));
    child.kill("SIGUSR2");
    await until(() => output.stdout.includes("row 2"));
    child.kill("SIGINT");
    const { code, stdout } = await done;
    assert.deepEqual([code, stdout], [130, expected]);
  });
}

test("rows are kept when the handler is stuck or fails", async () => {
  const stuck = await runNode(script, ["stuck", "--timeout", "2s"]);
  assert.deepEqual([stuck.code, stuck.stdout], [4, "n  name\n1  row 1\n"]);
  function* run() {
    yield { a: "kept" };
    throw new Error("Broken.");
  }
  const failed = await runTool(toolOf({ l: list({ summary: "L", item: v.object({ a: v.string() }), run }) }), ["l"]);
  assert.deepEqual([failed.exitCode, failed.stdout], [4, "a\nkept\n"]);
});

test("a field that first appears late in a long list still gets a column", async () => {
  const item = v.object({ a: v.string(), b: v.optional(v.string()) });
  const items = [...Array(30_000).fill({ a: "first" }), { a: "last", b: "more" }];
  const { stdout } = await runTool(toolOf({ l: list({ summary: "L", item, run: () => items }) }), ["l"]);
  assert.deepEqual([...new Set(stdout.split("\n"))], ["a", "first", "a      b", "last   more", ""]);
});

test("a long list and a large download fit in a small heap", async () => {
  assert.equal((await shell('"$0" --max-old-space-size=32 "$1" many | wc -l')).stdout.trim(), "600001");
  assert.equal((await shell('"$0" --max-old-space-size=32 "$1" large | wc -c')).stdout.trim(), "200000000");
});

test("items that are emitted after the handler has returned still arrive", async () => {
  for (const command of ["files", "timers"]) {
    const { data, warnings } = await runJson(script, [command]);
    assert.deepEqual([data.items.map(({ n }) => n).sort(), warnings], [[1, 2, 3], []]);
  }
  const run = (_, ctx) => void setTimeout(() => ctx.emit(1), 20);
  assert.deepEqual((await json(toolOf({ l: list({ summary: "L", item: v.number(), run }) }), ["l"])).data.items, [1]);
});

test("a list whose items may be missing, or are, says so", async () => {
  const [open, late] = await Promise.all([runJson(script, ["open"]), runJson(script, ["late"])]);
  assert.match(open.warnings[0], /^WORK_LEFT_RUNNING/);
  assert.deepEqual([late.code, late.warnings[0].split(":")[0]], [5, "ITEM_TOO_LATE"]);
});

test("an error's own exit code is for text mode alone", async () => {
  const [text, machine] = await Promise.all([runNode(script, ["lint"]), runJson(script, ["lint"])]);
  assert.deepEqual([text.code, text.stdout, machine.code], [1, "problems  2\n", 3]);
});

test("when stdout and stderr are one pipe, the envelope is not repeated", async () => {
  const [log, envelope, ...rest] = (await shell('"$0" "$1" lint --json 2>&1')).stdout.split("\n");
  assert.deepEqual([log, JSON.parse(envelope).error.code, rest], ["Looking.", "PROBLEMS", [""]]);
  assert.match((await runJson(script, ["lint"])).stderr, /warning: OLD_RULE.*\nerror: PROBLEMS/);
  assert.match((await shell('"$0" "$1" lint 2>&1')).stdout, /warning: OLD_RULE.*error: PROBLEMS/s);
});

test("a child has the tool's own channels and exit code in text mode, and neither in machine mode", async () => {
  const command = ["with", "--", "sh", "-c", 'printf "$GREETING "; cat; echo aside >&2; exit 7'];
  const text = await runNode(script, command, { input: "there" });
  assert.deepEqual([text.code, text.stdout, text.stderr], [7, "hello there", "aside\n"]);
  const machine = await runJson(script, command, { input: "there" });
  assert.deepEqual([machine.code, machine.data, /hello/.test(machine.stderr)], [0, { exitCode: 7 }, true]);
  assert.equal((await runNode(script, ["with", "--", "sh", "-c", "kill -9 $$"])).code, 137);
});

test("a child that has the terminal gets Ctrl-C to itself", { skip: programs("tmux") }, async (t) => {
  const program =
    'trap "echo caught" INT; test -t 0 && test -t 1 && echo ready; until [ "$a" = one ]; do read a; done; exit 9';
  const terminal = openTerminal(t, [process.execPath, script, "with", "--", "sh", "-c", program]);
  await terminal.shows(/ready/);
  terminal.type("\u0003");
  await terminal.shows(/caught/);
  terminal.type("one\n");
  await terminal.shows(/\[exit 9\]/);
});
