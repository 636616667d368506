import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { AWKWARD, byPath, GIT_SET_UP, needsProgram, wrapped } from "./support.js";

describe("the git adapter", { skip: needsProgram("git"), concurrency: 2 }, () => {
  test("an empty repository gives empty lists, and another folder an error", async (t) => {
    const { items, call, home } = wrapped(t, "git", GIT_SET_UP);
    for (const command of ["status", "log", "diff", "branches"]) assert.deepEqual(await items([command]), []);
    for (const command of ["status", "diff"]) {
      const { code, error } = await call([command], { cwd: home });
      assert.deepEqual([code, error.code], [3, "NOT_A_REPOSITORY"]);
    }
    assert.equal((await call(["show", "nothing"])).error.code, "UNKNOWN_REVISION");
  });

  test("awkward names, renames, binary files and look-alike text come through exactly", async (t) => {
    const { items, data, write, shell, root } = wrapped(t, "git", GIT_SET_UP);
    const lookAlike = "diff --git x x\nrename to y\ncommit 1\r\n++ plus\n";
    for (const name of AWKWARD) write(name, `${name}\n`);
    write("look", lookAlike);
    write("image", Buffer.of(0, 1));
    writeFileSync(Buffer.from(`${root}/bad\xff`, "latin1"), "bad");
    const names = [...AWKWARD, "look", "image", "bad\\xff"].sort();
    assert.deepEqual(Object.keys(byPath(await items(["status"]))).sort(), names);

    const message = `First\n\n${lookAlike.replace("\r", "")}  indented`;
    shell(`git add .; git commit -qm '${message}'`);
    const shown = await data(["show"]);
    assert.deepEqual([shown.message, shown.author, shown.parents], [message, "Tester", []]);
    const files = byPath(shown.files);
    assert.deepEqual(Object.keys(files).sort(), names);
    assert.equal(files.look.patch, `@@ -0,0 +1,4 @@\n${lookAlike.replace(/.+\r?\n/g, "+$&")}`);
    assert.deepEqual([files.look.added, files.look.change, files.image.binary], [4, "added", true]);

    shell(`git mv 'a -> b' 'c "d"'; git rm -q 'a b'; chmod +x ./-n; printf '\\0\\2' > image`);
    assert.deepEqual(byPath(await items(["status"])), {
      "-n": { unstaged: "modified" },
      "a b": { staged: "deleted" },
      'c "d"': { staged: "renamed", from: "a -> b" },
      image: { unstaged: "modified" },
    });
    const changes = byPath(await items(["diff", "--from", "HEAD"]));
    assert.deepEqual(changes['c "d"'], { change: "renamed", from: "a -> b", binary: false, added: 0, removed: 0 });
    assert.deepEqual([changes["a b"].change, changes["-n"].mode, changes.image.binary], ["deleted", "100755", true]);
    assert.deepEqual(await items(["diff", "--from", "HEAD", "*"]), []);
    const blamed = await items(["blame", "look"]);
    assert.equal(blamed.map(({ text }) => `${text}\n`).join(""), lookAlike);
    assert.deepEqual([blamed[3].line, blamed[3].hash, blamed[3].subject], [4, shown.hash, "First"]);
    assert.equal((await items(["log", "--", ":top"]))[0].subject, "First");
  });

  test("a conflict, a merge and an upstream are reported", async (t) => {
    const { items, data, shell } = wrapped(
      t,
      "git",
      `${GIT_SET_UP}; echo 0 > f; git add f; git commit -qm zero; git switch -qc side -t main; echo 1 > f; git commit -qam one
       git switch -q main; echo 2 > f; git commit -qam two; git merge side || true`,
    );
    assert.deepEqual(await items(["status"]), [{ path: "f", unstaged: "unmerged" }]);
    assert.deepEqual(
      (await items(["diff"])).map(({ path, change }) => [path, change]),
      [["f", "unmerged"]],
    );
    const [main, side] = await items(["branches"]);
    assert.deepEqual([main.current, side.current, side.upstream, side.ahead, side.behind], [true, false, "main", 1, 1]);
    shell("echo 3 > f; git commit -qam merged");
    const merge = await data(["show"]);
    assert.deepEqual([merge.parents, merge.files[0].patch], [[main.hash, side.hash], "@@ -1 +1 @@\n-2\n+3\n"]);
  });

  test("a read runs no program that the repository names, and writes through no option", async (t) => {
    // The sandbox would discard a file, so the program leaves its mark on stderr, which would be a warning.
    const { data, call, root, shell } = wrapped(
      t,
      "git",
      `${GIT_SET_UP}; echo one > f; git add f; git commit -qm one; echo two > f
       printf '#!/bin/sh\\necho RAN >&2\\n' > .git/hooks/post-index-change; chmod +x .git/hooks/post-index-change
       echo '* filter=a=b diff=x' > .git/info/attributes
       for key in core.fsmonitor core.pager diff.external diff.x.textconv diff.x.command filter.a=b.clean
       do git config $key "$PWD/.git/hooks/post-index-change"; done; git config filter.a=b.required true`,
    );
    assert.match(shell("git diff 2>&1 || true"), /RAN/);
    for (const command of ["status", "log", "show"]) await data([command]);
    assert.deepEqual((await data(["blame", "f"])).items, [{ line: 1, text: "two" }]);
    assert.equal((await data(["diff"])).items[0].patch, "@@ -1 +1 @@\n-one\n+two\n");
    for (const args of [
      ["diff", "--from=--output=out"],
      ["show", "--", "--output=out"],
    ]) {
      assert.equal((await call(args)).error.code, "INVALID_ARGUMENTS");
    }
    assert.equal(existsSync(join(root, "out")), false);
  });

  test("add, commit, switch and restore are previewed, applied and undone, from a subfolder too", async (t) => {
    const { call, data, undo, shell, root, tree } = wrapped(
      t,
      "git",
      `${GIT_SET_UP}; git commit -q --allow-empty -m zero; mkdir sub; echo one > sub/-f`,
    );
    const inSub = { cwd: join(root, "sub") };
    const before = tree();
    const plan = await data(["add", "--dry-run", "--", "-f"], inSub);
    assert.ok(plan.changes.some(({ path }) => path === ".git/index"));
    assert.deepEqual(tree(), before);
    await data(["add", "--", "-f"], inSub);
    const commit = await call(["commit", "--message=--amend"], inSub);
    assert.equal(shell("git log --format=%s"), "--amend\nzero\n");
    assert.equal((await undo(commit)).error, null);
    assert.equal(shell("git fsck; git log --format=%s; git status --short"), "zero\nA  sub/-f\n");

    await data(["switch", "--create", "draft"]);
    assert.equal(shell("git branch --show-current; echo edited > sub/-f"), "draft\n");
    assert.equal((await call(["restore", "sub"])).error.code, "CONFIRMATION_REQUIRED");
    const restore = await call(["restore", "sub", "--yes"]);
    assert.equal(readFileSync(join(root, "sub/-f"), "utf8"), "one\n");
    await undo(restore);
    assert.equal(readFileSync(join(root, "sub/-f"), "utf8"), "edited\n");
    assert.equal((await call(["add", "absent"])).error.code, "UNKNOWN_PATH");
  });
});
