// A write puts its content in the vault before the store is made, so it is the first to meet a state that cannot be used.
import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratch, start } from "../support/process.js";
import { boundByModes, needsModes, needsMounts, onSmallDisk } from "./disk.js";

async function assertRefused(t, state, prefix = []) {
  const cwd = scratch(t, {
    "tool.mjs": `import { shelf } from "${new URL("shelf.js", import.meta.url)}"; await shelf().main();`,
  });
  const steps = JSON.stringify([["write", "new", "x".repeat(50_000)]]);
  const argv = [...prefix, process.execPath, "tool.mjs", "change", steps, "--json"];
  const { code, stdout } = await start(argv, { cwd, env: { SOBRE_STATE: state } }).done;
  const { error } = JSON.parse(stdout);
  assert.deepEqual([code, error.code, error.retryable], [3, "STATE_UNAVAILABLE", true], error.message);
  assert.equal(existsSync(join(cwd, "new")), false);
}

test("a write is refused when a file is in the way of its vault", async (t) => {
  await assertRefused(t, join(scratch(t, { file: "" }), "file/state"));
  await assertRefused(t, scratch(t, { vaults: "" }));
});

test("a write is refused when its vault may not be made", { skip: needsModes }, async (t) => {
  const state = scratch(t);
  chmodSync(state, 0o500);
  await assertRefused(t, state, boundByModes);
});

test("a write is refused when the disk of its vault is full", { skip: needsMounts }, async (t) => {
  const state = scratch(t);
  await assertRefused(t, state, onSmallDisk(state, "16k"));
});
