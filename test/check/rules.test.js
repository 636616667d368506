// Tests the checker by mutation: a sound tool passes every rule, and each fault in it is caught by the right one.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { needs, root, scratch } from "../support/process.js";
import { FAULTS } from "./notes/faults.js";
import { reproduce } from "./reproduce.js";
import { checkNotes, failuresOf, fixture, having, installed, noPython, noSandbox, notes, statuses } from "./support.js";

const sound = readFileSync(notes, "utf8");
const ruleIds = [...new Set(FAULTS.map(([rule]) => rule))];
const noTerminal = needs(/util-linux/.test(spawnSync("script", ["--version"]).stdout), "needs util-linux's script");
const noTracer = installed("strace", "-V");

// Many of these only wait, so they overlap.
describe("each rule", { concurrency: 4, skip: noPython || noSandbox }, () => {
  test("passes, and is really exercised, on the sound tool", { skip: noTerminal || noTracer }, async () => {
    const report = await checkNotes({ NOTES_TOKEN: "a-real-token", STEP_SECONDS: 0.15 }, [
      "--effects",
      "--run-timeout=5m",
    ]);
    assert.deepEqual(failuresOf(report), []);
    assert.deepEqual([report.code, report.data.level], [0, "effects"]);
    assert.deepEqual([...new Set(report.data.findings.map(({ rule }) => rule))], ruleIds, "every rule has a fault");
    const passed = having(report, "passed").map(({ rule }) => rule);
    assert.deepEqual(
      ruleIds.filter((rule) => !passed.includes(rule) && rule !== "partial-exits-5"),
      [],
    );
  });

  test("passes partial-exits-5 on the sound tool, when its steps are slow", async () => {
    const report = await checkNotes({ COMMANDS: "archive", STEP_SECONDS: 2 }, ["--effects", "--rule=partial-exits-5"]);
    assert.deepEqual(statuses(report), { "partial-exits-5": "passed" });
  });

  for (const [rule, commands, fault, text, replacement, message, options = {}] of FAULTS) {
    const skip = (options.terminal && noTerminal) || (options.tracer && noTracer);
    test(`${rule} catches a tool that ${fault}`, { skip }, async (t) => {
      assert.equal(sound.split(text).length, 2, "the edit has one place");
      const faulty = sound.replace(text, () => replacement);
      const script = join(scratch(t, { "notes.py": faulty }), "notes.py");
      const flags = ["--effects", "--rule", rule, ...(options.flags ?? [])];
      const report = await checkNotes({ COMMANDS: commands, ...options.env }, flags, script);
      const [finding, ...others] = report.data.findings;
      assert.deepEqual([finding.rule, finding.status, others], [rule, "failed", []], finding.message);
      assert.match(finding.message, message);
      assert.deepEqual([report.code, report.error.code], [4, "CHECK_FAILED"]);
      assert.equal(readFileSync(script, "utf8"), faulty);
      if (rule === "no-outside-writes") return assert.equal(finding.run, undefined, "it would do the damage");

      const folder = join(scratch(t), "run");
      const seen = await reproduce(finding.run, fixture, folder);
      writeFileSync(script, sound);
      const expected = await reproduce(finding.run, fixture, folder);
      if (options.shows) {
        assert.match(seen, options.shows, finding.run);
        assert.doesNotMatch(expected, options.shows, finding.run);
      } else {
        const timeless = (seen) => seen.replace(/\n.*$/, "");
        assert.notEqual(timeless(seen), timeless(expected), finding.run);
        const again = await reproduce(finding.run, fixture, folder);
        assert.equal(timeless(again), timeless(expected), "only the fault makes it differ");
      }
    });
  }

  test("is in the guide", () => {
    const guide = readFileSync(join(root, "docs/checking-rules.md"), "utf8");
    assert.deepEqual([...guide.matchAll(/^\| `([a-z\d-]+)` +\|/gm)].map(([, id]) => id).sort(), ruleIds.toSorted());
  });
});
