// What release 0.1.0 stored must open, replay, resume and undo. `open(t)` gives its state and a way to read all of it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { root, runJson, scratch } from "../support/process.js";

export const released = join(root, "test/stores/fixtures/0.1.0");

export function keeperOn(t, state, files) {
  const DIR = scratch(t, files);
  const env = { SOBRE_STATE: state, DIR, TOKEN: "made-up-token" };
  return {
    run: (...args) => runJson(join(released, "keeper.js"), args, { env }),
    read: (name) => readFileSync(join(DIR, name), "utf8"),
  };
}

export function releasedBehaviour(open) {
  it("replays, resumes and undoes what 0.1.0 stored, and clears its secret outputs", async (t) => {
    const { state, everything } = await open(t);
    const { run, read } = keeperOn(t, state, { a: "", b: "", d: "", e: "" });
    const before = await everything();
    assert.match(before, /made-up-secret/);
    assert.deepEqual(
      (await run("operations", "list")).data.items.map(({ id, status }) => `${id} ${status}`),
      ["killed interrupted", "halted partly-undone", "minted completed", "done completed"],
    );
    assert.equal((await run("make", "d", "e", "f", "--operation-id", "killed", "--dry-run")).error, null);
    assert.equal(await everything(), before);

    const replayed = await run("make", "a", "--operation-id", "done");
    assert.deepEqual([replayed.meta.replayed, replayed.data.made], [true, ["a"]]);
    assert.doesNotMatch(await everything(), /made-up-secret/);
    const minted = await run("mint", "--at", "noon", "--operation-id", "minted");
    assert.deepEqual([minted.meta.replayed, minted.data], [true, { dryRun: false, id: "key-7", key: "[redacted]" }]);

    assert.deepEqual((await run("make", "d", "e", "f", "--operation-id", "killed")).data.made, ["d", "e", "f"]);
    for (const id of ["halted", "done"]) assert.equal((await run("operations", "undo", id)).error, null);
    assert.deepEqual([read("log"), read("f")], ["+f\n-b\n-a\n", "Bearer made-up-token"]);
  });
}
