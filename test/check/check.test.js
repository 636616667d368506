import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { bin, scratch, start, until } from "../support/process.js";
import { check, checkNotes, failuresOf, fixture, having, noPython, notes, python, statuses } from "./support.js";

const node = process.execPath;

/** The notes tool with another example for `archive`. It logs each command line, which it can do only unconfined. */
function spy(t, example = ["drafts"]) {
  const logging = 'import json, sys\nprint(json.dumps(sys.argv[1:]), file=open(__file__ + ".log", "a"), flush=True)\n';
  const source = readFileSync(notes, "utf8").replace(
    '[["drafts"]], ["FOLDER_MISSING", "S',
    `[${JSON.stringify(example)}], ["FOLDER_MISSING", "S`,
  );
  const script = join(scratch(t, { "notes.py": logging + source }), "notes.py");
  const calls = () => readFileSync(`${script}.log`, "utf8").trim().split("\n").map(JSON.parse);
  return { line: ["--unconfined", "--env=COMMANDS=archive", "--", python, "-S", script], calls };
}

describe("sobre check", { concurrency: 2, skip: noPython }, () => {
  test("applies nothing without --effects, whatever the example says", async (t) => {
    const example = ["--no-dry-run", "--yes", "--dry-run=false", "--operation-id", "mine", "--", "drafts"];
    const { line, calls } = spy(t, example);
    const report = await check(["--fixture", fixture, "--skip=no-outside-writes", ...line]);
    assert.deepEqual(failuresOf(report), []);
    assert.equal(statuses(report)["dry-run-changes-nothing"], "passed");
    assert.equal(statuses(report)["retry-changes-nothing"], "skipped");
    const archives = calls().filter((args) => args.includes("archive"));
    assert.ok(archives.length > 20);
    for (const [, second, ...rest] of archives) {
      assert.equal(second, "--dry-run");
      assert.doesNotMatch(rest.join(" "), /dry-run|--yes|mine/);
    }
  });

  test("does not run an example whose --input file could turn the dry run off", async (t) => {
    const folder = scratch(t, { "job.json": '{"folder":"drafts","dry\\u0052un":false}' });
    const report = await check(["--fixture", folder, "--rule=stdout-json", ...spy(t, ["--input", "job.json"]).line]);
    assert.deepEqual(statuses(report), { "stdout-json": "skipped" });
  });

  test("takes a command in the caller's line as the example, and still only plans it", async (t) => {
    const { line, calls } = spy(t);
    const report = await check([
      "--fixture",
      fixture,
      "--rule=dry-run-marked",
      ...line,
      "archive",
      "./drafts",
      "--yes",
    ]);
    assert.deepEqual(statuses(report), { "dry-run-marked": "passed" });
    assert.deepEqual(calls().at(-1), ["archive", "--dry-run", "--format", "json", "./drafts"]);
  });

  test("never changes the fixture, not even through a link or a path in the command line", async (t) => {
    const folder = scratch(t, { "data/a.txt": "a", "wipe.sh": 'rm "$1/a.txt" && echo b > link/b.txt && echo {}' });
    symlinkSync(join(folder, "data"), join(folder, "link"));
    const report = await check(["--fixture", folder, "--rule=read-only", "--", "sh", "wipe.sh", join(folder, "data")]);
    assert.match(having(report, "failed")[0].message, /removed \.\/data\/a\.txt, created \.\/data\/b\.txt/);
    assert.deepEqual(readdirSync(join(folder, "data")), ["a.txt"]);
  });

  test("gives a formatter the copy of a script", async (t) => {
    const cwd = scratch(t, { "fixture/a.py": "" });
    writeFileSync(join(cwd, "format"), '#!/bin/sh\necho pass > "$1"', { mode: 0o755 });
    const report = await check(["--fixture=fixture", "--rule=read-only", "--", "./format", "fixture/a.py"], { cwd });
    assert.match(having(report, "failed")[0].message, /changed \.\/a\.py/);
    assert.equal(readFileSync(join(cwd, "fixture/a.py"), "utf8"), "");
  });

  test("resolves the command line's relative paths, and the program that npx would run", async (t) => {
    const cwd = scratch(t, {
      "tools/show.sh": 'cat "$1" "$2/middle" "$3"',
      "start.json": "[",
      "parts/middle": "1",
      "fixture/end": "]",
      "node_modules/.bin/.keep": "",
    });
    symlinkSync("/bin/sh", join(cwd, "node_modules/.bin/local-shell"));
    for (const program of [["sh"], ["npx", "local-shell"]]) {
      const line = [...program, "tools/show.sh", "start.json", "parts", "fixture/end"];
      const report = await check(["--fixture=fixture", "--rule=read-only", "--", ...line], { cwd });
      assert.deepEqual(statuses(report), { "read-only": "passed" }, "it is skipped unless cat finds every file");
    }
  });

  test("keeps the caller's variables back unless asked, and never reports a secret", async (t) => {
    const cwd = scratch(t, { "tool.sh": 'echo "token: $API_TOKEN $OTHER"' });
    const env = { API_TOKEN: "hunter2hunter2", OTHER: "private" };
    const report = await check(["--env=API_TOKEN", "--rule=stdout-json,secret-not-shown", "--", "sh", "tool.sh"], {
      cwd,
      env,
    });
    assert.deepEqual(statuses(report), { "stdout-json": "failed", "secret-not-shown": "failed" });
    assert.match(report.data.findings[0].message, /"token: \[redacted\] "/);
    assert.doesNotMatch(report.stdout + report.stderr, /hunter2|private/);
  });

  test("judges the envelope of an example that lacks its state, and skips what needs success", async () => {
    const report = await check([
      "--env=COMMANDS=count",
      "--rule=envelope-shape,error-declared,data-schema,fields",
      "--",
      python,
      notes,
    ]);
    assert.deepEqual(statuses(report), {
      "envelope-shape": "passed",
      "data-schema": "skipped",
      "error-declared": "passed",
      fields: "skipped",
    });
    assert.match(report.warnings[0], /^NO_EXAMPLE_SUCCEEDED/);
  });

  test("reports on misshapen manifests and envelopes, and does not crash", async (t) => {
    const odd = { type: "object", properties: { a: null, b: { anyOf: 3 }, c: { $ref: "#/nowhere" } }, required: 1 };
    const examples = [{ args: [] }, { args: [1] }, null];
    const commands = [
      null,
      {
        path: ["x"],
        effect: "read",
        input: odd,
        output: odd,
        item: odd,
        errors: { A: null },
        positional: ["a"],
        examples,
      },
      { path: ["y"], output: { properties: { c: odd.properties.c } }, item: 7, errors: [], examples },
    ];
    const answer = {
      schemaVersion: [],
      operation: 1,
      ok: "yes",
      data: { a: 1, b: 2, c: 3 },
      error: { code: {} },
      warnings: 5,
      meta: 0,
    };
    const cwd = scratch(t, {
      "manifest.json": JSON.stringify({ name: 3, commands }),
      "answer.json": JSON.stringify(answer),
      "tool.sh": "case $1 in --describe) cat manifest.json;; *) cat answer.json;; esac",
    });
    const report = await check(["--effects", "--fixture=.", "--", "sh", "tool.sh"], { cwd });
    assert.equal(report.error.code, "CHECK_FAILED", report.stdout);
    const failed = having(report, "failed").map(({ rule }) => rule);
    for (const rule of ["manifest-shape", "envelope-shape", "dry-run-marked"]) assert.ok(failed.includes(rule), rule);
  });

  test("sees how a tool with no manifest fails when its file is missing", async (t) => {
    const cwd = scratch(t, {
      "show.cjs": 'console.log(require("fs").readFileSync(process.argv[2], "utf8"))',
      "a.json": "{}",
    });
    const report = await check(
      ["--fixture=.", "--rule=no-stack-trace,exit-code-known", "--", node, "show.cjs", "a.json"],
      { cwd },
    );
    assert.deepEqual(statuses(report), { "exit-code-known": "failed", "no-stack-trace": "failed" });
  });

  test("takes a manifest from a file", async (t) => {
    const { stdout } = await start([python, notes, "--describe"], { env: { COMMANDS: "count" } }).done;
    const file = join(
      scratch(t, { "notes.json": stdout.replace('"integer"},"names"', '"string"},"names"') }),
      "notes.json",
    );
    const report = await checkNotes({}, ["--manifest", file, "--rule=data-schema"]);
    assert.deepEqual(
      report.data.findings.map(({ operation, status }) => [operation, status]),
      [["notes.count", "failed"]],
    );
  });

  test("gives a command that checks the rule again, and fails the same way", async () => {
    const line = ["--rule=stdout-json,quiet", "--", "sh", "-c", "echo a newer version"];
    const [finding] = having(await check(line), "failed");
    const { code, stdout } = await start([
      "sh",
      "-c",
      `sobre() { "${node}" "${bin("sobre")}" "$@"; }; ${finding.reproduce}`,
    ]).done;
    assert.equal(code, 4);
    for (const part of ["✗ stdout-json", "a newer version", finding.fix, finding.run])
      assert.ok(stdout.includes(part), stdout);
  });

  test("skips the terminal rules, visibly, where it cannot make a terminal", async (t) => {
    const report = await check(["--rule=no-prompt", "--", "/bin/sh", "-c", "echo {}"], { env: { PATH: scratch(t) } });
    assert.match(having(report, "skipped")[0].message, /pseudo-terminal/);
  });

  test("writes JUnit XML that a parser accepts", async (t) => {
    const cwd = scratch(t, { "a&b.sh": `printf '<b> & ]]> "\\033\\302\\233\\357\\277\\277\\n'` });
    const rules = "--rule=stdout-json,manifest-shape,read-only";
    assert.equal((await check(["--junit=out/check.xml", rules, "--", "sh", "a&b.sh", "\u0001"], { cwd })).code, 4);
    const read = `import json, xml.etree.ElementTree as T
suite = T.parse("out/check.xml").find("testsuite")
print(json.dumps([suite.attrib, [[c.get("name"), [e.tag for e in c]] for c in suite], suite.find(".//failure").text]))`;
    const [counts, cases, text] = JSON.parse(spawnSync("python3", ["-c", read], { cwd }).stdout);
    assert.deepEqual(counts, { name: "a&b.sh", tests: "3", failures: "1", errors: "0", skipped: "1" });
    assert.deepEqual(cases, [
      ["manifest-shape", ["skipped"]],
      ["stdout-json", ["failure"]],
      ["read-only", []],
    ]);
    assert.match(text, /<b> & \]\]>.*\nRun: sh '.*\/a&b\.sh'/);
  });

  test("names what is wrong with its own arguments", async () => {
    for (const [args, code, message] of [
      [["--", "./no-such-program"], "TOOL_NOT_STARTED", /no-such-program/],
      [["--fixture=no-such-folder", "--", "true"], "INVALID_ARGUMENTS", /no-such-folder/],
      [["--rule=no-such-rule", "--", "true"], "INVALID_ARGUMENTS", /no-such-rule/],
      [["--env=NO_SUCH_VARIABLE", "--", "true"], "INVALID_ARGUMENTS", /NO_SUCH_VARIABLE/],
      [["--exit=1=fine", "--", "true"], "INVALID_ARGUMENTS", /1=fine/],
      [["--run-timeout=5", "--", "true"], "INVALID_ARGUMENTS", /run-timeout/],
    ]) {
      const { error } = await check(args);
      assert.equal(error.code, code);
      assert.match(error.message, message);
    }
  });

  test("leaves no folder behind when it is cancelled", async (t) => {
    const temporary = scratch(t);
    const line = ["check", "--json", "--", "sh", "-c", ": > began; sleep 600"];
    const { child, done } = start([node, bin("sobre"), ...line], { env: { TMPDIR: temporary } });
    await until(() => readdirSync(temporary, { recursive: true }).some((path) => path.endsWith("began")));
    child.kill("SIGINT");
    assert.equal((await done).code, 130);
    assert.deepEqual(readdirSync(temporary), []);
  });

  test("reports the level that is reached, and checks no further than it is asked to", async (t) => {
    const sound = readFileSync(notes, "utf8");
    const levelOf = async (source, ...flags) => {
      const script = join(scratch(t, { "notes.py": source }), "notes.py");
      const { code, data } = await checkNotes({ COMMANDS: "where" }, flags, script);
      return [code, data.level];
    };
    const withoutDeadline = sound.replace('"fields", "timeout",', '"fields",');
    assert.deepEqual(await levelOf(withoutDeadline), [4, "streaming"]);
    assert.deepEqual(await levelOf(withoutDeadline, "--level=core"), [0, "core"]);
    assert.deepEqual(await levelOf(sound, "--rule=data-schema"), [0, undefined]);
    assert.equal((await check(["--level=core", "--", "sh", "-c", "echo {}"])).data.level, "none");
  });

  test("lets a read command take a lock if its description says so", async (t) => {
    const locking = readFileSync(notes, "utf8")
      .replace("    names = []", "    names = []; open('.lock', 'w'); os.remove('.lock')")
      .replace('"summary": path,', '"summary": path, "description": "It holds a lock.",');
    const script = join(scratch(t, { "notes.py": locking }), "notes.py");
    const report = await checkNotes({ COMMANDS: "count" }, ["--rule=read-only"], script);
    assert.deepEqual(statuses(report), { "read-only": "passed" });
  });

  test("still compares the other fields when one is unstable", async (t) => {
    const unstable = readFileSync(notes, "utf8").replace(
      '"unit": "notes"}',
      '"unit": "notes", "id": os.urandom(8).hex()}',
    );
    const rules = "--rule=same-in-any-locale,same-in-any-zone,same-data-in-streams";
    const verdicts = async (source) =>
      Object.values(
        statuses(
          await checkNotes({ COMMANDS: "count" }, [rules], join(scratch(t, { "notes.py": source }), "notes.py")),
        ),
      );
    assert.deepEqual(await verdicts(unstable), ["passed", "passed", "passed"]);
    const swayed = unstable.replace(
      '"unit": "notes",',
      '"unit": run.format + os.environ["LC_ALL"] + os.environ["TZ"],',
    );
    assert.deepEqual(await verdicts(swayed), ["failed", "failed", "failed"]);
  });
});
