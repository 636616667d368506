// A real Gitea, driven from the Swagger 2.0 description that it serves.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { skip, startGitea } from "../../examples/gitea-client/test/server.js";
import { scratch } from "../support/process.js";
import { serve, wrapped } from "./support.js";

test("Gitea, from its own description", { skip }, async (t) => {
  const { url, token, api, stop } = await startGitea();
  t.after(stop);
  const folder = scratch(t, { "notes.txt": "one\n" });
  const file = join(folder, "gitea.json");
  writeFileSync(file, await (await fetch(`${url}/swagger.v1.json`)).text());
  const call = await wrapped(t, file);
  const gitea = (line, server = url) => call(line, { env: { GITEA_SERVER: server, GITEA_TOKEN: token } });
  async function done(line) {
    const result = await gitea(line);
    assert.equal(result.error, null);
    return result;
  }

  await t.test("every operation is a command", async () => {
    const operations = Object.values(JSON.parse(readFileSync(file)).paths).flatMap(Object.keys);
    const commands = Object.values(await call.commands()).filter(({ summary }) => !summary.startsWith("Unavailable"));
    assert.equal(commands.length, operations.length);
  });

  await t.test("creates, and lists across pages", async () => {
    await done("repository create-current-user-repo --name demo --auto-init");
    for (const title of ["a", "b", "c"]) await done(`issue create-issue tester demo --title ${title}`);
    const first = await done("issue list-issues tester demo --limit 2");
    const rest = await done(`issue list-issues tester demo --cursor ${first.meta.nextCursor}`);
    assert.deepEqual([...first.data.items, ...rest.data.items].map(({ title }) => title).sort(), ["a", "b", "c"]);
  });

  await t.test("a null that the description forbids is a warning", async () => {
    const { data, codes } = await done("issue get-issue tester demo 1");
    assert.deepEqual([data.milestone, codes], [null, ["SPEC_MISMATCH"]]);
  });

  await t.test("plans an update, notices a change made meanwhile, and undoes", async () => {
    const line = "issue edit-issue tester demo 1 --title new";
    const { data, meta } = await done(`${line} --dry-run`);
    assert.deepEqual(data.changes, [{ field: "title", from: "a", to: "new" }]);
    await api("PATCH", "/repos/tester/demo/issues/1", { body: "theirs" });
    assert.equal((await gitea(`${line} --expect-plan ${meta.planDigest}`)).error.code, "PLAN_CHANGED");
    await done(`${line} --operation-id edit --expect-plan ${(await done(`${line} --dry-run`)).meta.planDigest}`);
    assert.equal((await api("GET", "/repos/tester/demo/issues/1")).title, "new");
    await done("operations undo edit");
    const { title, body } = await api("GET", "/repos/tester/demo/issues/1");
    assert.deepEqual([title, body], ["a", "theirs"]);
  });

  await t.test("undoes a change of name, which moves the resource", async () => {
    await done("repository edit tester demo --name moved --operation-id move");
    await done("operations undo move");
    assert.equal((await api("GET", "/repos/tester/demo")).name, "demo");
  });

  await t.test("a write whose answer is lost is checked or in doubt, and arrives once", async (t) => {
    const relay = await serve(t, async ({ method, url: path, body }, response) => {
      const json = await api(method, path.replace("/api/v1", ""), body.length > 0 ? JSON.parse(body) : undefined);
      return method === "GET" ? { json } : void response.destroy();
    });
    for (const [line, code] of [
      ["issue edit-issue tester demo 2 --title lost --operation-id lost-edit", undefined],
      ["issue create-issue tester demo --title lost --operation-id lost-create", "OPERATION_IN_DOUBT"],
    ]) {
      assert.equal((await gitea(line, relay.url)).error.code, "HTTP_NETWORK_ERROR");
      assert.equal((await gitea(line, relay.url)).error?.code, code);
    }
    assert.deepEqual(
      relay.requests.map(({ method }) => method).filter((method) => method !== "GET"),
      ["PATCH", "POST"],
    );
  });

  await t.test("uploads, downloads and deletes", async () => {
    const attach = [
      "issue",
      "create-issue-attachment",
      "tester",
      "demo",
      "1",
      "--attachment",
      join(folder, "notes.txt"),
    ];
    assert.equal((await done(attach)).data.response.size, 4);
    await done(`repository create-file tester demo docs/a.txt --content ${btoa("two\n")}`);
    assert.equal((await done("repository get-raw-file tester demo docs/a.txt")).data.base64, btoa("two\n"));
    await done("repository delete tester demo --yes");
    assert.equal(await api("GET", "/repos/tester/demo"), undefined);
  });
});
