// The shipped adapters but git's, each on the real program.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { until } from "../support/process.js";
import { NPM_SET_UP, registry } from "./registry.js";
import { AWKWARD, byPath, needsProgram, wrapped } from "./support.js";

describe("the shipped adapters", { concurrency: 2 }, () => {
  test("rg finds awkward names and patterns, and says what it could not read", {
    skip: needsProgram("rg"),
  }, async (t) => {
    const { items, call, write, root } = wrapped(t, "rg");
    assert.deepEqual(await items(["search", "x"]), []);
    for (const name of AWKWARD) write(name, "first\na --pre=x\r\n");
    write("binary", "\0--pre=x");
    writeFileSync(Buffer.from(`${root}/bad\xff`, "latin1"), Buffer.from("caf\xe9 --pre=x", "latin1"));
    const found = byPath(await items(["search", "--", "--pre=x"]));
    assert.deepEqual(Object.keys(found).sort(), [...AWKWARD, "bad\\xff"].map((name) => `./${name}`).sort());
    assert.deepEqual(found["./-n"], { line: 2, column: 3, text: "a --pre=x" });
    assert.equal(found["./bad\\xff"].text, "caf\\xe9 --pre=x");
    assert.deepEqual(await items(["files", "--glob", "new*", "--glob=-n"]), [
      { path: "./-n" },
      { path: "./new\nline" },
    ]);
    assert.deepEqual(await items(["search", "absent"]), []);
    assert.equal((await call(["search", "("])).code, 2);
    const partial = await call(["search", "first", "a b", "absent"]);
    assert.deepEqual([partial.code, partial.data.items.length], [5, 1]);
    assert.match(partial.warnings[0], /^NOT_ALL_READ: .*absent/);
  });

  test("rsync does what its dry run said, and nothing newer", { skip: needsProgram("rsync") }, async (t) => {
    const { call, data, write, shell, root } = wrapped(
      t,
      "rsync",
      "mkdir -p ./-from/empty; ln -s 'x -> y' ./-from/link",
    );
    for (const name of [...AWKWARD, "a|b"]) write(`-from/${name}`, Buffer.of(0, 255));
    const sync = (...flags) => ["sync", "--delete", ...flags, "--", "-from", "host:to/deep"];
    const plan = await call(sync("--dry-run"));
    const changes = byPath(plan.data.changes);
    assert.deepEqual(Object.keys(changes).sort(), [...AWKWARD, "a|b", "./", "empty/", "link"].sort());
    assert.deepEqual([changes.link.target, changes["-n"].size, readdirSync(root)], ["x -> y", 2, ["-from"]]);
    await data(sync("--expect-plan", plan.meta.planDigest));
    shell("diff -r --no-dereference ./-from ./host:to/deep");
    assert.deepEqual((await data(sync("--yes"))).changes, []);

    shell("mv ./-from/-n ./-from/renamed");
    const rename = await call(sync("--dry-run"));
    assert.deepEqual(
      rename.data.changes.map(({ action, path }) => `${action} ${path}`),
      ["delete -n", "copy renamed"],
    );
    shell("cp -p ./-from/renamed stamp; printf xy > ./-from/renamed; touch -r stamp ./-from/renamed");
    assert.equal((await call(sync("--expect-plan", rename.meta.planDigest))).error.code, "PLAN_CHANGED");
    assert.ok(existsSync(join(root, "host:to/deep/-n")));
    assert.equal((await call(["sync", "absent", "to", "--yes"])).error.code, "NOT_A_FOLDER");
  });

  test("npm installs, lists, finds what is outdated, uninstalls and undoes", {
    skip: needsProgram("npm"),
  }, async (t) => {
    const { call, data, items, undo, home, root, tree } = wrapped(t, "npm", NPM_SET_UP);
    const { url, authorizations } = await registry(t);
    writeFileSync(join(home, ".npmrc"), `registry=${url}\n${url.slice(5)}:_authToken=example-token\n`);
    assert.deepEqual([await items(["ls"]), await items(["outdated"])], [[], []]);
    const before = tree();
    const plan = await call(["install", "@demo/pad@1.0.0", "--dry-run"]);
    assert.ok(plan.data.changes.some(({ path }) => path === "node_modules/@demo/pad/package.json"));
    assert.deepEqual([tree(), plan.data.stdout.trim()], [before, "added 1 package"]);
    await data(["install", "@demo/pad@1.0.0", "--expect-plan", plan.meta.planDigest]);
    assert.deepEqual([...authorizations], ["Bearer example-token"]);
    assert.equal(existsSync(join(root, "node_modules/@demo/pad/script-ran")), false);
    assert.deepEqual(await items(["ls"]), [{ name: "@demo/pad", version: "1.0.0", problems: [] }]);
    const [{ name, current, latest }] = await items(["outdated"]);
    assert.deepEqual([name, current, latest], ["@demo/pad", "1.0.0", "2.0.0"]);
    const removal = await call(["uninstall", "@demo/pad"]);
    assert.equal(existsSync(join(root, "node_modules/@demo/pad")), false);
    await undo(removal);
    assert.ok(existsSync(join(root, "node_modules/@demo/pad/package.json")));
    assert.equal((await call(["install", "absent"])).error.code, "UNKNOWN_PACKAGE");
    writeFileSync(join(root, "package.json"), '{"dependencies":{"absent":"1"}}');
    assert.match((await items(["ls"])).find(({ name }) => name === "absent").problems[0], /^missing/);
  });

  const withTofu = { skip: needsProgram("tofu") };

  test("tofu applies the saved plan that was reviewed, once", withTofu, async (t) => {
    const { call, data, write } = wrapped(t, "tofu");
    const resource = (name) => `resource "terraform_data" "${name}" {
      for_each = toset(["a \\"b\\"\\né"])
      input = sensitive(var.word)
    }
    variable "word" { default = "unspoken" }\n`;
    write("main.tf", resource("old"));
    assert.match((await data(["plan"])).stdout, /1 to add/);
    const review = await call(["apply", "--dry-run"]);
    assert.deepEqual(review.data.changes, [{ address: 'terraform_data.old["a \\"b\\"\\né"]', actions: ["create"] }]);
    await data(["plan", "--var", "word=other"]);
    assert.equal((await call(["apply", "--expect-plan", review.meta.planDigest])).error.code, "PLAN_CHANGED");
    assert.match((await data(["apply", "--yes"])).stdout, /1 added/);
    assert.equal((await call(["apply", "--yes"])).error.code, "PLAN_STALE");

    await data(["plan", "--var", "word=other"]);
    assert.deepEqual((await data(["apply", "--yes"])).changes, []);
    write("main.tf", `${resource("new")}moved {\nfrom = terraform_data.old\nto = terraform_data.new\n}`);
    await data(["plan", "--var", "word=other", "--out=-moved"]);
    assert.match((await data(["apply", "--dry-run", "--", "-moved"])).changes[0].from, /^terraform_data\.old/);
    assert.equal((await call(["apply", "absent", "--yes"])).error.code, "NO_SAVED_PLAN");
  });

  test("a saved plan that was cut short is in doubt, and is not applied again", withTofu, async (t) => {
    const { call, data, write, start, root } = wrapped(t, "tofu");
    write(
      "main.tf",
      `resource "terraform_data" "a" {\nprovisioner "local-exec" { command = "echo ran >> log; sleep 600" }\n}`,
    );
    await data(["plan"]);
    const apply = ["apply", "--yes", "--operation-id", "one"];
    const { child, done } = start(apply);
    await until(() => existsSync(join(root, "log")));
    child.kill("SIGKILL");
    await done;
    assert.equal((await call(apply)).error.code, "OPERATION_IN_DOUBT");
    assert.equal(readFileSync(join(root, "log"), "utf8"), "ran\n");
  });
});
