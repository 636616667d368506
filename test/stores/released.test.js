import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { gunzipSync } from "node:zlib";
import { killAtSyscalls, skipWithoutStrace } from "../support/kill-at-syscalls.js";
import { bin, runJson, scratch } from "../support/process.js";
import { keeperOn, released, releasedBehaviour } from "./released.js";

const keeper = join(released, "keeper.js");

function unpack(t, name) {
  const state = scratch(t);
  for (const file of readdirSync(join(released, name))) {
    writeFileSync(join(state, file.replace(/\.gz$/, "")), gunzipSync(readFileSync(join(released, name, file))));
  }
  return {
    state,
    everything: () =>
      readdirSync(state)
        .map((file) => file + readFileSync(join(state, file), "latin1"))
        .join(),
  };
}

releasedBehaviour((t) => unpack(t, "killed"));

it("opens a state that a kill left with only the header of its WAL", async (t) => {
  const { run, read } = keeperOn(t, unpack(t, "blocked").state, { a: "" });
  assert.equal((await run("operations", "list")).data.items[0].status, "completed");
  assert.deepEqual([(await run("operations", "undo", "done")).error, read("log")], [null, "-a\n"]);
});

it("neither shows nor keeps the secret of a step that never ran", async (t) => {
  const { state, everything } = unpack(t, "unrun");
  const run = (...args) => runJson(join(released, "resetter.js"), args, { env: { SOBRE_STATE: state } });
  assert.match(everything(), /made-up-secret/);
  assert.equal((await run("operations", "show", "unrun")).data.steps[0].step, '{"password":"[redacted]"}');
  for (const flags of [["--dry-run"], []]) {
    assert.equal((await run("operations", "resume", "unrun", ...flags)).error.code, "STEP_CONFLICT");
  }
  assert.doesNotMatch(everything(), /made-up-secret/);
});

it("survives a kill at any write of the upgrade", { skip: skipWithoutStrace() }, (t) =>
  killAtSyscalls(t, () => {
    const { state, everything } = unpack(t, "killed");
    async function verify() {
      const { run } = keeperOn(t, state, { d: "", e: "" });
      assert.deepEqual((await run("make", "d", "e", "f", "--operation-id", "killed")).data.made, ["d", "e", "f"]);
      assert.doesNotMatch(everything(), /made-up-secret/);
    }
    const argv = [process.execPath, keeper, "mint", "--at", "noon", "--operation-id", "minted"];
    return { argv, options: { env: { SOBRE_STATE: state } }, verify };
  }),
);

it("breaks nothing that a lock file of 0.1.0 promises", async () => {
  const args = ["diff", join(released, "keeper.lock.json"), "--", process.execPath, keeper];
  const { error, data } = await runJson(bin("sobre"), args);
  assert.equal(error, null, JSON.stringify(data));
});
