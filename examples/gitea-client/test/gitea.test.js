import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { check, failuresOf, having } from "../../../test/check/support.js";
import { bin, root, runJson, runNode, scratch, start, until } from "../../../test/support/process.js";
import { skip, startGitea } from "./server.js";

describe("the Gitea client", { skip }, () => {
  let server;
  before(async () => {
    server = await startGitea();
  });
  after(() => server.stop());

  /** A user's machine, on which `run` calls the client. */
  function machine(t, env = { GITEA_SERVER: server.url, GITEA_TOKEN: server.token }) {
    const cwd = scratch(t, { "notes.txt": "first" });
    const options = { cwd, env: { XDG_CONFIG_HOME: join(cwd, "config"), SOBRE_STATE: join(cwd, "state"), ...env } };
    const run = (args, more) => runJson(bin("gitea-client"), args, { ...options, ...more });
    return { cwd, options, run };
  }

  /** The releases of a repository with their files, or nothing if it does not exist. */
  async function published(repo) {
    const releases = await server.api("GET", `/repos/tester/${repo}/releases`);
    return releases?.map(({ tag_name, assets }) => [tag_name, ...assets.map(({ name }) => name)]);
  }

  test("logs in, pages through the repositories and logs out", async (t) => {
    const { run } = machine(t, {});
    const names = ["paged-a", "paged-b", "paged-c"];
    for (const name of names) await server.api("POST", "/user/repos", { name });
    const login = ["auth", "login", "--server", server.url, "--token-file", "-"];
    assert.equal((await run(login, { input: "not-a-real-token" })).error.code, "HTTP_UNAUTHORIZED");
    assert.equal((await run(login, { input: server.token })).data.user, "tester");

    const first = await run(["repos", "--limit=2"]);
    const second = await run(["repos", "--limit=2", "--cursor", first.meta.nextCursor]);
    assert.deepEqual([...first.data.items, ...second.data.items].map(({ name }) => name).sort(), names);
    assert.equal(second.meta, undefined);

    await run(["auth", "logout"]);
    assert.equal((await run(["repos", "--server", server.url])).error.code, "HTTP_UNAUTHORIZED");
  });

  test("publishes a file, downloads the same bytes, and takes it all back", async (t) => {
    const { cwd, options, run } = machine(t);
    const bytes = randomBytes(3_000_000);
    writeFileSync(join(cwd, "año 1.bin"), bytes);
    const publish = ["publish", "whole", "v1", "año 1.bin"];
    const { meta } = await run([...publish, "--dry-run"]);
    assert.equal(await published("whole"), undefined);
    assert.equal((await run([...publish, "--expect-plan", meta.planDigest, "--operation-id=k"])).error, null);

    const command = [process.execPath, bin("gitea-client"), "download", "tester", "whole", "v1", "año 1.bin"];
    assert.equal((await start(["sh", "-c", '"$@" > copy', "sh", ...command], options).done).code, 0);
    assert.ok(readFileSync(join(cwd, "copy")).equals(bytes));

    writeFileSync(join(cwd, "año 1.bin"), "other");
    assert.equal((await run(publish)).error.code, "FILE_DIFFERS");
    assert.equal((await run(["operations", "undo", "k", "--yes"])).error, null);
    assert.equal(await published("whole"), undefined);
  });

  test("an undo deletes nothing that someone has added since", async (t) => {
    const { cwd, run } = machine(t);
    writeFileSync(join(cwd, "more.txt"), "more");
    const additions = {
      file: (repo) => run(["publish", repo, "v1", "more.txt"]),
      release: (repo) => run(["publish", repo, "v2", "more.txt"]),
      issue: (repo) => server.api("POST", `/repos/tester/${repo}/issues`, { title: "Later" }),
      commit: (repo) => server.api("POST", `/repos/tester/${repo}/contents/later.txt`, { content: "eA==" }),
    };
    for (const [kind, add] of Object.entries(additions)) {
      const repo = `gained-${kind}`;
      await run(["publish", repo, "v1", "notes.txt", `--operation-id=${kind}`]);
      await add(repo);
      assert.equal((await run(["operations", "undo", kind, "--yes"])).error?.code, "STEP_CONFLICT", kind);
      assert.ok(await server.api("GET", `/repos/tester/${repo}`), kind);
    }
    assert.match(`${await published("gained-file")}`, /more\.txt/);
  });

  test("a refused file rolls back what was made for it, and nothing else", async (t) => {
    const { cwd, run } = machine(t);
    writeFileSync(join(cwd, "setup.exe"), "a type that this server refuses");
    assert.equal((await run(["publish", "refused", "v1", "setup.exe"])).error.code, "HTTP_BAD_REQUEST");
    assert.equal(await published("refused"), undefined);

    await run(["publish", "kept", "v1", "notes.txt"]);
    assert.equal((await run(["publish", "kept", "v2", "setup.exe"])).error.code, "HTTP_BAD_REQUEST");
    assert.deepEqual(await published("kept"), [["v1", "notes.txt"]]);
    assert.equal(await server.api("GET", "/repos/tester/kept/tags/v2"), undefined);
  });

  test("killed at every boundary, it makes nothing twice and can still be undone", async (t) => {
    let boundary = 1;
    for (; ; boundary++) {
      const { options, run } = machine(t);
      const repo = `killed-${boundary}`;
      const publish = ["publish", repo, "v1", "notes.txt", "--operation-id=k"];
      const crashing = { ...options, env: { ...options.env, SOBRE_CRASH_AT: `${boundary}` } };
      if ((await runNode(bin("gitea-client"), publish, crashing)).signal !== "SIGKILL") break;
      assert.equal((await run(publish)).error, null);
      assert.deepEqual(await published(repo), [["v1", "notes.txt"]]);

      const undo = ["operations", "undo", "k", "--yes"];
      assert.equal((await runNode(bin("gitea-client"), undo, crashing)).signal, "SIGKILL");
      assert.equal((await run(undo)).error, null);
      assert.equal(await published(repo), undefined);
    }
    assert.ok(boundary > 10, `only ${boundary - 1} boundaries`);
  });

  test("follows new issues until it is stopped", async (t) => {
    await server.api("POST", "/user/repos", { name: "followed" });
    const open = (title) => server.api("POST", "/repos/tester/followed/issues", { title });
    await open("earlier");
    const command = [process.execPath, bin("gitea-client"), "issues", "tester", "followed", "--follow"];
    const { child, output, done } = start(command, machine(t).options);
    await until(() => output.stdout.includes("earlier"));
    await open("later");
    await until(() => output.stdout.includes("later"));
    child.kill("SIGINT");
    const { stdout } = await done;
    assert.deepEqual(stdout.match(/earlier|later/g), ["earlier", "later"]);
  });

  test("passes sobre check", async () => {
    // The example would otherwise add it while the rule about paging is listing the repositories.
    await server.api("POST", "/user/repos", { name: "notes", auto_init: true });
    const variables = [`--env=GITEA_SERVER=${server.url}`, `--env=GITEA_TOKEN=${server.token}`];
    const flags = [
      "--effects",
      "--network",
      "--run-timeout=5m",
      "--fixture",
      join(root, "examples/gitea-client/fixture"),
      ...variables,
    ];
    const report = await check([...flags, "--", process.execPath, bin("gitea-client")]);
    assert.deepEqual(failuresOf(report), []);
    const passed = having(report, "passed").map(({ rule }) => rule);
    for (const rule of ["paging", "retry-replays", "secret-not-stored"]) assert.ok(passed.includes(rule), rule);
  });
});
