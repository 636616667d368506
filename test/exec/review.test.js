import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runStaged } from "sobre/sandbox";
import { bin } from "../support/process.js";
import { AGE, needsSandbox, users, world } from "./world.js";

const skip = needsSandbox;
const expecting = ({ meta }) => ["--expect-plan", meta.planDigest];

test("a dry run lists every change, touches nothing and has a stable digest", { skip }, async (t) => {
  const { exec, tree, home } = world(t, `mkdir d; echo 1 > a; echo 2 > b; echo 3 > c; echo 4 > d/e; ${AGE}`);
  const before = tree({ exact: true });
  const script = "echo out; echo err >&2; echo more >> a; rm b; mkdir n; mv c n; mv d f";
  const [first, second] = [await exec(script, ["--dry-run"]), await exec(script, ["--dry-run"])];
  assert.deepEqual(first.data, {
    ...{ dryRun: true, exitCode: 0, stdout: "out\n", stderr: "err\n" },
    changes: [
      { path: "a", kind: "modify" },
      { path: "b", kind: "delete" },
      { path: "f", kind: "rename", from: "d", type: "folder" },
      { path: "n", kind: "create", type: "folder" },
      { path: "n/c", kind: "rename", from: "c" },
    ],
    previews: [{ path: "a", diff: "@@ -1,1 +1,2 @@\n 1\n+more" }],
  });
  assert.equal(first.meta.planDigest, second.meta.planDigest);
  assert.deepEqual([tree({ exact: true }), readdirSync(home)], [before, [".cache"]]);
  assert.equal(statSync(join(home, ".cache/sobre/stages")).mode & 0o077, 0);
});

test("--expect-plan applies the reviewed bytes, which stay out of the journal", { skip }, async (t) => {
  const { exec, root, home, sobre } = world(t, "seq 1000 > old");
  const script = "od -An -N16 -tx8 /dev/urandom | tr -d ' ' > random; rm old";
  const [reviewed] = [await exec(script, ["--dry-run"]), await exec(script, ["--dry-run"])];
  const flags = [...expecting(reviewed), "--operation-id", "monday"];
  assert.equal((await exec(script, flags)).error, null);
  const bytes = readFileSync(join(root, "random"), "utf8").trim();
  assert.equal(`+${bytes}`, reviewed.data.previews[0].diff);
  assert.ok(!readFileSync(join(home, ".local/state/sobre/sobre/operations.db")).includes(bytes));
  assert.equal((await exec(script, flags)).meta.replayed, true);
  assert.ok((await sobre(["operations", "list"])).data.items[0].vaultBytes >= 3893);
});

test("a change since the review is PLAN_CHANGED, unless the plan does not touch it", { skip }, async (t) => {
  const script = "echo new >> d/a; echo new > d/b; rm -r gone";
  const meddlings = {
    "cp -p d/a ../a; echo OLD > d/a; touch -r ../a d/a": "PLAN_CHANGED",
    "echo mine > d/b": "PLAN_CHANGED",
    "echo mine > gone/deep/more": "PLAN_CHANGED",
    "mv d ../outside; ln -s ../outside d": "PLAN_CHANGED",
    "echo forged > $(echo ~/.cache/sobre/stages/*/0)": "PLAN_CHANGED",
    "echo mine > d/other": undefined,
  };
  for (const [meddling, code] of Object.entries(meddlings)) {
    const { exec, shell, tree } = world(t, "mkdir -p d gone/deep; echo old > d/a");
    const reviewed = await exec(script, ["--dry-run"]);
    assert.equal(shell(meddling).status, 0);
    const before = tree();
    assert.equal((await exec(script, expecting(reviewed))).error?.code, code, meddling);
    if (code) assert.deepEqual(tree(), before);
  }
});

test("a digest serves only its own command line, and only for a day", { skip }, async (t) => {
  const { exec, home } = world(t);
  const reviewed = await exec("echo 1 > a", ["--dry-run"]);
  assert.equal((await exec("echo 2 > a", expecting(reviewed))).error.code, "PLAN_CHANGED");
  const stages = join(home, ".cache/sobre/stages");
  for (const name of readdirSync(stages)) utimesSync(join(stages, name), 0, 0);
  assert.equal((await exec("echo 1 > a", expecting(reviewed))).error.code, "PLAN_CHANGED");
  assert.equal((await exec("echo 1 > a", [])).error.code, "CONFIRMATION_REQUIRED");
  assert.deepEqual(readdirSync(stages), []);
});

test("a failure or a set-uid file applies nothing, and no change needs no approval", { skip }, async (t) => {
  const { exec, root } = world(t);
  const { code, error, data } = await exec("echo x > a; echo why >&2; exit 7", ["--dry-run"]);
  assert.deepEqual(
    [code, error.code, data],
    [4, "COMMAND_FAILED", { dryRun: true, exitCode: 7, stdout: "", stderr: "why\n", changes: [] }],
  );
  assert.equal((await exec("echo x > a; false")).error.code, "COMMAND_FAILED");
  assert.equal((await exec("mkdir d; echo x > d/a; chmod u+s d/a")).error.code, "UNSAFE_CHANGE");
  assert.deepEqual([(await exec("echo x > a; rm a", [])).error, readdirSync(root)], [null, []]);
});

test("undo refuses to destroy later work", { skip }, async (t) => {
  for (const later of ["cp -p d/a ../a; echo NEW > d/a; touch -r ../a d/a", "echo mine > d/more", "echo mine > old"]) {
    const { exec, undo, shell, tree } = world(t, "echo old > old");
    const applied = await exec("mkdir d; echo new > d/a; rm old");
    shell(later);
    const before = tree();
    assert.deepEqual([(await undo(applied)).error?.code, tree()], ["STEP_CONFLICT", before], later);
  }
});

test("the text folds bulk, and never folds or cuts what runs later", { skip }, async (t) => {
  const { launchSobre } = world(t, "mkdir -p .git/hooks");
  const script = `mkdir node_modules; for n in $(seq 60); do touch node_modules/$n .git/o$n; echo $n > f$n; done
    seq 500 | tee .git/hooks/pre-push > a; printf '\\033[2J' > b`;
  const { stdout } = await launchSobre(["exec", "--dry-run", "--", "sh", "-ec", script]).done;
  assert.match(stdout, /node_modules\/.*\n.*60 created/);
  assert.match(stdout, /^a\n(?: {2}\+\d+\n){40} {2}… 460 more lines/m);
  assert.match(stdout, /^\.git\/hooks\/pre-push {2}can make code run later\n(?: {2}\+\d+\n){500}/m);
  assert.ok(!stdout.includes("\u001b"));
});

test("a cache folder that cannot be used is named as the cause", { skip }, async (t) => {
  const { exec } = world(t, "touch ~/.cache");
  const { error } = await exec("echo x > a");
  assert.equal(error.code, "STAGE_FAILED");
  assert.match(error.hint, /\/\.cache\/sobre\/stages\b.*XDG_CACHE_HOME/);
});

test("a file that is only touched, and a command line in one word, are explained", { skip }, async (t) => {
  const { exec, sobre } = world(t, `echo 1 > a; ${AGE}`);
  assert.deepEqual((await exec("touch a", ["--dry-run"])).data.previews, [{ path: "a", note: "same content" }]);
  assert.match((await sobre(["exec", "--dry-run", "--", "rm *"])).error.hint, /sh -c/);
});

test("a move to a folder that is thrown away is refused, and what else is left there is named", { skip }, async (t) => {
  const { exec, tree } = world(t, `mkdir d ~/.cache; echo 1 > a; echo 2 > d/b; touch empty; ${AGE}`);
  const before = tree();
  for (const script of [
    "mv a /tmp/sobre-a",
    "mv d ~/.cache/",
    "mv empty /dev/shm/",
    "cp -a d /var/tmp/sobre-d; rm -r d",
  ]) {
    const { code, error } = await exec(script);
    assert.deepEqual([code, error.code, tree()], [3, "UNSAFE_CHANGE", before], script);
    assert.match(error.message, /moved (?:a|d\/b|empty) to [/~].*thrown away/);
  }
  assert.deepEqual([(await exec("mv a /dev/sobre-a")).error.code, tree()], ["COMMAND_FAILED", before]);
  const archive = "tar -cf /tmp/sobre-d.tar d; rm -r d";
  const reviewed = await exec(archive, ["--dry-run"]);
  for (const { warnings } of [reviewed, await exec(archive, expecting(reviewed))]) {
    assert.match(warnings.join(), /^NOT_KEPT: .*: \/tmp\/sobre-d\.tar$/);
  }
  const { error, warnings } = await exec("t=$(mktemp); mv a $t; tr 1 3 < $t > c; rm $t");
  assert.deepEqual([error, warnings], [null, []]);
});

test("git status changes nothing: it needs no approval, and stops neither an apply nor an undo", {
  skip,
}, async (t) => {
  const refresh = "touch a; git status -s";
  for (const [format, version] of [
    ["sha1", 2],
    ["sha256", 4],
  ]) {
    const { exec, undo, shell } = world(
      t,
      `git init -q --object-format=${format}; git config user.name Test; git config user.email test@example.com
      echo 1 | tee a b; git add .; git commit -qm first; echo 2 | tee b c d; git add -N d; git update-index --index-version ${version}; ${AGE}`,
    );
    assert.deepEqual((await exec("git status", [])).data?.changes, []);
    const script = "git commit -qm second b; git init -q inner; echo 1 > inner/a; git -C inner add a";
    const reviewed = await exec(script, ["--dry-run"]);
    shell(refresh);
    const applied = await exec(script, expecting(reviewed));
    assert.equal(applied.error, null);
    shell(`${refresh}; git -C inner status`);
    assert.equal((await undo(applied)).error, null);
    assert.equal(shell("git log --format=%s; git status -s").stdout, "first\n M b\n A d\n?? c\n");

    const again = await exec(script, ["--dry-run"]);
    shell("git add c");
    assert.equal((await exec(script, expecting(again))).error?.code, "PLAN_CHANGED");
  }
});

test("files keep their own extended attributes and gain none, on any filesystem", { skip }, async (t) => {
  const python = (code) => `python3 -c 'import os, glob; ${code}'`;
  const list = python('print([(path, os.listxattr(path)) for path in sorted(glob.glob("**", recursive=True))])');
  const tag = python('[os.setxattr(path, "user.tag", b"red") for path in "abc"]');
  for (const options of [{}, { parent: "/dev/shm" }]) {
    const [direct, ours] = [0, 1].map(() => world(t, "echo 1 | tee a b c d e; mkdir f", options));
    if (direct.shell(tag).status !== 0) continue;
    const before = ours.shell(`${tag}; ${list}`).stdout;
    const mark = (path) => python(`os.setxattr("${path}", "user.mark", b"1")`);
    assert.equal((await ours.exec(mark("f"))).error?.code, "UNSAFE_CHANGE");
    const script = `echo 2 >> a; mkdir n; echo 2 >> b; mv b n; rm c d; mkdir d; chmod 444 a; ${mark("e")}`;
    const applied = await ours.exec(script);
    assert.equal(ours.shell(list).stdout, direct.shell(`${script}; ${list}`).stdout);
    assert.deepEqual([(await ours.undo(applied)).error, ours.shell(list).stdout], [null, before]);
  }
});

test("a command gets the stdin that --stdin names, and a pipe that it does not get is pointed out", { skip }, (t) => {
  const { shell, root } = world(t);
  const exec = (flags) => `echo piped | "${process.execPath}" "${bin("sobre")}" exec ${flags} -- tee a`;
  assert.match(shell(exec("--dry-run")).stderr, /add --stdin \/dev\/stdin/);
  const { meta } = JSON.parse(shell(exec("--dry-run --json --stdin /dev/stdin")).stdout);
  assert.equal(shell(exec(`--expect-plan ${meta.planDigest} --stdin /dev/stdin`)).stderr.includes("error"), false);
  assert.equal(readFileSync(join(root, "a"), "utf8"), "piped\n");
  assert.match(shell(`echo secret > ~/.netrc; ${exec("--dry-run --stdin ~/.netrc")}`).stderr, /holds credentials/);
});

test("a vault with read-only folders in it can be pruned", { skip: users.at(-1).skip }, async (t) => {
  const { exec, sobre, shell } = world(t, "mkdir -p d/e; touch d/e/a; chmod -R a-w d", { user: users.at(-1) });
  assert.equal((await exec("chmod -R u+w d; rm -r d")).error, null);
  assert.equal((await sobre(["operations", "prune", "--older-than", "0s", "--yes"])).error, null);
  assert.equal(shell("find ~/.local -name a").stdout, "");
});

test("a new file inherits the root's access list", { skip: users.at(-1).skip }, async (t) => {
  // The owner, user 1, the group, the mask and others, as the kernel stores a list.
  const list = "02000000 01000700ffffffff 0200070001000000 04000500ffffffff 10000700ffffffff 20000500ffffffff";
  const { exec, shell } = world(t, "", { user: users.at(-1) });
  const set = shell(`python3 -c 'import os; os.setxattr(".", "system.posix_acl_default", bytes.fromhex("${list}"))'`);
  if (set.status !== 0) return t.skip("needs access lists");
  assert.equal((await exec("touch staged")).error, null);
  const read = (name) => shell(`python3 -c 'import os; print(os.getxattr("${name}", "system.posix_acl_access"))'`);
  shell("touch direct");
  assert.deepEqual([read("staged").status, read("staged").stdout], [0, read("direct").stdout]);
});

test("a rename over a file says that it replaces it", { skip }, async (t) => {
  const { exec } = world(t, "echo 1 > a; echo 22 > b");
  const { data } = await exec("mv a b", ["--dry-run"]);
  assert.deepEqual(data.changes, [{ path: "b", kind: "rename", from: "a", replaces: true }]);
});

test("a file that is deleted while the command changes it does not come back", { skip }, async (t) => {
  for (const change of ["echo 2 >> d/a", "sed -i s/1/2/ d/a", "cat d/a > b; mv b d/a"]) {
    for (const method of [undefined, "copy"]) {
      const { root, home } = world(t, "mkdir d; echo 1 > d/a");
      const options = { root, cwd: root, folder: join(home, "stage"), maxBytes: 1e6, method };
      // The clock of a filesystem moves in ticks.
      const script = `test -e d/a || exit 0; ${change}; sleep 0.05; echo written`;
      const onOutput = () => rmSync(join(root, "d/a"));
      const { differences } = await runStaged(["sh", "-c", script], { ...options, onOutput });
      // An overlay's run is thrown away, and the second finds no file.
      const found = differences.filter(({ path }) => path === "d/a").map(({ vanished }) => vanished);
      assert.deepEqual(found, method ? [true] : [], change);
    }
  }
});

test("a file that is edited and then moved to a temporary folder is not lost", { skip }, async (t) => {
  const { exec, tree } = world(t, "mkdir d; echo 1 > 'añ \"o'; echo 1 > d/b");
  const before = tree();
  for (const [script, ...flags] of [
    ["echo 2 | tee -a a*; mv a* /tmp/sobre-other"],
    ["sed -i s/1/2/ d/b; mv d/b /tmp/"],
    ["echo 2 > d/b; mv d /var/tmp/sobre-d"],
    ["echo 2 > d/b; mv d/b /tmp/", "--network"],
  ]) {
    assert.deepEqual(
      [(await exec(script, ["--yes", ...flags])).error?.code, tree()],
      ["UNSAFE_CHANGE", before],
      script,
    );
  }
  assert.equal((await exec("rm d/b; echo other > /tmp/b")).error, null);
});

test("a variable that is passed on by name is neither shown nor stored", { skip }, async (t) => {
  const { exec, root, shell } = world(t);
  const env = { TOKEN: "hunter2-hunter2", CI: "true" };
  const script = 'echo "$TOKEN $CI" | tee kept; printf %s "$TOKEN" | base64 >&2';
  const flags = ["--env", "TOKEN", "--env", "CI"];
  const reviewed = await exec(script, ["--dry-run", ...flags], { env });
  const failed = await exec(`${script}; false`, ["--yes", ...flags], { env });
  const applied = await exec(script, [...expecting(reviewed), ...flags], { env });
  assert.equal(applied.data.stdout, "[redacted] true\n");
  assert.doesNotMatch(JSON.stringify([reviewed, failed, applied]), /hunter2|aHVudGVy/);
  assert.equal(shell("grep -rl hunter2 ~").stdout, "");
  assert.equal(readFileSync(join(root, "kept"), "utf8"), "hunter2-hunter2 true\n");
});

for (const [variable, shown] of [
  ["API_TOKEN=hunter2-hunter2", "[redacted]"],
  ["db_pass=hunter2-hunter2", "[redacted]"],
  ["DATABASE_URL=postgres://app:hunter2@db/shop", "postgres://app:[redacted]@db/shop"],
]) {
  test(`the secret in --env ${variable} is neither shown nor stored`, { skip }, async (t) => {
    const { exec, root, shell, undo } = world(t);
    const [name, value] = variable.split("=");
    const script = `echo "$${name} $GIT_AUTHOR_NAME" | tee kept`;
    const flags = ["--env", variable, "--env", "GIT_AUTHOR_NAME=Release Robot"];
    const reviewed = await exec(script, ["--dry-run", ...flags]);
    const apply = (given) => exec(script, [...expecting(reviewed), "--operation-id", "key", ...given]);
    const applied = await apply(flags);
    assert.equal(applied.data.stdout, `${shown} Release Robot\n`);
    assert.doesNotMatch(JSON.stringify([reviewed, applied]), /hunter2/);
    assert.equal(shell("grep -rl hunter2 ~").stdout, "");
    assert.equal(readFileSync(join(root, "kept"), "utf8"), `${value} Release Robot\n`);

    assert.equal((await apply(flags)).meta.replayed, true);
    assert.equal((await apply(flags.map((flag) => flag.replace("2", "3")))).error.code, "OPERATION_ID_REUSED");
    assert.equal((await undo(applied)).error, null);
    assert.deepEqual(readdirSync(root), []);
  });
}

test("undo can remove a path that is named after a variable that looks secret", { skip }, async (t) => {
  const { exec, root, undo } = world(t);
  const applied = await exec('mkdir "$CACHE_KEY"', ["--yes", "--env", "CACHE_KEY=release-1"]);
  assert.deepEqual(applied.data.changes, [{ path: "release-1", kind: "create", type: "folder" }]);
  assert.equal((await undo(applied)).error, null);
  assert.deepEqual(readdirSync(root), []);
});

test("git finds a repository above the root", { skip }, async (t) => {
  const { exec, root } = world(t, "git init -q; mkdir sub; echo 1 > sub/a; git add .");
  const { data } = await exec("git ls-files > list", ["--yes"], { cwd: join(root, "sub") });
  assert.deepEqual([data.exitCode, readFileSync(join(root, "sub/list"), "utf8")], [0, "a\n"]);
});

test("what a command leaves in the background may finish, or is said to have been ended", { skip }, async (t) => {
  const { exec } = world(t);
  const brief = await exec("(sleep 0.2; echo late > a) &");
  assert.deepEqual([brief.data.changes, brief.warnings], [[{ path: "a", kind: "create" }], []]);
  const script = "echo 1 > b; sleep 600 &";
  const reviewed = await exec(script, ["--dry-run"]);
  for (const { warnings } of [reviewed, await exec(script, expecting(reviewed))]) {
    assert.match(warnings.join(), /^LEFT_RUNNING: /);
  }
  const { data } = await exec("kill -9 $$");
  assert.deepEqual([data.exitCode, data.stderr], [137, ""]);
});
