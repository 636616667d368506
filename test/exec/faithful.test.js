// The sandbox against the real thing. SOBRE_EXEC_ROUNDS=N runs every command line, and N random scripts, as each user.
import assert from "node:assert/strict";
import { test } from "node:test";
import { needsOtherFilesystem } from "../files/disk.js";
import { COMMAND_LINES } from "./command-lines.js";
import { AGE, randomScript, SMALL_TREE, seeded, users, world } from "./world.js";

const rounds = Number(process.env.SOBRE_EXEC_ROUNDS ?? 0);
const QUICK = 5;

async function compare(t, setUp, script, { flags = [], ...options }) {
  const [direct, confined] = [0, 1].map(() => world(t, `${setUp}; ${AGE}`, options));
  const before = confined.tree({ exact: true });
  const { status, stdout, stderr } = direct.shell(script);
  assert.equal(status, 0, stderr);
  const applied = await confined.exec(script, ["--yes", ...flags]);
  assert.deepEqual([applied.error, applied.data?.stdout], [null, stdout], `${script}\n${applied.data?.stderr}`);
  // A script whose changes cancel out applies nothing, so the folders that it passed through keep their times.
  const [ours, theirs] = [confined.tree(), direct.tree()];
  for (const [name, text] of Object.entries(theirs)) {
    if (/^4\d{4} /.test(text) && text.endsWith("recent")) ours[name] &&= ours[name].replace(/\d+$/, "recent");
  }
  assert.deepEqual(ours, theirs, script);
  assert.equal((await confined.undo(applied)).error, null, script);
  assert.deepEqual(confined.tree({ exact: true }), before, script);
}

for (const user of users) {
  const { name, skip } = user;
  for (const [title, [setUp, script]] of Object.entries(COMMAND_LINES).slice(0, rounds ? undefined : QUICK)) {
    test(`${title}, as ${name}`, { skip }, (t) => compare(t, setUp, script, { user }));
  }
  for (let seed = 0; seed < (rounds || 2); seed++) {
    // With the network a command may run only once, so it always gets a copy.
    const flags = seed % 4 === 1 ? ["--network"] : [];
    test(`random script ${seed}, as ${name}`, { skip }, (t) =>
      compare(t, SMALL_TREE, randomScript(seeded(seed)), { user, flags }),
    );
  }
  test(`a root on another filesystem than the cache and the state, as ${name}`, {
    skip: skip || needsOtherFilesystem,
  }, (t) => {
    const [setUp, script] = COMMAND_LINES["tar -x over what is there"];
    return compare(t, setUp, `${script}; chmod u+w docs; rm -r docs; mkfifo pipe`, { user, parent: "/dev/shm" });
  });
}
