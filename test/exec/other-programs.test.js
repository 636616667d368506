// Other programs go on working in the root while a command runs, and while its plan waits.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync, statSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { needsSandbox, users, world } from "./world.js";

const skip = needsSandbox;
const METHODS = { "an overlay": [], "a copy": ["--network"] };
const WAIT = "touch /dev/shm/waiting; until test -e /dev/shm/go; do sleep 0.02; done; rm /dev/shm/*";

/** Runs `meanwhile` outside the sandbox, after `script` has run inside it and before the command ends. */
async function execAround({ exec, shell }, script, meanwhile, flags) {
  let [isOver, hasRun] = [false, false];
  const running = exec(`${script}; ${WAIT}`, ["--yes", ...flags]).finally(() => {
    isOver = true;
  });
  while (!isOver) {
    await sleep(50);
    const waiting = shell("find ~/.cache/sobre/stages -name waiting").stdout.trim();
    if (!waiting) continue;
    // The clock of a filesystem moves in ticks.
    if (!hasRun) assert.equal(shell(`sleep 0.02; ${meanwhile}`).status, 0);
    hasRun = true;
    shell(`cd '${dirname(waiting)}'; mv waiting go`);
  }
  return running;
}

for (const [method, flags] of Object.entries(METHODS)) {
  test(`on ${method}, a write is neither dropped nor made from a folder that has moved`, { skip }, async (t) => {
    const setUp = "mkdir -p a/d new/d; echo old > a/d/x; echo newer > new/d/x";
    for (const meanwhile of ["mv a b", "mv a/d a/e", "mv a b; mv new a", "mv a/d b; mv new/d a/d"]) {
      const here = world(t, setUp);
      const { error } = await execAround(here, "echo more >> a/d/x", meanwhile, flags);
      const direct = world(t, `${setUp}; ${meanwhile}`);
      // An overlay's run is thrown away, and the second one meets the root as it now is.
      if (!error) assert.equal(direct.shell("echo more >> a/d/x").status, 0, meanwhile);
      else assert.equal(error.code, flags.length > 0 ? "PLAN_CHANGED" : "COMMAND_FAILED", meanwhile);
      assert.deepEqual(here.tree(), direct.tree(), meanwhile);
    }
  });

  test(`on ${method}, what is done to a folder during the run is left as it is`, { skip }, async (t) => {
    const setUp = "mkdir d other; echo old > d/x; touch -d 2001-02-03 . d other";
    for (const meanwhile of ["chmod 700 . d other", "chmod 700 .", "touch mine", "touch d/mine", "mv other moved"]) {
      const here = world(t, setUp);
      const { data } = await execAround(here, "echo more >> d/x; echo new > d/y", meanwhile, flags);
      assert.deepEqual(
        data.changes.map(({ path }) => path),
        ["d/x", "d/y"],
        meanwhile,
      );
      const direct = world(t, `${setUp}; ${meanwhile}; echo more >> d/x; echo new > d/y`);
      assert.deepEqual(here.tree(), direct.tree(), meanwhile);
    }
  });

  test(`on ${method}, a root that is replaced during the run is left alone`, { skip }, async (t) => {
    const here = world(t, "echo old > x; mkdir ../next; echo newer > ../next/x");
    const { error } = await execAround(here, "echo more >> x", "cd ..; mv root last; mv next root", flags);
    assert.deepEqual([error.code, readFileSync(join(here.root, "x"), "utf8")], ["PLAN_CHANGED", "newer\n"]);
  });
}

test("a database that another program has open keeps that program's commits", { skip }, async (t) => {
  const { root, exec, shell } = world(t, "sqlite3 db 'pragma journal_mode = wal; create table t (n)'");
  const writer = spawn("sqlite3", ["db"], { cwd: root });
  t.after(() => writer.kill());
  writer.stdin.write("insert into t values (1) returning n;\n");
  await once(writer.stdout, "data");
  const { error } = await exec("sqlite3 db 'select count(*) from t'");
  assert.equal(error.code, "UNSAFE_CHANGE");
  assert.match(error.message, new RegExp(`/db\\S* is in use by process ${writer.pid},`));
  writer.stdin.end("insert into t values (2);\n");
  await once(writer, "exit");
  assert.equal(shell("sqlite3 db 'select count(*) from t'").stdout, "2\n");
});

test("a file that is open for writing is not replaced, by a plan or by its undo", { skip }, async (t) => {
  const { root, exec, undo } = world(t, "mkdir logs; echo first > logs/a");
  const log = join(root, "logs/a");
  const { meta } = await exec("echo more >> logs/a", ["--dry-run"]);
  const applying = ["--expect-plan", meta.planDigest, "--operation-id", "key"];
  let descriptor = openSync(log, "a");
  assert.equal((await exec("echo more >> logs/a", applying)).error.code, "UNSAFE_CHANGE");
  assert.equal((await exec("rm -r logs", ["--dry-run"])).error.code, "UNSAFE_CHANGE");
  closeSync(descriptor);
  const applied = await exec("echo more >> logs/a", applying);
  assert.equal(applied.error, null);

  descriptor = openSync(log, "a");
  const refused = await undo(applied);
  assert.equal(refused.error.code, "STEP_CONFLICT");
  assert.match(refused.warnings[0], /logs\/a is in use/);
  closeSync(descriptor);
  descriptor = openSync(log, "r");
  assert.deepEqual([(await undo(applied)).error, readFileSync(log, "utf8")], [null, "first\n"]);
  closeSync(descriptor);
});

test("a database is not parted from the log that a killed writer left", { skip }, async (t) => {
  const killedWriter = `python3 -c 'import os, sqlite3
c = sqlite3.connect("db"); c.execute("create table orders (n)"); c.commit(); os._exit(0)'`;
  const migration = "sqlite3 db 'create table users (n)'";
  const tablesIn = ({ shell }) => shell("sqlite3 db 'pragma integrity_check' .tables").stdout.match(/\w+/g);
  const [before, after] = [1, 2].map(() => world(t, "sqlite3 db 'pragma journal_mode = wal; create table t (n)'"));

  const { meta } = await before.exec(migration, ["--dry-run"]);
  before.shell(killedWriter);
  assert.match((await before.exec(migration, ["--expect-plan", meta.planDigest])).error.message, /db-wal/);
  assert.deepEqual(tablesIn(before), ["ok", "orders", "t"]);

  const applied = await after.exec(migration);
  after.shell(killedWriter);
  assert.equal((await after.undo(applied)).error.code, "STEP_CONFLICT");
  assert.deepEqual(tablesIn(after), ["ok", "orders", "t", "users"]);
});

test("a folder that a program works in, or a file that it has mapped, is not replaced", { skip }, async (t) => {
  const { root, exec, tree } = world(t, "mkdir -p app/data; echo a > app/conf; head -c 4096 /dev/zero > mapped");
  const script = `import ctypes, os, sys
file = os.open("../../mapped", os.O_RDWR); ctypes.CDLL(None).mmap(None, 4096, 3, 1, file, 0); os.close(file)
print("ready", flush=True); sys.stdin.read()`;
  const program = spawn("python3", ["-c", script], { cwd: join(root, "app/data") });
  t.after(() => program.kill());
  await once(program.stdout, "data");
  const before = tree();
  for (const line of ["mv app other; echo b >> other/conf", "rm -r app", "echo more >> mapped"]) {
    assert.match((await exec(line)).error.message, new RegExp(`in use by process ${program.pid},`), line);
  }
  assert.deepEqual(tree(), before);
  assert.equal((await exec("mv app other")).error, null);
});

test("credentials that are first saved during the run do not come out of it", { skip }, async (t) => {
  const here = world(t, "mkdir ~/.cache");
  const saving = "echo hunter2 > ~/.netrc; mkdir ~/.docker; echo hunter2 > ~/.docker/config.json";
  const script = `(${WAIT}); cat ~/.netrc ~/.docker/* > seen || true; cat seen`;
  const { data } = await execAround(here, script, saving, []);
  assert.deepEqual([data.stdout, readFileSync(join(here.root, "seen"), "utf8")], ["", ""]);
});

for (const user of users) {
  test(`as ${user.name}, a recursive chmod reaches sockets and pipes`, { skip: user.skip }, async (t) => {
    const socket = `python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("d/socket")'`;
    const setUp = `mkdir d; echo a > d/file; echo b > d/shut; mkfifo d/pipe; ${socket}`;
    const script = "chmod -R go-rwx d; chmod 0 d/shut";
    for (const flags of Object.values(METHODS)) {
      const [here, direct] = [world(t, setUp, { user }), world(t, `${setUp}; ${script}`, { user })];
      const before = here.tree();
      const applied = await here.exec(script, ["--yes", ...flags]);
      assert.deepEqual([applied.error, here.tree()], [null, direct.tree()]);
      assert.deepEqual([(await here.undo(applied)).error, here.tree()], [null, before]);
    }
  });

  test(`as ${user.name}, a file that only moves or gets a new mode stays the same file`, {
    skip: user.skip,
  }, async (t) => {
    const { root, exec, undo } = world(t, "echo first > a; chmod 644 a", { user });
    const descriptor = openSync(join(root, "a"), "a");
    t.after(() => closeSync(descriptor));
    const { data } = await exec("chmod 600 a", ["--dry-run"]);
    assert.deepEqual(data.previews, [{ path: "a", note: "mode 644 to 600, same content" }]);
    const closed = await exec("chmod 600 a");
    assert.equal(statSync(join(root, "a")).mode & 0o777, 0o600);
    writeSync(descriptor, "second\n");
    assert.equal((await undo(closed)).error, null);
    assert.equal((await exec("mv a b")).error, null);
    writeSync(descriptor, "third\n");
    const moved = join(root, "b");
    assert.deepEqual([readFileSync(moved, "utf8"), statSync(moved).mode & 0o777], ["first\nsecond\nthird\n", 0o644]);
  });
}

test("a file is made executable only with the content that was reviewed", { skip }, async (t) => {
  const { root, exec } = world(t, "echo harmless > hook");
  const { meta } = await exec("chmod +x hook", ["--dry-run"]);
  writeFileSync(join(root, "hook"), "other");
  assert.equal((await exec("chmod +x hook", ["--expect-plan", meta.planDigest])).error.code, "PLAN_CHANGED");
});
