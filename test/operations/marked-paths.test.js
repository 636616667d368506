import assert from "node:assert/strict";
import { symlinkSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { mutation, tool } from "sobre";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { root, runJson, scratch } from "../support/process.js";

const files = join(root, "test/serve/fixtures/files.js");

test("inputs that are marked as paths stand in for a mutation's paths", async (t) => {
  const top = scratch(t, { "inner/a.txt": "", "other/a.txt": "" });
  const env = { SOBRE_STATE: scratch(t) };
  const edit = (folder, key, ...args) =>
    runJson(files, ["edit", ...args, "--operation-id", key, "--yes"], { cwd: join(top, folder), env });
  assert.equal((await edit(".", "k", "--write", "inner/new.txt")).error, null);
  assert.equal((await edit("inner", "k", "--write", "new.txt")).meta.replayed, true);
  assert.equal((await edit("other", "k", "--write", "new.txt")).error.code, "OPERATION_ID_REUSED");

  // The call that removes a link is still the same call afterwards.
  const unlink = mutation({
    summary: "Remove a link",
    input: v.object({ path: v.string() }),
    flags: { path: { path: true } },
    output: v.object({}),
    step: ({ path }) => ({ path }),
    apply: ({ path }) => unlinkSync(path),
  });
  symlinkSync("inner/a.txt", join(top, "link"));
  const app = tool({ name: "t", version: "1.0.0", commands: { unlink } });
  const args = ["unlink", "--path", join(top, "link"), "--operation-id", "k", "--json"];
  await runTool(app, args, { env });
  assert.equal(JSON.parse((await runTool(app, args, { env })).stdout).meta.replayed, true);
});

test("what paths and contents list is marked as a path", async () => {
  const input = v.object({ from: v.string(), to: v.string(), label: v.string() });
  const steps = { output: v.object({}), step: () => ({}), apply() {} };
  const copy = mutation({ summary: "Copy", input, contents: ["from"], paths: ["to"], ...steps });
  const { stdout } = await runTool(tool({ name: "t", version: "1.0.0", commands: { copy } }), ["--describe", "--json"]);
  const { properties } = JSON.parse(stdout).data.commands.find(({ path }) => path[0] === "copy").input;
  assert.deepEqual(
    Object.values(properties).map((schema) => schema["x-path"]),
    [true, true, undefined],
  );
});
