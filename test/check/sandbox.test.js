import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, test } from "node:test";
import { scratch } from "../support/process.js";
import { check, fixture, having, noPython, noSandbox, notes, python, statuses } from "./support.js";

/** The notes tool, with a line of Python at the start of `count` and of `archive`. */
function notesThat(t, line) {
  const source = readFileSync(notes, "utf8").replace(
    /^def (?:count|archive)\(.*\n/gm,
    (head) => `${head}    ${line}\n`,
  );
  const script = join(scratch(t, { "notes.py": source }), "notes.py");
  return ["--fixture", fixture, "--env=COMMANDS=count archive", "--", python, "-S", script];
}

const byOperation = (report) => Object.fromEntries(report.data.findings.map((one) => [one.operation, one.status]));

describe("the checker's sandbox", { concurrency: 2, skip: noPython || noSandbox }, () => {
  test("keeps a real file from a tool that deletes it, and fails the tool", async (t) => {
    const file = join(scratch(t, { "real.txt": "mine" }), "real.txt");
    const report = await check([
      "--effects",
      "--rule=no-outside-writes,effect-applied",
      ...notesThat(t, `os.remove("${file}")`),
    ]);
    assert.equal(readFileSync(file, "utf8"), "mine");
    assert.deepEqual(
      having(report, "failed").map(({ operation, message }) => [operation, message.includes(file)]),
      [
        ["notes.count", true],
        ["notes.archive", true],
      ],
    );
  });

  test("gives the network to read commands, and to commands with effects only when asked", async (t) => {
    const server = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
    t.after(() => server.close());
    await once(server, "listening");
    const connect = `__import__("socket").create_connection(("127.0.0.1", ${server.address().port})).close()`;
    const line = ["--rule=data-schema", ...notesThat(t, connect)];
    assert.deepEqual(byOperation(await check(line)), { "notes.count": "passed", "notes.archive": "skipped" });
    assert.deepEqual(byOperation(await check(["--network", ...line])), {
      "notes.count": "passed",
      "notes.archive": "passed",
    });
  });

  test("where there is none, skips commands with effects until it is told to run them unconfined", async (t) => {
    const marks = scratch(t);
    const line = ["--rule=data-schema", ...notesThat(t, `open("${marks}/" + run.operation, "w")`)];
    const options = { env: { PATH: scratch(t) } };
    const report = await check(line, options);
    assert.deepEqual(byOperation(report), { "notes.count": "passed", "notes.archive": "skipped" });
    assert.match(having(report, "skipped")[0].message, /no sandbox.*--unconfined/);
    assert.match(report.warnings[0], /^NO_SANDBOX.*bubblewrap/);
    assert.equal(existsSync(join(marks, "notes.archive")), false);

    const unconfined = await check(["--unconfined", ...line], options);
    assert.deepEqual(byOperation(unconfined), { "notes.count": "passed", "notes.archive": "passed" });
    assert.equal(existsSync(join(marks, "notes.archive")), true);
  });

  test("gives the tool none of the caller's folders or locale", async () => {
    const script = 'test -z "$XDG_CONFIG_HOME$LANG" && echo {}';
    const env = { XDG_CONFIG_HOME: "/nowhere", LANG: "es_AR.UTF-8" };
    const report = await check(["--rule=stdout-json", "--", "sh", "-c", script], { env });
    assert.deepEqual(statuses(report), { "stdout-json": "passed" });
  });
});
