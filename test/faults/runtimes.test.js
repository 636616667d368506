// The fault scenarios on Bun and Deno, from source and built.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { scenarios } from "../../bench/programs/faults/scenarios.js";
import { bin, needs, root, runJson, scratch, start } from "../support/process.js";
import { hold, program } from "./scenario.js";

const RUNTIMES = { Bun: ["bun"], Deno: ["deno", "run", "--allow-all"] };

const CANNOT = {
  "Bun, a worker": "Bun 1.3.11 itself crashes when a process exits soon after a worker",
  "Bun, a promise that never settles": "the runtime never reports an idle event loop during a top-level await",
  "Deno, a promise that never settles": "the runtime never reports an idle event loop during a top-level await",
};

// CI plays them all. Elsewhere the first of each kind keeps the suite quick.
const chosen = Object.values(scenarios).flatMap((cases) =>
  Object.entries(cases).slice(0, process.env.SOBRE_TEST_ALL ? undefined : 1),
);

const folder = mkdtempSync(join(tmpdir(), "sobre-"));
const built = { faults: join(folder, "faults.cjs"), kitchen: join(folder, "kitchen.cjs") };
const kitchen = join(root, "test/tooling/kitchen/main.ts");

before(async () => {
  for (const [entry, out] of [
    [program, built.faults],
    [kitchen, built.kitchen],
  ]) {
    const env = { SOBRE_STATE: join(folder, "state") };
    assert.equal((await runJson(bin("sobre"), ["build", entry, "--out", out], { cwd: root, env })).error, null);
  }
});
after(() => rmSync(folder, { recursive: true }));

for (const [name, runtime] of Object.entries(RUNTIMES)) {
  const skip = needs(spawnSync(runtime[0], ["--version"]).status === 0, `install ${name}`);
  for (const [form, files] of Object.entries({ "from source": { faults: program, kitchen }, built })) {
    describe(`${name}, ${form}`, { skip, concurrency: 4 }, () => {
      for (const [title, scenario] of chosen) {
        const format = files === built ? "ndjson" : "json";
        test(title, { skip: CANNOT[`${name}, ${title}`] }, () =>
          hold([...runtime, files.faults], scenario, "socket", format),
        );
      }

      test("a lazy command in text mode", async () => {
        assert.equal((await start([...runtime, files.kitchen, "menu"]).done).stdout, "写真  |\nsoup  |\n");
      });

      test("an effect happens once", async (t) => {
        const options = { cwd: scratch(t), env: { SOBRE_STATE: scratch(t) } };
        const argv = [...runtime, files.kitchen, "jot", "milk", "--operation-id", "monday", "--json"];
        const jot = async () => JSON.parse((await start(argv, options).done).stdout);
        assert.equal((await jot()).error, null);
        assert.equal((await jot()).meta.replayed, true);
      });
    });
  }
}
