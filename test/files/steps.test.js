import assert from "node:assert/strict";
import { chmodSync, readFileSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { mutation, tool } from "sobre";
import { filePlan, fileSteps } from "sobre/files";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { scratch } from "../support/process.js";
import { inEachSetting, needsOtherFilesystem, otherFilesystem, snapshot } from "./disk.js";
import { shelf } from "./shelf.js";

function setUp(t, files, meddle) {
  const [folder, state] = [scratch(t, files), scratch(t)];
  const run = async (...args) => {
    const { exitCode, envelope } = await runTool(shelf(meddle), ["--json", ...args], { state });
    return { exitCode, code: envelope.error?.code, ...envelope };
  };
  return {
    at: (path) => join(folder, path),
    tree: () => snapshot(folder),
    state,
    run,
    change: (steps, ...flags) => run("change", JSON.stringify(steps), ...flags),
    undo: ({ meta }) => run("operations", "undo", meta.operationId),
  };
}

inEachSetting("a move keeps times and modes, and its undo removes the folders it made", async (t, away) => {
  const { at, tree, change, undo } = setUp(t, { a: Buffer.alloc(2_500_000, "abc"), old: "", empty: "" });
  chmodSync(at("a"), 0o440);
  utimesSync(at("a"), 0, new Date("2002-03-04T05:06:07.123Z"));
  utimesSync(at("old"), new Date("1965-01-01"), new Date("1965-01-01"));
  const before = tree();
  const atime = new Date("2001-02-03T04:05:06.007Z");
  utimesSync(at("a"), atime, statSync(at("a")).mtime);
  const moved = await change(["a", "old", "empty"].map((name) => ["move", at(name), join(away, "x/y", name)]));
  assert.deepEqual(statSync(join(away, "x/y/a")).atime, atime);
  assert.deepEqual([tree(), snapshot(join(away, "x/y"))], [{}, before]);
  assert.equal((await undo(moved)).exitCode, 0);
  assert.deepEqual([tree(), snapshot(away)], [before, {}]);
});

inEachSetting("a file that takes the name at the last moment is not overwritten", async (t, away, crosses) => {
  const to = join(away, "b");
  const intrude = (boundary) => boundary === "staged" && writeFileSync(to, "theirs");
  const { at, tree, change } = setUp(t, { a: "ours" }, intrude);
  const before = tree();
  for (const step of [["write", to, "ours"], ...(crosses ? [["move", at("a"), to]] : [])]) {
    rmSync(to, { force: true });
    assert.equal((await change([step])).code, "FILE_EXISTS");
    assert.deepEqual([tree(), Object.keys(snapshot(away)), readFileSync(to, "utf8")], [before, ["b"], "theirs"]);
  }
});

test("a source that changes while it is copied stays", { skip: needsOtherFilesystem }, async (t) => {
  for (const moment of ["staged", "published"]) {
    const away = otherFilesystem(t);
    const { at, change } = setUp(t, { a: "first" }, (now) => now === moment && writeFileSync(at("a"), "second"));
    assert.equal((await change([["move", at("a"), join(away, "new/a")]])).code, "FILE_CHANGED");
    assert.deepEqual([readFileSync(at("a"), "utf8"), snapshot(away)], ["second", {}]);
  }
});

test("without hard links, a new file under the old name does not take the move back", async (t) => {
  process.env.SOBRE_TEST_NO_LINKS = "1";
  t.after(() => delete process.env.SOBRE_TEST_NO_LINKS);
  const { at, change } = setUp(t, { a: "first" }, (now) => now === "published" && writeFileSync(at("a"), "second"));
  assert.equal((await change([["move", at("a"), at("b")]])).exitCode, 0);
  assert.deepEqual([readFileSync(at("a"), "utf8"), readFileSync(at("b"), "utf8")], ["second", "first"]);
});

test("a change after planning stops that step alone", async (t) => {
  const { at, change } = setUp(t, { a: "1", b: "2", c: "3" }, (now) => {
    if (now === "planned") for (const name of ["a", "taken"]) writeFileSync(at(name), "changed");
  });
  const { exitCode, data } = await change([
    ["move", at("a"), at("a2")],
    ["move", at("b"), at("taken")],
    ["move", at("c"), at("c2")],
  ]);
  assert.deepEqual([exitCode, data.done], [5, 1]);
  assert.deepEqual(
    ["a", "b", "taken", "c2"].map((name) => readFileSync(at(name), "utf8")),
    ["changed", "2", "changed", "3"],
  );
});

test("a replaced file keeps its mode, and undo brings back its bytes and time", async (t) => {
  const { at, tree, change, undo } = setUp(t, { a: Buffer.of(0xff, 0) });
  chmodSync(at("a"), 0o750);
  utimesSync(at("a"), 1e9, 1e9);
  const before = tree();
  const written = await change(["a", "new/b"].map((name) => ["write", at(name), "text", { replace: true }]));
  assert.deepEqual([readFileSync(at("a"), "utf8"), statSync(at("a")).mode & 0o777], ["text", 0o750]);
  await undo(written);
  assert.deepEqual(tree(), before);
});

test("what is written and what it replaces are in the vault, and not in the journal", async (t) => {
  const { at, state } = setUp(t, { a: "the old words" });
  const write = mutation({
    ...fileSteps,
    summary: "Write two files",
    input: v.object({ token: v.pipe(v.string(), v.metadata({ "x-secret": true })) }),
    output: v.object({}),
    paths: [],
    plan: ({ token }, ctx, files = filePlan(ctx)) => [
      files.write(at("a"), "the new words", { replace: true }),
      files.write(at("b"), `token=${token}`),
    ],
    result: () => ({}),
  });
  const app = tool({ name: "shelf", version: "1.0.0", commands: { write } });
  const input = JSON.stringify({ token: "hunter2hunter2" });
  assert.equal((await runTool(app, ["write", "--input", "-"], { state, stdin: input })).exitCode, 0);
  const stored = Object.keys(snapshot(state)).filter((path) => !path.endsWith("/"));
  const holding = (text) => stored.filter((path) => readFileSync(join(state, path)).includes(text));
  for (const text of ["the old words", "the new words"]) assert.match(holding(text).join(), /^[^,]*vaults\/[^,]*$/);
  assert.deepEqual([holding("hunter2"), readFileSync(at("b"), "utf8")], [[], "token=hunter2hunter2"]);
});

test("a file is not replaced if it changes after the plan saw it", async (t) => {
  const { at, tree, change } = setUp(t, { a: "seen" }, (now) => now === "staged" && writeFileSync(at("a"), "edit"));
  assert.equal((await change([["write", at("a"), "ours", { replace: true }]])).code, "FILE_CHANGED");
  assert.deepEqual([Object.keys(tree()), readFileSync(at("a"), "utf8")], [["a"], "edit"]);
});

test("undo refuses to destroy a later change", async (t) => {
  const cases = [
    [["move", "a", "b"], "b"],
    [["move", "a", "b"], "a"],
    [["write", "b", "text"], "b"],
    [["write", "a", "text", { replace: true }], "a"],
    [["delete", "a"], "a"],
    [["deleteDuplicate", "a", "twin"], "twin"],
  ];
  for (const [[method, ...args], edited] of cases) {
    const { at, tree, change, undo } = setUp(t, { a: "same", twin: "same" });
    for (const name of ["a", "twin"]) utimesSync(at(name), 1e9, 1e9);
    const done = await change([[method, ...args.map((arg) => (["a", "b", "twin"].includes(arg) ? at(arg) : arg))]]);
    writeFileSync(at(edited), "mine");
    const later = tree();
    assert.deepEqual([(await undo(done)).code, tree()], ["STEP_CONFLICT", later], `${method}, then ${edited}`);
  }
});

test("undo leaves a folder that has gained other files", async (t) => {
  const { at, tree, change, undo } = setUp(t, {});
  const done = await change([["write", at("x/y/a"), ""]]);
  writeFileSync(at("x/mine"), "");
  await undo(done);
  assert.deepEqual(Object.keys(tree()), ["x/", "x/mine"]);
});

test("a deleted file is kept in the state folder until its operation is pruned", async (t) => {
  const { at, tree, change, state, run } = setUp(t, { a: "precious" });
  const { a } = tree();
  await change([["delete", at("a")]]);
  assert.deepEqual([tree(), Object.values(snapshot(state)).includes(a)], [{}, true]);
  assert.equal((await run("operations", "prune", "--older-than", "0s", "--yes")).exitCode, 0);
  assert.ok(!Object.values(snapshot(state)).includes(a));
});

test("the dry run fails as the real run does", async (t) => {
  const { at, tree, change } = setUp(t, { a: "1", b: "2", "folder/c": "3" });
  const before = tree();
  const cases = [
    ["FILE_NOT_FOUND", ["move", at("missing"), at("x")]],
    ["FILE_NOT_FOUND", ["delete", at("folder")]],
    ["FILE_EXISTS", ["move", at("a"), at("b")]],
    ["FILE_EXISTS", ["write", at("a"), ""]],
    ["FILE_EXISTS", ["move", at("a"), at("x")], ["write", at("folder/../x"), ""]],
    ["FILE_EXISTS", ["write", at("y/z"), ""], ["write", at("y"), ""]],
    ["INVALID_PATH", ["move", at("a"), at("b/x/y")]],
    ["INVALID_PATH", ["write", at(`new/${"ñ".repeat(128)}`), ""]],
    ["INVALID_PATH", ["write", at("new/"), ""]],
    ["FILE_CHANGED", ["deleteDuplicate", at("a"), at("b")]],
    ["FILE_CHANGED", ["deleteDuplicate", at("a"), at("a")]],
  ];
  for (const [code, ...steps] of cases) {
    const [dry, real] = [await change(steps, "--dry-run"), await change(steps)];
    assert.deepEqual([dry.exitCode, dry.code, real.error], [3, code, dry.error], JSON.stringify(steps));
  }
  assert.deepEqual(tree(), before);
});

test("the dry run knows that the holes of a file take no room", { skip: needsOtherFilesystem }, async (t) => {
  const { at, change } = setUp(t, { huge: "" });
  const to = join(otherFilesystem(t), "huge");
  truncateSync(at("huge"), 2 ** 42);
  assert.equal((await change([["move", at("huge"), to]], "--dry-run")).exitCode, 0);
});

test("a disk that fills during a write leaves nothing, and the same key finishes later", async (t) => {
  let full = true;
  const { at, tree, change } = setUp(t, {}, (now) => {
    if (full && now === "stage opened") throw Object.assign(new Error(), { code: "ENOSPC", syscall: "write" });
  });
  const write = () => change([["write", at("x/a"), "text"]], "--operation-id", "key");
  assert.deepEqual([(await write()).code, tree()], ["DISK_FULL", {}]);
  full = false;
  assert.deepEqual([(await write()).exitCode, Object.keys(tree())], [0, ["x/", "x/a"]]);
});
