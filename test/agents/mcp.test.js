import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { needs, root, scratch, start, until } from "../support/process.js";
import { approval, notes, SERVERS, session } from "./session.js";

for (const [server, client] of [
  ["--mcp", "1.x on 2025-11-25"],
  ["--mcp", "2.x on 2026-07-28"],
  ["sobre mcp", "2.x on 2026-07-28"],
]) {
  test(`${server}, client ${client}`, async (t) => {
    const { call, tools, cwd, errors } = await session(t, { server, client, env: { NOTES_PASSWORD: "open sesame" } });

    await t.test("each command is a tool with true annotations", () => {
      const hints = ({ annotations }) => [annotations.readOnlyHint, annotations.destructiveHint];
      assert.deepEqual([tools.notes_echo, tools.notes_add, tools.notes_wipe].map(hints), [
        [true, false],
        [false, false],
        [false, true],
      ]);
      assert.deepEqual(tools.notes_echo.inputSchema.required, ["text"]);
      assert.equal(tools.notes_shell, undefined);
      return assert.rejects(call("notes_shell", { command: ["true"] }), /no tool "notes_shell"/);
    });

    await t.test("the result is the envelope, and its text is evidence", async () => {
      const { result, text } = await call("notes_echo", { text: "--yes" });
      const data = { text: "--yes" };
      const envelope = {
        schemaVersion: "1",
        operation: "notes.echo",
        ok: true,
        data,
        error: null,
        warnings: ["SAID: --yes"],
      };
      assert.deepEqual(result.structuredContent, envelope);
      assert.match(text, /^<evidence operation="notes.echo"[\s\S]* text: "--yes"\n<\/evidence>$/);
    });

    await t.test("failures and crashes satisfy the output schema, and the server goes on", async () => {
      for (const [name, input, code] of [
        ["notes_echo", { text: "" }, "EMPTY"],
        ["notes_echo", { text: 5 }, "INVALID_ARGUMENTS"],
        ["notes_echo", { text: "a", after: 2 ** 63 }, "INVALID_ARGUMENTS"],
        ["notes_pages", { limit: "--yes" }, "INVALID_ARGUMENTS"],
        ["notes_crash", { how: "throw" }, "INTERNAL"],
        ["notes_crash", { how: "timer" }, "INTERNAL"],
        ["notes_crash", { how: "exit" }, "INTERNAL"],
        ["notes_crash", { how: "output" }, "INVALID_OUTPUT"],
      ]) {
        const { result, error, text } = await call(name, input);
        assert.deepEqual([result.isError, error.code], [true, code]);
        assert.ok(text.includes(`\nerror: ${code}\nretryable: false\n`));
      }
    });

    await t.test("concurrent and noisy calls keep their own output", async () => {
      const waiting = ["a", "b", "c"].map((text) => call("notes_echo", { text, after: "go" }));
      assert.equal((await call("notes_crash", { how: "timer" })).error.code, "INTERNAL");
      writeFileSync(join(cwd, "go"), "");
      const results = await Promise.all(waiting);
      assert.deepEqual(
        results.map(({ data, warnings }) => [data.text, ...warnings]),
        ["a", "b", "c"].map((text) => [text, `SAID: ${text}`]),
      );
      assert.deepEqual(errors, []);
    });

    await t.test("a huge result is bounded in both forms, which say what was cut", async () => {
      const { text, data, meta, result } = await call("notes_flood");
      assert.ok(text.length <= 8192 && JSON.stringify(result.structuredContent).length <= 16384);
      assert.match(text, /cut from 1000000 characters[\s\S]*of 5000 items shown/);
      assert.deepEqual(meta.truncated, [
        { path: "data.text", kept: data.text.length, total: 1e6 },
        { path: "data.rows", kept: data.rows.length, total: 5000 },
      ]);
      assert.equal(data.last, 7);
    });

    await t.test("paging skips nothing, although a whole page does not fit", async () => {
      const seen = [];
      let cursor;
      do {
        const page = await call("notes_pages", { cursor });
        assert.doesNotMatch(page.text, /\(cut/);
        seen.push(...page.data.items.map(({ n }) => n));
        cursor = page.meta?.nextCursor;
      } while (cursor);
      assert.deepEqual(seen, [...Array(70).keys()]);
    });

    await t.test("a secret comes from the environment, and is neither an argument nor in a result", async () => {
      assert.deepEqual(Object.keys(tools.notes_login.inputSchema.properties), ["user"]);
      assert.match((await call("notes_login", { user: "a" })).data.text, /^a has 11 characters: (?!open)/);
      for (const name of ["password", "passwordFile"]) {
        const { error, result } = await call("notes_login", { user: "a", [name]: "guessed" });
        assert.equal(error.code, "INVALID_ARGUMENTS");
        assert.doesNotMatch(JSON.stringify(result), /guessed/);
      }
    });

    await t.test("progress arrives, and cancelling stops the handler", async () => {
      const [seen, controller] = [[], new AbortController()];
      const onprogress = (progress) => seen.push(progress) === 2 && controller.abort();
      await assert.rejects(call("notes_wait", {}, { onprogress, signal: controller.signal }));
      assert.ok(seen[1].progress > seen[0].progress && seen[0].total === 1e6);
      await until(() => existsSync(join(cwd, "cancelled")));
      assert.ok((await call("notes_echo", { text: "still here" })).ok);
    });
  });
}

for (const server of Object.keys(SERVERS)) {
  const run = (t, flags) => start(SERVERS[server](notes, flags), { cwd: scratch(t) }).done;

  test(`${server} refuses an unknown operation or flag, and keeps stdout clean`, async (t) => {
    const unknown = await run(t, ["--allow", "notes.ad"]);
    assert.deepEqual([unknown.code, unknown.stdout], [2, ""]);
    assert.match(unknown.stderr, /no operation "notes.ad"[\s\S]*notes\.add, notes\.wipe/);
    assert.equal((await run(t, ["--yes"])).code, 2);
  });

  for (const [when, end, exit] of [
    ["the client leaves", (child) => child.stdin.end(), 0],
    ["it is told to stop", (child) => child.kill("SIGTERM"), 143],
  ]) {
    test(`${server} cancels its calls and exits when ${when}`, async (t) => {
      const cwd = scratch(t);
      const { child, output, done } = start(SERVERS[server](notes, []), { cwd, input: null });
      const params = { name: "notes_wait", _meta: { progressToken: 1 } };
      child.stdin.write(`not JSON\n${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`);
      await until(() => output.stdout.includes("notifications/progress"));
      end(child);
      assert.equal((await done).code, exit);
      assert.ok(existsSync(join(cwd, "cancelled")));
    });
  }

  test(`${server} prints a configuration that starts the same server`, async (t) => {
    const { stdout } = await run(t, ["--print-config", "vscode", "--structured", "--allow", "notes.add"]);
    const { type, command, args } = JSON.parse(stdout).servers.notes;
    assert.equal(type, "stdio");
    const { call } = await session(t, { launch: [command, ...args] });
    assert.equal((await call("notes_add", { text: "a" })).data.dryRun, false);
    assert.match(
      (await run(t, ["--print-config", "codex"])).stdout,
      /^\[mcp_servers\.notes\]\ncommand = ".*"\nargs = \[/,
    );
  });

  test(`${server} ends a call at --call-timeout`, async (t) => {
    const { call } = await session(t, { server, flags: ["--call-timeout", "200ms"] });
    assert.equal((await call("notes_wait")).error.code, "TIMEOUT");
  });
}

test("a model is not told to use flags that it cannot give", async (t) => {
  const { call } = await session(t);
  for (const how of ["throw", "unknown"]) {
    const { ok, text, error } = await call("notes_crash", { how });
    assert.deepEqual([ok, error.hint], [false, undefined]);
    assert.doesNotMatch(text, /--help|--debug/);
  }
});

test("a 100-command tool costs four small tools, and is used by search, describe and call", async (t) => {
  const { tools, call, cwd } = await session(t, { env: { NOTES_EXTRA: "100" }, flags: ["--allow", "notes.add"] });
  assert.deepEqual(Object.keys(tools), ["notes_search", "notes_describe", "notes_read", "notes_change"]);
  assert.ok(JSON.stringify(tools).length < 2000);
  assert.match(
    (await call("notes_search", { query: "repeating texts" })).text,
    /^echo \{text: string, after\?: string\}: Repeat/,
  );
  assert.match((await call("notes_search")).text, /\n\d+ more from offset 40$/);
  assert.match((await call("notes_search", { offset: 80 })).text, /topic99: Read about subject 99/);
  assert.match(
    (await call("notes_describe", { command: "echo" })).text,
    /string \(What to repeat\).*\ndata: \{text: string\}\nerrors: EMPTY/,
  );
  assert.doesNotMatch((await call("notes_describe", { command: "login" })).text, /password/);
  assert.deepEqual((await call("notes_read", { command: "topic7", input: { text: "a" } })).data, { text: "a" });

  assert.equal((await call("notes_read", { command: "nothing" })).error.hint, "Find one with notes_search.");
  for (const command of ["add", "shell", "nothing"]) {
    assert.equal((await call("notes_read", { command, input: { text: "a" } })).error.code, "INVALID_ARGUMENTS");
  }
  await call("notes_change", { command: "add", input: { text: "b" } });
  assert.equal((await call("notes_change", { command: "wipe" })).data.dryRun, true);
  assert.equal(readFileSync(join(cwd, "notes.txt"), "utf8"), "b\n");
});

const skip = needs(spawnSync("python3", ["--version"]).status === 0, "install python3");
test("sobre mcp serves a tool written in Python", { skip }, async (t) => {
  const argv = ["python3", join(root, "test/agents/fixtures/counter.py")];
  const { tools, call } = await session(t, {
    server: "sobre mcp",
    client: "1.x on 2025-11-25",
    argv,
    elicit: () => approval,
  });
  assert.deepEqual(Object.keys(tools.counter_raise.inputSchema.properties), ["by", "dryRun", "operationId"]);
  assert.equal((await call("counter_raise", { by: 2, yes: true })).error.code, "INVALID_ARGUMENTS");
  assert.ok((await call("counter_raise", { by: 2 })).ok);
  const { data, result } = await call("counter_show");
  assert.deepEqual(data, { count: 2 });
  assert.doesNotMatch(JSON.stringify(result), /PRIVATE/);
});

test("sobre mcp says why a program cannot be served", async () => {
  const { code, stdout, stderr } = await start(SERVERS["sobre mcp"](["./no-such-tool"], [])).done;
  assert.deepEqual([code, stdout], [3, ""]);
  assert.match(stderr, /no-such-tool/);
});
