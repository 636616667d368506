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

test("a write that a full cache cut short is never applied", { skip }, (t) => {
  const said = inNamespace(
    t,
    `mkdir ~/.cache; mount -t tmpfs -o size=2M none ~/.cache; confined 'head -c 3M /dev/zero > a; echo done'`,
  );
  assert.match(said, /cache folder is full/);
});

test("a shared folder keeps its group, and another user's file its owner", {
  skip: skip || users.at(-1).skip,
}, async (t) => {
  const nobody = users.at(-1);
  const prefix = nobody.prefix.map((word) => (word === "--clear-groups" ? "--groups=4400" : word));
  const { exec, root, shell } = world(t, "mkdir shared", { user: { ...nobody, prefix } });
  spawnSync("sh", ["-ec", "chgrp 4400 shared; chmod 2775 shared; echo 1 > theirs; chmod 666 theirs"], { cwd: root });
  assert.deepEqual((await exec("echo x > shared/new")).data.changes, [{ path: "shared/new", kind: "create" }]);
  assert.equal((await exec("echo 2 >> theirs")).error?.code, "UNSAFE_CHANGE");
  assert.equal(shell("stat -c '%a %g' shared; stat -c %g shared/new theirs").stdout, "2775 4400\n4400\n0\n");
});
