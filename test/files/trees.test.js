import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { crashAtEveryBoundary, runTool, runToolAndCrash } from "sobre/testing";
import { describeTree } from "../exec/world.js";
import { scratch } from "../support/process.js";
import { needsMounts, needsOtherFilesystem, otherFilesystem, snapshot } from "./disk.js";
import { shelf } from "./shelf.js";

const LARGE = "large ".repeat(20_000);

/** One step of each kind. */
function setUp(folder) {
  const at = (name) => join(folder, name);
  for (const name of ["doomed/deep", "renamed", "left", "original"]) mkdirSync(at(name), { recursive: true });
  for (const name of ["doomed/deep/a", "renamed/b", "left/c", "right", "original/d", "big", "script"])
    writeFileSync(at(name), name);
  linkSync(at("doomed/deep/a"), at("doomed/twin"));
  symlinkSync("nowhere", at("doomed/link"));
  chmodSync(at("script"), 0o644);
  const steps = [
    ["deleteTree", at("doomed")],
    ["rename", at("renamed"), at("new/place")],
    ["swap", at("left"), at("right")],
    ["copy", at("original"), at("copy")],
    ["write", at("big"), LARGE, { replace: true }],
    ["makeFolder", at("x/empty")],
    ["link", at("link"), "big"],
    ["setMode", at("script"), 0o755],
  ];
  return ["change", JSON.stringify(steps)];
}

const filesOf = (folder) =>
  Object.entries(describeTree(folder, { exact: true })).map(([name, text]) => [
    name,
    /^4\d{4} /.test(text) ? text.slice(0, 5) : text,
  ]);

async function change(t, steps, { state = scratch(t), meddle } = {}) {
  return (await runTool(shelf(meddle), ["--json", "change", JSON.stringify(steps)], { state })).envelope;
}

for (const crosses of [false, true]) {
  const setting = crosses ? "on another filesystem" : "on the same filesystem";
  const skip = crosses && needsOtherFilesystem;

  test(`folders, links, modes and large files change and are undone, with the vault ${setting}`, {
    skip,
  }, async (t) => {
    const [folder, state] = [scratch(t), crosses ? otherFilesystem(t) : scratch(t)];
    const argv = [...setUp(folder), "--operation-id", "key"];
    const before = filesOf(folder);
    assert.equal((await runTool(shelf(), argv, { state })).exitCode, 0);
    const read = (name) => readFileSync(join(folder, name), "utf8");
    assert.deepEqual(["new/place/b", "left", "right/c", "copy/d", "link"].map(read), [
      "renamed/b",
      "right",
      "left/c",
      "original/d",
      LARGE,
    ]);
    assert.deepEqual(readdirSync(folder), ["big", "copy", "left", "link", "new", "original", "right", "script", "x"]);
    assert.deepEqual(
      [readlinkSync(join(folder, "link")), statSync(join(folder, "script")).mode & 0o777],
      ["big", 0o755],
    );
    assert.equal((await runTool(shelf(), ["operations", "undo", "key"], { state })).exitCode, 0);
    assert.deepEqual(filesOf(folder), before);
  });

  test(`undo straight after a crash leaves a tree as it was, with the vault ${setting}`, { skip }, async (t) => {
    const [folders, states] = [scratch(t), crosses ? otherFilesystem(t) : scratch(t)];
    for (let at = 0; ; at++) {
      const [folder, state] = [join(folders, `${at}`), join(states, `${at}`)];
      const argv = [...setUp(folder), "--operation-id", "key"];
      const before = filesOf(folder);
      const { crashedAt } = await runToolAndCrash(shelf(), argv, { at, state });
      if (!crashedAt) return assert.ok(at > 30);
      await runTool(shelf(), ["operations", "undo", "key"], { state });
      assert.deepEqual(filesOf(folder), before, `boundary ${at} (${crashedAt})`);
    }
  });
}

test("the steps for trees, and their undo, resume after a crash at any boundary", async () => {
  const { apply, undo } = await crashAtEveryBoundary(shelf(), {
    setUp,
    observe: (folder) => snapshot(folder, { attributes: false }),
  });
  for (const name of ["taken", "put", "relocated"]) assert.ok(apply.includes(name) && undo.includes(name), name);
});

test("renameAll shifts, rotates and swaps names in any order, and is undone", async (t) => {
  const names = ["a", "b", "c", "d", "e"];
  const destinations = fc.shuffledSubarray([...names, "f", "new/g", "other/h"], { minLength: 5, maxLength: 5 });
  const property = fc.asyncProperty(fc.shuffledSubarray(names, { minLength: 5 }), destinations, async (from, to) => {
    const [folder, state] = [scratch(t, Object.fromEntries(names.map((name) => [name, name]))), scratch(t)];
    const before = snapshot(folder);
    const renamings = from.map((name, index) => ({ from: join(folder, name), to: join(folder, to[index]) }));
    const { error, meta } = await change(t, [["renameAll", renamings]], { state });
    assert.deepEqual([error, renamings.map(({ to }) => readFileSync(to, "utf8"))], [null, from]);
    await runTool(shelf(), ["operations", "undo", meta.operationId], { state });
    assert.deepEqual(snapshot(folder), before);
  });
  await fc.assert(property, { seed: 16, numRuns: 20 });
});

test("renameAll refuses to lose a file", async (t) => {
  const folder = scratch(t, { a: "1", b: "2", c: "3" });
  for (const pairs of [
    ["ab", "bc"],
    ["ax", "bx"],
    ["ax", "ay"],
    ["aa", "ba"],
  ]) {
    const renamings = pairs.map(([from, to]) => ({ from: join(folder, from), to: join(folder, to) }));
    assert.equal((await change(t, [["renameAll", renamings]])).error?.code, "FILE_EXISTS", `${pairs}`);
  }
});

test("a disk that fills halfway through a swap takes the swap back", async (t) => {
  const folder = scratch(t, { "a/x": "1", b: "2" });
  const before = snapshot(folder);
  const meddle = (now) => {
    if (now === "put") throw Object.assign(new Error(), { code: "ENOSPC", syscall: "rename" });
  };
  const { error } = await change(t, [["swap", join(folder, "a"), join(folder, "b")]], { meddle });
  assert.deepEqual([error.code, error.retryable, snapshot(folder)], ["DISK_FULL", true, before]);
});

test("a duplicate stays if another program removes its twin after they were compared", async (t) => {
  for (const moment of ["compared", "set aside"]) {
    const folder = scratch(t, { a: "same", b: "same" });
    const meddle = (now) => now === moment && unlinkSync(join(folder, "b"));
    const { error } = await change(t, [["deleteDuplicate", join(folder, "a"), join(folder, "b")]], { meddle });
    assert.deepEqual([error.code, readdirSync(folder)], ["FILE_CHANGED", ["a"]]);
  }
});

test("a step locks what it changes and what it relies on, though the command declares no lock", async (t) => {
  const [folder, state] = [scratch(t, { a: "same", b: "same", c: "" }), scratch(t)];
  const at = (name) => join(folder, name);
  const script = `import { shelf } from ${JSON.stringify(new URL("shelf.js", import.meta.url))}; await shelf().main();`;
  const rival = join(scratch(t, { "rival.mjs": script }), "rival.mjs");
  const codes = [];
  function meddle(now) {
    for (const name of now === "compared" ? ["a", "b", "c"] : []) {
      const args = [rival, "--json", "change", JSON.stringify([["delete", at(name)]])];
      codes.push(JSON.parse(spawnSync(process.execPath, args, { env: { SOBRE_STATE: state } }).stdout).error?.code);
    }
  }
  await change(t, [["deleteDuplicate", at("a"), at("b")]], { state, meddle });
  assert.deepEqual(codes, ["OPERATION_IN_PROGRESS", "OPERATION_IN_PROGRESS", undefined]);
});

test("no step changes a state folder, its own or another tool's, by any spelling", async (t) => {
  const folder = scratch(t, { a: "1", "home/state/note": "", "other/operations.db": "", "other/vaults/v": "" });
  const at = (name) => join(folder, name);
  symlinkSync("home/state", at("link"));
  for (const step of [
    ["write", at("home/state/x"), ""],
    ["move", at("a"), at("link/new/a")],
    ["deleteTree", at("home")],
    ["write", at("other/operations.db"), "", { replace: true }],
    ["delete", at("other/vaults/v")],
  ]) {
    assert.equal((await change(t, [step], { state: at("home/state") })).error?.code, "INVALID_PATH", `${step}`);
  }
});

test("a copy replaces a file, and never a folder", async (t) => {
  const folder = scratch(t, { a: "new", b: "old", "d/kept": "" });
  const copyOver = (name) => change(t, [["copy", join(folder, "a"), join(folder, name), { replace: true }]]);
  assert.deepEqual([(await copyOver("b")).error, readFileSync(join(folder, "b"), "utf8")], [null, "new"]);
  assert.match((await copyOver("d")).error.message, /d is not a regular file/);
  assert.deepEqual(readdirSync(join(folder, "d")), ["kept"]);
});

test("one plan cannot use both a folder and what is inside it", async (t) => {
  const folder = scratch(t, { "d/a": "" });
  const steps = [
    ["deleteTree", join(folder, "d")],
    ["delete", join(folder, "d/a")],
  ];
  for (const order of [steps, steps.toReversed()]) assert.equal((await change(t, order)).error.code, "FILE_EXISTS");
});

/** Crashes a merge that replaces a, b and c and renames r to s, at each boundary inside it. */
async function* interruptedMerges(t) {
  for (let at = 0; ; at++) {
    const [folder, state] = [scratch(t, { a: "old", b: "old", c: "old", r: "moved" }), scratch(t)];
    const source = join(scratch(t, { "new/0": "new", "new/1": "new", "new/2": "new" }), "new");
    const names = ["a", "b", "c"];
    const merge = { source, add: names, remove: names, rename: [{ from: "r", to: "s" }], adjust: [] };
    const argv = ["change", JSON.stringify([["merge", folder, merge]]), "--operation-id", "key"];
    const before = filesOf(folder);
    const { crashedAt } = await runToolAndCrash(shelf(), argv, { at, state });
    if (!crashedAt) return;
    if (!["taken", "put", "relocated"].includes(crashedAt)) continue;
    const run = async (...args) => (await runTool(shelf(), ["--json", ...args], { state })).envelope;
    yield {
      folder,
      before,
      resume: () => run(...argv),
      undo: (...flags) => run("operations", "undo", "key", ...flags),
    };
  }
}

test("a crash in a merge leaves at most one replaced name absent, and it can be finished", async (t) => {
  for await (const { folder, resume } of interruptedMerges(t)) {
    assert.ok(readdirSync(folder).filter((name) => /^[abc]$/.test(name)).length >= 2);
    assert.equal((await resume()).error, null);
    const texts = readdirSync(folder).map((name) => `${name} ${readFileSync(join(folder, name))}`);
    assert.deepEqual(texts, ["a new", "b new", "c new", "s moved"]);
  }
});

test("the undo of an interrupted merge is whole, or refuses because of later work", async (t) => {
  for await (const { folder, before, undo } of interruptedMerges(t)) {
    assert.deepEqual([(await undo()).error, filesOf(folder)], [null, before]);
  }
  for (const name of ["a", "r"]) {
    let refusals = 0;
    for await (const { folder, undo } of interruptedMerges(t)) {
      const path = join(folder, name);
      if (existsSync(path) && readFileSync(path, "utf8") !== "new") continue;
      writeFileSync(path, "later work");
      const edited = filesOf(folder);
      for (const flags of [["--dry-run"], []]) {
        const { error } = await undo(...flags);
        assert.deepEqual([error.code, error.message.includes(path), filesOf(folder)], ["STEP_CONFLICT", true, edited]);
      }
      refusals++;
      assert.equal((await undo("--skip-conflicts")).error.code, "PARTIAL_RESULT");
      assert.deepEqual([readFileSync(path, "utf8"), readFileSync(join(folder, "b"), "utf8")], ["later work", "old"]);
    }
    assert.ok(refusals > 4);
  }
});

test("an original is kept when another program takes its name in the middle of a step", async (t) => {
  const [folder, state] = [scratch(t, { a: "old" }), scratch(t)];
  const source = join(scratch(t, { "new/0": "new" }), "new");
  const merge = { source, add: ["a"], remove: ["a"], rename: [], adjust: [] };
  const meddler = shelf((boundary) => boundary === "taken" && writeFileSync(join(folder, "a"), "theirs"));
  const argv = ["--json", "change", JSON.stringify([["merge", folder, merge]]), "--operation-id", "key"];
  assert.equal((await runTool(meddler, argv, { state })).envelope.error.code, "FILE_ERROR");
  const undo = ["--json", "operations", "undo", "key", "--skip-conflicts"];
  const { warnings } = (await runTool(shelf(), undo, { state })).envelope;
  const kept = /is in (.*)\.$/.exec(warnings[0])[1];
  assert.deepEqual(readdirSync(folder), ["a"]);
  const texts = [join(folder, "a"), join(kept, "old-0")].map((path) => readFileSync(path, "utf8"));
  assert.deepEqual(texts, ["theirs", "old"]);
});

test("a copy does not link files of two filesystems that have the same inode number", { skip: needsMounts }, (t) => {
  const folder = scratch(t);
  const copy = `import { shelf } from "${new URL("shelf.js", import.meta.url)}";
    import { runTool } from "${import.meta.resolve("sobre/testing")}";
    await runTool(shelf(), ["change", '[["copy", "tree", "copy"]]']);`;
  writeFileSync(join(folder, "copy.mjs"), copy);
  // The mounts are in a private namespace, and end with it.
  const script = `for name in a b; do
      mkdir -p tree/$name; mount -t tmpfs none tree/$name; echo $name > tree/$name/file; ln tree/$name/file tree/$name/twin
    done
    "${process.execPath}" copy.mjs
    cat copy/a/file copy/a/twin copy/b/file copy/b/twin`;
  const args = ["--mount", "--propagation", "private", "sh", "-ec", script];
  const { stdout, stderr } = spawnSync("unshare", args, { cwd: folder, encoding: "utf8" });
  assert.equal(stdout, "a\na\nb\nb\n", stderr);
});
