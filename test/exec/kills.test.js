// A real SIGKILL at a seeded point of an apply or an undo. SOBRE_KILL_ROUNDS sets how many rounds there are.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { bin, start } from "../support/process.js";
import { AGE, needsSandbox, randomScript, SMALL_TREE, seeded, world } from "./world.js";

const rounds = Number(process.env.SOBRE_KILL_ROUNDS ?? 4);
/** System calls that change the disk, and about how many of each a short run makes. */
const CALLS = Object.entries({ "/^rename": 9, "/^link": 2, "/^unlink": 5, fsync: 16, "/^mkdir": 4, utimensat: 2 });

/** Everything but the times of folders, which tell only when they were last worked in. */
const essence = (tree) =>
  Object.fromEntries(
    Object.entries(tree).map(([name, text]) => [name, /^4\d{4} /.test(text) ? text.replace(/\S+$/, "") : text]),
  );

async function round(t, seed) {
  const draw = seeded(`kill ${seed}`);
  const script = `${randomScript(draw)}\nchmod u+w .; echo new > new; rm -f x || true`;
  const parent = draw(3) === 0 && existsSync("/dev/shm") ? "/dev/shm" : undefined;
  const [direct, ours] = [0, 1].map(() => world(t, `${SMALL_TREE}; ${AGE}`, { parent }));
  direct.shell(script);
  const [before, after] = [ours.tree(), direct.tree()].map(essence);
  const apply = ["exec", "--yes", "--operation-id", "key", "--", "sh", "-ec", script];
  const undo = ["operations", "undo", "key"];
  const [killsUndo, resumes] = [draw(3) === 0, draw(2) === 0];
  if (killsUndo) assert.equal((await ours.sobre(apply)).error, null);

  // strace kills the process as it enters its Nth call of one kind. A run that makes fewer is simply not killed.
  const [call, usual] = CALLS[draw(CALLS.length)];
  const killer = [
    "strace",
    "-qqo",
    "/dev/null",
    "-e",
    `trace=${call}`,
    "-e",
    `inject=${call}:signal=KILL:when=${1 + draw(usual)}`,
  ];
  const { signal } = await start([...killer, process.execPath, bin("sobre"), ...(killsUndo ? undo : apply)], {
    cwd: ours.root,
    env: ours.env,
  }).done;

  if (resumes && !killsUndo) {
    assert.equal((await ours.sobre(apply)).error, null);
    assert.deepEqual(essence(ours.tree()), after);
  }
  const { error } = await ours.sobre(undo);
  if (error) assert.deepEqual([error.code, killsUndo || resumes], ["OPERATION_NOT_FOUND", false]);
  assert.deepEqual(essence(ours.tree()), before);
  return signal === "SIGKILL";
}

test("a kill at any point, and then a resume or an undo, loses nothing", { skip: needsSandbox }, async (t) => {
  const first = Number(process.env.SOBRE_KILL_SEED ?? 0);
  let kills = 0;
  for (let seed = first; seed < first + rounds; seed++) {
    await t.test(`seed ${seed}`, async (t) => {
      if (await round(t, seed)) kills++;
    });
  }
  t.diagnostic(`${kills} of ${rounds} rounds were killed`);
  assert.ok(kills > 0);
});
