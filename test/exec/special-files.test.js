// Each test puts a /dev or a /run of its own in a private mount namespace, so the machine's are never touched.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bin } from "../support/process.js";
import { needsSandbox, users, world } from "./world.js";

const skip = needsSandbox || (process.getuid?.() !== 0 && "needs root, to make devices and mounts");

/** Runs `script` in a new mount namespace. There, `confined LINE` prints what the line prints in the sandbox. */
function inNamespace(t, script) {
  const { root, home, env } = world(t);
  const confined = `confined() { "${process.execPath}" "${bin("sobre")}" exec --dry-run --json -- sh -c "$1" |
    "${process.execPath}" -e 'const { data, error } = JSON.parse(fs.readFileSync(0)); process.stdout.write(data?.stdout ?? error.message)'; }`;
  writeFileSync(join(home, "script"), `${confined}\n${script}`);
  const args = ["--mount", "--propagation", "private", "sh", "-e", join(home, "script")];
  const { status, stdout, stderr } = spawnSync("unshare", args, { cwd: root, env, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return stdout;
}

test("root can use a device but not change it, by its own name or as a hidden file", { skip }, (t) => {
  const said = inNamespace(
    t,
    `mount -t tmpfs none /dev
    for node in "null c 1 3" "zero c 1 5" "full c 1 7" "random c 1 8" "urandom c 1 9" "tty c 5 0"; do mknod -m 666 /dev/$node; done
    # Some containers mount each device by itself.
    mknod -m 666 /dev/other c 1 5; mount --bind /dev/other /dev/zero
    echo secret > ~/.netrc
    confined 'for path in /dev/null /dev/zero ~/.netrc; do
        [ $(stat -c %d $path) = '$(stat -c %d /dev)' ] || exit 1
        chmod 600 $path; chown 1 $path; echo x > $path && echo written
      done'
    stat -c "%a %u" /dev/null /dev/zero
    touch /dev/still-writable`,
  );
  assert.equal(said, `${"written\n".repeat(3)}${"666 0\n".repeat(2)}`);
});

test("a pipe beside a mount point, or inside it, takes nothing from the sandbox", { skip }, (t) => {
  const said = inNamespace(
    t,
    `mount -t tmpfs none /run; mkdir /run/service; mount -t tmpfs none /run/service
    mkfifo /run/orders /run/service/orders; exec 7<> /run/orders 8<> /run/service/orders
    confined 'for pipe in /run/orders /run/service/orders; do (echo stop 1<> $pipe) || true; done; echo tried'
    for pipe in 7 8; do echo nothing >&$pipe; head -n 1 <&$pipe; done`,
  );
  assert.equal(said, "tried\nnothing\nnothing\n");
});

test("a write that a full cache cut short is never applied, even if the room is freed again", { skip }, (t) => {
  const said = inNamespace(
    t,
    `mkdir ~/.cache; mount -t tmpfs -o size=4M none ~/.cache
    confined 'head -c 5M /dev/zero > a; echo done'
    confined 'head -c 2M /dev/zero > b; head -c 3M /dev/zero > a; rm b'
    confined 'head -c 2M /dev/zero > b; head -c 3M /dev/zero > a 2> /dev/null; sleep 0.3; rm b'`,
  );
  assert.equal(said.match(/cache folder is full/g)?.length, 3, said);
});

test("a full state disk is named, and changes nothing", { skip }, (t) => {
  const said = inNamespace(
    t,
    `mkdir ~/small; mount -t tmpfs -o size=2M none ~/small; head -c 3M /dev/zero > a
    SOBRE_STATE=~/small "${process.execPath}" "${bin("sobre")}" exec --yes -- rm a 2>&1 || ls -A`,
  );
  assert.match(said, /DISK_FULL: There is no space for .*\/small\/vaults\/.*\na\n$/s);
});

const needsOthers = skip || users.at(-1).skip;

/** An ordinary user who is in the group 4400 too. Root runs `asRoot` in their root. */
function sharedWorld(t, setUp, asRoot) {
  const nobody = users.at(-1);
  const prefix = nobody.prefix.map((word) => (word === "--clear-groups" ? "--groups=4400" : word));
  const shared = world(t, setUp, { user: { ...nobody, prefix } });
  assert.equal(spawnSync("sh", ["-ec", asRoot], { cwd: shared.root }).status, 0);
  return shared;
}

test("a shared folder keeps its group, and takes even a write whose failure would be hidden", {
  skip: needsOthers,
}, async (t) => {
  const { exec, shell } = sharedWorld(t, "mkdir -p d/shared", "chgrp 4400 d/shared; chmod 2775 d/shared");
  const { data } = await exec("touch d/shared/new 2> /dev/null || true");
  assert.deepEqual(data.changes, [{ path: "d/shared/new", kind: "create" }]);
  assert.equal((await exec("mv d e; touch e/shared/more")).error, null);
  assert.equal(shell("cd e; stat -c '%a %g' shared; stat -c %g shared/*").stdout, "2775 4400\n4400\n4400\n");
});

test("another user's file never changes hands, and an unreadable one is never dropped", {
  skip: needsOthers,
}, async (t) => {
  const theirs = "echo 1 | tee open d/closed e/secret; chmod 666 open; chmod 444 d/closed; chmod 600 e/secret";
  const { exec, tree } = sharedWorld(t, "mkdir d e f", theirs);
  const before = tree();
  for (const script of [
    "(echo 2 >> open) 2> /dev/null || true",
    "mv d g",
    "mv f g; chmod u+w d/closed; echo 2 > d/closed",
    "mv e g",
  ]) {
    assert.deepEqual([(await exec(script)).error?.code, tree()], ["UNSAFE_CHANGE", before], script);
  }
  assert.equal((await exec("mv f g; rm -f d/closed")).error, null);
});

test("a shared folder that the command leaves alone costs no copy", { skip: needsOthers }, (t) => {
  const { shell } = sharedWorld(t, "mkdir shared", "chgrp 4400 shared");
  const filesystem = (script) =>
    shell(`node "${bin("sobre")}" exec --dry-run -- sh -c '${script}; stat -f -c %T .'`).stdout;
  assert.match(filesystem("touch a"), /overlay/);
  assert.match(filesystem("mkdir shared/a 2> /dev/null"), /^shared\/a\/ +created/m);
});
