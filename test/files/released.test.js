import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { linkSync, mkdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { needs, runJson, scratch } from "../support/process.js";
import { snapshot } from "./disk.js";

const skip = needs(spawnSync("sqlite3", ["--version"]).status === 0, "needs sqlite3");
const here = (name) => fileURLToPath(new URL(`0.1.0/${name}`, import.meta.url));

function aged(t, files) {
  const folder = scratch(t, files);
  for (const name of Object.keys(files)) utimesSync(join(folder, name), 1e9, 1e9);
  return folder;
}

for (const resumes of [true, false]) {
  test(`file steps that 0.1.0 left half done are ${resumes ? "resumed and " : ""}undone`, { skip }, async (t) => {
    const journal = readFileSync(here("journal.sql"), "utf8");
    const state = aged(t, { [/STATE_FOLDER\/([^"]+)/.exec(journal)[1]]: "old" });
    execFileSync("sqlite3", [join(state, "operations.db")], { input: journal.replace("STATE_FOLDER", state) });
    const cwd = aged(t, { replaced: "new", twin: "old", moved: "old" });
    mkdirSync(join(cwd, "folder"));
    linkSync(join(cwd, "moved"), join(cwd, "folder/moved"));
    const run = (...args) => runJson(here("tidy.js"), args, { cwd, env: { SOBRE_STATE: state } });

    if (resumes) {
      assert.equal((await run("tidy", "--operation-id", "old")).data.done, 5);
      assert.deepEqual(Object.keys(snapshot(cwd)), ["folder/", "folder/moved", "replaced", "twin", "written"]);
    }
    assert.equal((await run("operations", "undo", "old")).error, null);
    const names = ["deleted", "duplicate", "moved", "replaced", "twin"];
    assert.deepEqual(snapshot(cwd), snapshot(aged(t, Object.fromEntries(names.map((name) => [name, "old"])))));
  });
}
