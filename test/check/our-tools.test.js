import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { bin, needs, root } from "../support/process.js";
import { check, failuresOf, having, noSandbox } from "./support.js";

const EFFECTS = [
  "dry-run-changes-nothing",
  "effect-applied",
  "effect-matches-plan",
  "retry-changes-nothing",
  "key-reuse-refused",
];

/** `exercised` keeps a tool from passing because its examples failed and the rules were skipped. */
const TOOLS = [
  { name: "inventory", exercised: ["item-schema", "paging", "controls-escaped"] },
  { name: "photo-organizer", exercised: EFFECTS },
  { name: "invoice", exercised: EFFECTS },
  {
    name: "backup",
    exercised: [...EFFECTS, "secret-not-shown", "secret-not-stored"],
    extra: ["--env=RESTIC_PASSWORD=example-password"],
    skip: needs(spawnSync("restic", ["version"]).status === 0, "needs restic on PATH"),
  },
  { name: "sobre", fixture: "test/fixtures/sobre", exercised: EFFECTS },
];

// As root, a sandbox cannot start inside another.
test("sobre exec passes sobre check, outside the checker's sandbox", { skip: noSandbox }, async () => {
  const rules = ["dry-run-changes-nothing", "effect-matches-plan", "expect-plan", "undo-restores"];
  const flags = ["--effects", "--unconfined", "--run-timeout=5m", "--fixture", join(root, "test/fixtures/sobre")];
  const report = await check([...flags, `--rule=${rules}`, "--", process.execPath, bin("sobre"), "exec"]);
  assert.deepEqual(failuresOf(report), []);
  assert.deepEqual(
    having(report, "passed")
      .map(({ rule }) => rule)
      .sort(),
    rules,
  );
});

for (const { name, fixture = `examples/${name}/fixture`, exercised, extra = [], skip } of TOOLS) {
  test(`${name} passes sobre check`, { skip }, async () => {
    const flags = ["--effects", "--run-timeout=5m", "--fixture", join(root, fixture)];
    const report = await check([...flags, ...extra, "--", process.execPath, bin(name)]);
    assert.ok(report.data, report.stdout);
    assert.deepEqual(failuresOf(report), []);
    const passed = having(report, "passed").map(({ rule }) => rule);
    const skipped = having(report, "skipped").filter(({ rule }) => rule === "paths-as-given");
    assert.deepEqual(
      skipped.filter((one) => /absolute/.test(one.message)),
      [],
    );
    assert.deepEqual(
      ["data-schema", "same-bytes", ...exercised].filter((rule) => !passed.includes(rule)),
      [],
    );
  });
}
