import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { afterStep, createWorld } from "./world.js";

const KEY = ["--operation-id", "k"];
const SETTINGS = { seed: 20270102, numRuns: 40 };
const fate = fc.constantFrom("fine", "fine", "fine", "DENIED", "taken");
const groups = fc.array(fc.array(fate, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 5 });
const crashes = fc.array(fc.nat(12), { maxLength: 4 });

/** Makes a world in which each step meets its fate, and gives the plan's arguments. */
function arrange(t, command, fates) {
  const world = createWorld(t);
  const names = fates.map((group, outer) =>
    group.map((fate, inner) => {
      const name = `s${outer}-${inner}`;
      if (fate === "DENIED") world.write(`${name}.DENIED`);
      if (fate === "taken") world.write(name, "someone else's");
      return name;
    }),
  );
  return { ...world, args: [command, world.dir, ...names.map((group) => group.join("+")), ...KEY] };
}

async function survive(world, args, crashes) {
  for (const at of crashes) await world.crash(at, ...args);
  const { exit, code, data, warnings } = await world.run(...args);
  return { exit, code, data, warnings, log: world.log() };
}

test("after any crashes, a command and its undo end as clean runs do", (t) =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom("make", "chain"),
      groups,
      crashes,
      crashes,
      async (command, fates, forward, back) => {
        const [clean, crashed] = [arrange(t, command, fates), arrange(t, command, fates)];
        const expected = await survive(clean, clean.args, []);
        assert.deepEqual(await survive(crashed, crashed.args, forward), expected);
        if (expected.log.length === 0) return;
        const undo = ["operations", "undo", "k"];
        assert.deepEqual(await survive(crashed, undo, back), await survive(clean, undo, []));
      },
    ),
    SETTINGS,
  ));

test("a step that cannot be checked never runs twice", (t) =>
  fc.assert(
    fc.asyncProperty(crashes, async (crashes) => {
      const world = createWorld(t);
      const names = ["a", "b", "c"];
      const args = ["send", world.dir, ...names, ...KEY];
      for (const at of crashes) {
        await world.crash(at, ...args);
        const step = (await world.run(...args, "--dry-run")).error?.details.step;
        if (step)
          await world.run("operations", "settle", "k", `${step}`, world.has(names[step - 1]) ? "done" : "pending");
      }
      assert.deepEqual([(await world.run(...args)).exit, world.log()], [0, ["+a", "+b", "+c"]]);
    }),
    SETTINGS,
  ));

test("when a power cut takes the records that were not synced, their steps are checked and can be undone", (t) =>
  fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 300 }), fc.nat(300), async (reached, lost) => {
      const { run, crash, dir, state, log } = createWorld(t);
      const names = Array.from({ length: 300 }, (_, index) => `n${index}`);
      await crash(afterStep(reached), "chain", dir, ...names, ...KEY);
      const tail = join(
        state,
        readdirSync(state).find((name) => name.endsWith(".tail")),
      );
      const bytes = readFileSync(tail);
      const synced = bytes.indexOf("\n", bytes.lastIndexOf("intent")) + 1;
      // The disk may have kept a later block and lost an earlier one.
      const hole = Math.max(synced, bytes.length - lost * 37);
      writeFileSync(tail, bytes.fill(0, hole, Math.min(bytes.length, hole + 512)));
      assert.equal((await run("operations", "resume", "k")).exit, 0);
      assert.deepEqual(
        log(),
        names.map((name) => `+${name}`),
      );
      assert.equal((await run("operations", "undo", "k", "--dry-run")).data.done, 300);
    }),
    { ...SETTINGS, numRuns: 4 },
  ));
