// What is said about an undo, and what is cleared away, after runs that ended well or were killed.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { runTool, runToolAndCrash } from "sobre/testing";
import { cli } from "../../build/workbench/cli/cli.js";
import { needsSandbox, users, world } from "./world.js";

const skip = needsSandbox;
const SET_UP = "mkdir folder; for name in a b d r; do echo old-$name > $name; done; touch -d 2001-02-03 r";
const SCRIPT = "for name in a b n; do echo new > $name; done; rm d; mv r s; chmod 700 folder";
const UNDO = ["operations", "undo", "key", "--yes"];
const linesOf = ({ data }, root) => data.steps.map((line) => line.replaceAll(`${root}/`, "")).sort();

test("an undo names each change, in its plan, its result and its replay", { skip }, async (t) => {
  for (const flags of [[], ["--skip-conflicts"]]) {
    const { root, exec, sobre } = world(t, SET_UP);
    await exec(SCRIPT, ["--yes", "--operation-id", "key"]);
    if (flags.length > 0) writeFileSync(join(root, "b"), "mine");
    const expected = [
      "move s back to r",
      "remove n",
      "replace a with its earlier version",
      ...(flags.length > 0 ? [] : ["replace b with its earlier version"]),
      "restore d",
      "restore the mode of folder",
    ];
    for (const more of [["--dry-run"], [], []]) {
      assert.deepEqual(linesOf(await sobre([...UNDO, ...flags, ...more]), root), expected);
    }
  }
});

test("the undo of a killed apply counts and names just what it takes back", { skip }, async (t) => {
  const counts = new Set();
  for (let at = 0; ; at++) {
    const { root, home, env } = world(t, SET_UP);
    const options = { state: join(home, "../state"), env: { HOME: home, PATH: env.PATH } };
    const apply = [
      "exec",
      "--yes",
      "--root",
      root,
      "--operation-id",
      "key",
      "--",
      "sh",
      "-ec",
      `cd ${root}; ${SCRIPT}`,
    ];
    const { crashedAt } = await runToolAndCrash(cli, apply, { ...options, at });
    if (!crashedAt) break;
    if (crashedAt === "before-plan") continue;
    const read = (name) => existsSync(join(root, name)) && readFileSync(join(root, name), "utf8");
    if (read("b") === "new\n") writeFileSync(join(root, "b"), "mine");
    const names = ["a", "b", "d", "n", "r"];
    const before = names.map(read);
    const undo = async (...flags) =>
      (await runTool(cli, ["--json", ...UNDO, "--skip-conflicts", ...flags], options)).envelope;
    const [dry, real] = [await undo("--dry-run"), await undo()];
    const changed = names.filter((name, index) => read(name) !== before[index]);
    const named = names.filter((name) => linesOf(real, root).some((line) => line.split(" ").includes(name)));
    assert.deepEqual([named, dry.data.steps], [changed, real.data.steps], `${at}`);
    if (changed.length > 0) assert.deepEqual([real.data.done, dry.meta.planSummary.steps], [1, 1]);
    counts.add(changed.length);
  }
  assert.ok(counts.size > 3);
});

for (const user of users) {
  test(`a run clears what a killed one left, and not a live one's, for ${user.name}`, {
    skip: user.skip,
  }, async (t) => {
    const { home, exec, launchSobre } = world(t, "", { user });
    const stages = join(home, ".cache/sobre/stages");
    const slow = launchSobre(["exec", "--dry-run", "--", "sh", "-c", "touch begun; sleep 60"]);
    t.after(() => slow.child.kill("SIGKILL"));
    const hasBegun = (name) => existsSync(join(stages, name, "tree/begun"));
    while (!existsSync(stages) || !readdirSync(stages).some(hasBegun)) await sleep(20);
    const runs = () => readdirSync(stages).filter((name) => name.startsWith("run-"));
    const live = runs();
    assert.deepEqual([(await exec("true", ["--dry-run"])).error, runs()], [null, live]);
    slow.child.kill("SIGKILL");
    await slow.done;
    assert.deepEqual([(await exec("true", ["--dry-run"])).error, runs()], [null, []]);
  });
}
