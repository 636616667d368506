// What every store must do, seen through a tool. `newState(t)` gives an empty store's SOBRE_STATE.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { storeBehaviour as storeContract } from "sobre/testing";
import { openStore } from "../../build/effects/stores/open.js";
import { afterStep, beforeStep, createWorld } from "../operations/world.js";
import { scratch } from "../support/process.js";
import { lockBehaviour } from "./locks.js";

const KEY = ["--operation-id", "k"];
const ending = ({ exit, code }) => [exit, code];

export function storeBehaviour(newState) {
  const contract = storeContract(async () => {
    const SOBRE_STATE = await newState(current);
    return (name) => openStore(name, { SOBRE_STATE });
  });
  let current;
  for (const [name, body] of Object.entries(contract)) {
    it(name, (t) => {
      current = t;
      return body();
    });
  }
  lockBehaviour(newState);

  const test = (name, body) => it(name, async (t) => body(createWorld(t, await newState(t)), t));

  test("a finished key is replayed, and a dry run answers the same", async ({ run, dir, log }) => {
    const first = await run("make", dir, "a", "b", ...KEY);
    assert.deepEqual(first.data, { dryRun: false, made: ["a", "b"], failed: [] });
    assert.equal(first.meta.replayed, undefined);
    const again = await run("make", dir, "a", "b", "--text", "x", ...KEY);
    assert.deepEqual([again.exit, again.data, again.meta], [0, first.data, { ...first.meta, replayed: true }]);
    const dry = await run("make", dir, "a", "b", "--dry-run", ...KEY);
    assert.deepEqual([dry.data, dry.meta], [{ ...first.data, dryRun: true }, again.meta]);
    assert.deepEqual(log(), ["+a", "+b"]);
  });

  test("a key is refused for other arguments, another command or another place", async ({ run, dir }, t) => {
    await run("make", dir, "a", ...KEY);
    for (const other of [
      ["make", dir, "b"],
      ["chain", dir, "a"],
      ["make", scratch(t), "a"],
      ["make", dir, "b", "--dry-run"],
    ]) {
      assert.deepEqual(ending(await run(...other, ...KEY)), [3, "OPERATION_ID_REUSED"]);
    }
    const link = join(scratch(t), "link");
    symlinkSync(dir, link);
    assert.equal((await run("make", link, "a", ...KEY)).meta.replayed, true);
  });

  test("keys are assigned in order, and never twice", async ({ run, dir }) => {
    await run("make", dir, "a", "--operation-id", "op-2");
    const next = async (name) => (await run("make", dir, name)).meta.operationId;
    assert.deepEqual([await next("b"), await next("c")], ["op-1", "op-3"]);
    await run("operations", "prune", "--yes", ...KEY);
    assert.equal(await next("d"), "op-4");
  });

  test("a key that a store would alter is refused", async ({ run, dir, log }) => {
    for (const key of ["a\0b", "a\ud800"]) {
      assert.deepEqual(ending(await run("make", dir, "a", "--operation-id", key)), [2, "INVALID_ARGUMENTS"]);
    }
    assert.deepEqual(log(), []);
  });

  test("a key may be any 255 characters", async ({ run, dir }) => {
    const args = ["make", dir, "a", "--operation-id", "'; --/../ñ😀$1".padEnd(255, "é")];
    assert.equal((await run(...args)).exit, 0);
    assert.equal((await run(...args)).meta.replayed, true);
  });

  test("refusals use up no key", async ({ run, dir, at, write, remove }) => {
    assert.deepEqual(ending(await run("make", at("missing"), "a", ...KEY)), [3, "NO_FOLDER"]);
    assert.deepEqual(ending(await run("make", dir, "b", "--expect-plan", "0", ...KEY)), [3, "PLAN_CHANGED"]);
    write("c.REFUSED");
    assert.deepEqual(ending(await run("chain", dir, "c", ...KEY)), [3, "REFUSED"]);
    write("d", "someone else's");
    assert.deepEqual(ending(await run("chain", dir, "d", ...KEY)), [3, "STEP_CONFLICT"]);
    remove("d");
    assert.equal((await run("make", dir, "e", ...KEY)).exit, 0);
  });

  test("a denied step is not counted, is replayed, and runs on resume", async ({ run, dir, write, remove, log }) => {
    write("b.DENIED");
    const first = await run("make", dir, "a", "b", "c", ...KEY);
    assert.deepEqual(
      [...ending(first), first.data.made, first.warnings],
      [5, "PARTIAL_RESULT", ["a", "c"], ["DENIED: Cannot make b."]],
    );
    remove("b.DENIED");
    const again = await run("make", dir, "a", "b", "c", ...KEY);
    assert.deepEqual(
      [again.exit, again.data, again.warnings, again.meta.replayed],
      [5, first.data, first.warnings, true],
    );
    assert.equal((await run("operations", "resume", "k")).data.done, 3);
    assert.deepEqual((await run("make", dir, "a", "b", "c", ...KEY)).data, {
      dryRun: false,
      made: ["a", "b", "c"],
      failed: [],
    });
    assert.deepEqual(log(), ["+a", "+c", "+b"]);
  });

  test("a key retries only what failed retryably", async ({ run, dir, write, remove, log }) => {
    for (const marker of ["b.BUSY", "c.DENIED"]) write(marker);
    await run("make", dir, "a", "b", "c", ...KEY);
    for (const marker of ["b.BUSY", "c.DENIED"]) remove(marker);
    const dry = await run("make", dir, "a", "b", "c", "--dry-run", ...KEY);
    const again = await run("make", dir, "a", "b", "c", ...KEY);
    assert.deepEqual(
      [again.exit, again.data, log()],
      [5, { dryRun: false, made: ["a", "b"], failed: ["DENIED"] }, ["+a", "+b"]],
    );
    assert.deepEqual([dry.exit, dry.data, dry.warnings], [5, { ...again.data, dryRun: true }, again.warnings]);
  });

  test("a step that cannot be checked stops the run until it is settled", async ({ run, crash, dir, log }) => {
    const args = ["send", dir, "a", "b", "c", ...KEY];
    await crash(afterStep(1), ...args);
    const stopped = await run(...args);
    assert.deepEqual(ending(stopped), [4, "OPERATION_IN_DOUBT"]);
    assert.match(stopped.error.message, /Step 1 .* write a/);
    assert.deepEqual(ending(await run(...args, "--dry-run")), [4, "OPERATION_IN_DOUBT"]);
    assert.deepEqual(ending(await run("operations", "settle", "k", "2", "done")), [3, "NOT_IN_DOUBT"]);
    assert.equal((await run(...stopped.meta.suggestions[0].slice(1))).exit, 0);

    await crash(beforeStep(1), ...args);
    const later = await run(...args);
    assert.deepEqual([...ending(later), later.data.made], [5, "OPERATION_IN_DOUBT", ["a"]]);
    await run("operations", "settle", "k", "2", "pending");
    assert.deepEqual([(await run(...args)).exit, log()], [0, ["+a", "+b", "+c"]]);
  });

  test("undo reverses the steps once, last first, and closes the key", async ({ run, dir, log }) => {
    await run("chain", dir, "a", "b", ...KEY);
    const dry = await run("operations", "undo", "k", "--dry-run");
    assert.deepEqual([dry.data.steps, log().length], [["remove b", "remove a"], 2]);
    assert.equal((await run("operations", "undo", "k", "--expect-plan", dry.meta.planDigest)).exit, 0);
    assert.equal((await run("operations", "undo", "k")).meta.replayed, true);
    assert.deepEqual(log(), ["+a", "+b", "-b", "-a"]);
    assert.deepEqual(ending(await run("chain", dir, "a", "b", ...KEY)), [3, "OPERATION_UNDONE"]);
    assert.deepEqual(ending(await run("operations", "resume", "k")), [3, "OPERATION_UNDONE"]);
  });

  test("operations are listed newest first, in pages, and shown", async ({ run, crash, dir }) => {
    assert.deepEqual((await run("operations", "list")).data.items, []);
    await run("make", dir, "a");
    await crash(afterStep(2), "send", dir, "b", "c", "d");
    const first = await run("operations", "list", "--limit", "1");
    const second = await run("operations", "list", "--cursor", first.meta.nextCursor);
    const items = [...first.data.items, ...second.data.items].map(({ id, command, status }) => [id, command, status]);
    assert.deepEqual(items, [
      ["op-2", "send", "interrupted"],
      ["op-1", "make", "completed"],
    ]);
    const { steps } = (await run("operations", "show", "op-2")).data;
    assert.deepEqual(
      steps.map(({ status }) => status),
      ["done", "in-flight", "pending"],
    );
    assert.deepEqual(ending(await run("operations", "show", "op-9")), [3, "OPERATION_NOT_FOUND"]);
  });

  test("pruning must be confirmed, and spares unfinished operations unless they are named", async ({
    run,
    crash,
    dir,
  }) => {
    await run("make", dir, "a", ...KEY);
    await crash(afterStep(1), "make", dir, "b");
    assert.deepEqual(ending(await run("operations", "prune")), [3, "CONFIRMATION_REQUIRED"]);
    assert.deepEqual((await run("operations", "prune", "--older-than", "1h", "--yes")).data.ids, []);
    assert.deepEqual((await run("operations", "prune", "--dry-run")).data.ids, ["k"]);
    assert.deepEqual((await run("operations", "prune", "--yes")).data.ids, ["k"]);
    assert.deepEqual((await run("operations", "prune", "op-1", "--yes")).data.ids, ["op-1"]);
    assert.deepEqual((await run("operations", "list")).data.items, []);
    assert.equal((await run("make", dir, "other", ...KEY)).exit, 0);
  });

  test("a live holder keeps its key and its resource, and a killed one neither", async (world, t) => {
    const { run, dir, log } = world;
    const args = ["make", dir, "a", "b", "c", ...KEY];
    const holder = await world.hold("b", args);
    const rivals = [
      args,
      [...args, "--dry-run"],
      ["make", dir, "z"],
      ["operations", "undo", "k"],
      ["operations", "prune", "k", "--yes"],
    ];
    for (const rival of rivals) {
      const { exit, error } = await run(...rival);
      assert.deepEqual([exit, error.code, error.retryable], [3, "OPERATION_IN_PROGRESS", true]);
    }
    assert.equal((await run("make", scratch(t), "elsewhere")).exit, 0);

    holder.child.kill("SIGKILL");
    await holder.done;
    holder.release();
    await world.untilNoneRuns();
    assert.equal((await run("make", dir, "z")).exit, 0);
    assert.deepEqual([(await run(...args)).exit, log()], [0, ["+a", "+z", "+b", "+c"]]);
  });

  test("an outcome is recovered after kill -9", async (world) => {
    const { run, dir } = world;
    world.env.WORKS_PASSWORD = "correct horse";
    const killed = await world.start(["snap", dir, ...KEY], { env: { SOBRE_CRASH_AT: `${afterStep(1) + 1}` } }).done;
    assert.deepEqual([killed.signal, readdirSync(dir).length], ["SIGKILL", 1]);
    await world.untilNoneRuns();
    assert.deepEqual((await run("snap", dir, ...KEY)).data, { dryRun: false, snapshot: "s1" });
    assert.deepEqual(
      readdirSync(dir).map((name) => readFileSync(join(dir, name), "utf8")),
      ["s1 correct horse"],
    );
  });

  test("32 processes racing on one key cause one effect", async ({ start, dir, log }) => {
    const racers = await Promise.all(Array.from({ length: 32 }, () => start(["send", dir, "a", "b", ...KEY]).done));
    const fates = racers.map(({ error, meta }) =>
      error ? `${error.code}: ${error.message}` : meta.replayed ? "replayed" : "ran",
    );
    assert.deepEqual(
      fates.filter((fate) => fate !== "replayed" && !fate.startsWith("OPERATION_IN_PROGRESS")),
      ["ran"],
    );
    assert.deepEqual(log(), ["+a", "+b"]);
  });

  test("runs racing to resume, or for one resource, do not interleave", async ({ run, crash, dir, log }) => {
    await crash(beforeStep(2), "make", dir, "a", "b", ...KEY);
    await Promise.all([1, 2, 3, 4].map(() => run("make", dir, "a", "b", ...KEY)));
    assert.deepEqual(log(), ["+a", "+b"]);
    const racers = await Promise.all([1, 2, 3, 4].map((racer) => run("chain", dir, `${racer}x`, `${racer}y`)));
    const winners = racers.filter(({ code }) => code !== "OPERATION_IN_PROGRESS");
    assert.ok(winners.length > 0 && winners.every(({ ok }) => ok));
    assert.match(log().slice(2).join(""), new RegExp(`^(\\+(\\d)x\\+\\2y){${winners.length}}$`));
  });
}
