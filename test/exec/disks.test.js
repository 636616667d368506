// Small disks, and disks in odd places. Each test mounts them in a private mount namespace.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bin, root as project } from "../support/process.js";
import { needsSandbox, users, world } from "./world.js";

const skip = needsSandbox || (process.getuid?.() !== 0 && "needs root, to make mounts");

/** Root runs `mounting`, with a /var/tmp of its own, and then the user runs `script`. Gives the lines of output. */
function onDisks(t, mounting, script, user = users[0]) {
  const { root, home, env } = world(t, "", { user });
  writeFileSync(join(home, "script"), `sobre() { node "${bin("sobre")}" "$@"; }\n${script}`);
  const owner = `owner=$(stat -c %u:%g .); mount -t tmpfs none /var/tmp`;
  const line = `${owner}; ${mounting}; cd "${root}"; exec ${user.prefix.join(" ")} sh -e ~/script 2>&1`;
  const args = ["--mount", "--propagation", "private", "sh", "-ec", line];
  const { status, stdout, stderr } = spawnSync("unshare", args, { cwd: root, env, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout.trimEnd().split("\n");
}

const SMALL_ROOT = `mount -t tmpfs -o size=4M none "$PWD"; chown $owner "$PWD"`;
const sparse = (name, size) =>
  `printf start > ${name}; truncate -s 5000001 ${name}; printf middle >> ${name}; truncate -s ${size} ${name}; chmod 640 ${name}`;

for (const user of users) {
  const options = { skip: skip || user.skip };

  test(`holes stay holes on the way to the root, to the vault and back, for ${user.name}`, options, (t) => {
    const look = `echo $(cksum small large) $(stat -c %a small large)`;
    const make = `${sparse("small", "20M")}; ${sparse("large", "70M")}`;
    const [direct, applied, undone, vault] = onDisks(
      t,
      SMALL_ROOT,
      `${make}; ${look}; rm small large
      sobre exec --yes --quiet -- sh -ec '${make}' > /dev/null; ${look}
      sobre exec --yes --quiet --operation-id key -- rm small large > /dev/null
      kept=$(du -sk ~/.local/state/sobre/*/vaults | cut -f 1)
      sobre operations undo key --yes --quiet > /dev/null; ${look}; echo $kept`,
      user,
    );
    assert.deepEqual([applied, undone], [direct, direct]);
    assert.ok(Number(vault) < 1024, vault);
  });

  test(`a disk inside a temporary folder hides nothing, and keeps no write, for ${user.name}`, options, (t) => {
    const mounting = `cd /var/tmp; mkdir -p beside deep/disk; mount -t tmpfs none deep/disk; mkfifo pipe
      for file in top beside/a deep/b deep/disk/c; do echo $file > $file; done
      head -c 2M /dev/urandom > large; ln -s top link; chown -Rh $owner ./*`;
    const files = "top link beside/a deep/b deep/disk/c";
    const said = onDisks(
      t,
      mounting,
      `sobre exec --dry-run --json -- sh -ec 'cd /var/tmp; cat ${files}; cksum large
        for file in top beside/a deep/disk/c new; do echo changed >> $file; done; rm deep/b'
      cd /var/tmp; cat ${files}; cksum large; test ! -e new`,
      user,
    );
    const { data, error, warnings } = JSON.parse(said[0]);
    assert.equal(error, null, data?.stderr);
    assert.deepEqual(said.slice(1, -1), ["top", "top", "beside/a", "deep/b", "deep/disk/c"]);
    assert.deepEqual(data.stdout.trimEnd().split("\n"), said.slice(1));
    assert.deepEqual(warnings[0].match(/(?<=\/var\/tmp\/)[\w/]+/g).sort(), ["beside/a", "deep/disk/c", "new", "top"]);
  });

  test(
    `a disk inside the cache shows no credential, in a sandbox that stages nothing too, for ${user.name}`,
    options,
    (t) => {
      const mounting = `mkdir -p ~/.cache/huggingface/disk; cd ~/.cache/huggingface; mount -t tmpfs none disk
      echo secret > token; echo a > a; echo b > disk/b; ln -s a link; chown -Rh $owner ~/.cache`;
      const line = "cd ~/.cache/huggingface; touch new disk/new; cat token link disk/b";
      const confined = `import { runConfined } from "sobre/sandbox";
      await runConfined(["sh", "-ec", process.argv[1]], { onOutput: (chunk) => void process.stdout.write(chunk) })`;
      const [staged, ...plain] = onDisks(
        t,
        mounting,
        `sobre exec --dry-run --json -- sh -ec '${line}'
      cd "${project}"; node --input-type=module -e '${confined}' '${line}'; find ~/.cache -name new`,
        user,
      );
      assert.deepEqual([JSON.parse(staged).data.stdout, plain], ["a\nb\n", ["a", "b"]]);
    },
  );
}

test("a user can write in their own temporary folders below root's, and not in root's", {
  skip: skip || users.at(-1).skip,
}, (t) => {
  const mine = "theirs/deeper/mine theirs/deeper/mine/theirs/mine unlisted/mine";
  const [answer, ...left] = onDisks(
    t,
    `cd /var/tmp; mkdir -p ${mine} open; chmod 1733 open; chmod 711 unlisted; chown $owner ${mine}`,
    `TMPDIR=/var/tmp/unlisted/mine sobre exec --dry-run --json -- sh -ec 'cd /var/tmp
      for folder in ${mine} open; do echo written > $folder/new; cat $folder/new; done
      touch theirs/new 2> /dev/null || echo refused'
    for folder in ${mine} open; do test ! -e /var/tmp/$folder/new || echo $folder; done`,
    users.at(-1),
  );
  assert.deepEqual([JSON.parse(answer).data.stdout, left], [`${"written\n".repeat(4)}refused\n`, []]);
});

test("a dry run sees what will not fit, and a refusal names no operation", { skip }, (t) => {
  const fill = "sh -c 'head -c 5M /dev/urandom > large'";
  const said = onDisks(
    t,
    SMALL_ROOT,
    `sobre exec --dry-run --json -- ${fill} || true
    sobre exec --yes --json --operation-id refused -- ${fill} || true
    head -c 3M /dev/urandom > old; sobre exec --yes --quiet --operation-id key -- rm old > /dev/null
    head -c 3M /dev/urandom > later
    sobre operations undo key --json --dry-run || true
    sobre operations undo key --json --yes || true
    sobre operations list --json
    rm later; sobre operations undo key --yes --quiet > /dev/null; ls -A
    sobre exec --yes --operation-id refused -- ${fill} || true
    sobre exec --yes --operation-id refused --root missing -- true || true`,
  );
  const [dry, real, dryUndo, undo] = said.slice(0, 4).map((line) => JSON.parse(line));
  for (const { error } of [dry, real, dryUndo, undo]) {
    assert.deepEqual([error.code, /Free some space/.test(error.hint)], ["DISK_FULL", true]);
  }
  assert.equal(real.meta.operationId, undefined);
  assert.deepEqual([said[4].match(/(?<="status":")[\w-]+/g), said[5]], [["completed"], "old"]);
  assert.doesNotMatch(said.slice(6).join("\n"), /Operation: refused/);
});

test("a full cache names the folder in which files are staged", { skip }, (t) => {
  const [answer] = onDisks(
    t,
    "mkdir ~/.cache; mount -t tmpfs -o size=2M none ~/.cache",
    "sobre exec --dry-run --json -- sh -c 'head -c 3M /dev/zero > a' || true",
  );
  assert.match(JSON.parse(answer).error.hint, /\/\.cache\/sobre\/stages\./);
});

test("a file step keeps holes when it moves a file to another disk, and sees what will not fit", { skip }, (t) => {
  const mover = `import { mutation, tool } from "sobre";
    import { filePlan, fileSteps } from "sobre/files";
    import * as v from "valibot";
    const plan = (_input, ctx) => [filePlan(ctx).move(process.env.FROM, process.env.TO)];
    const move = mutation({ ...fileSteps, summary: "Move", output: v.object({}), plan });
    await tool({ name: "mover", version: "1.0.0", commands: { move } }).main();`;
  const [before, after, refusal] = onDisks(
    t,
    SMALL_ROOT,
    `export FROM=~/file TO=$PWD/file; cd "${project}"
    move() { node --input-type=module -e '${mover}' -- mover move --json "$@"; }
    ${sparse("$FROM", "20M")}; cksum < $FROM; move > /dev/null; cksum < $TO; rm $TO
    head -c 5M /dev/urandom > $FROM; move --dry-run || true`,
  );
  assert.deepEqual([after, JSON.parse(refusal).error.code], [before, "DISK_FULL"]);
});
