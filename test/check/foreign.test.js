// Programs with a JSON format of their own are judged only on what would break their callers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { bin, runJson, scratch } from "../support/process.js";
import { check, having, installed, noSandbox, python } from "./support.js";

const shell = (script) => (cwd) => execFileSync("sh", ["-c", script], { cwd, stdio: "pipe" });
const failed = (report) => having(report, "failed").map(({ rule }) => rule);

/** `faults` are the findings that are true of the program. */
const PROGRAMS = [
  {
    line: ["git", "log"],
    flags: ['--json-flag=--format={"hash":"%H","date":"%aI"}'],
    make: shell(
      "git init -q . && for n in 1 2; do git -c user.name=a -c user.email=a@b commit -q --allow-empty -m $n; done",
    ),
  },
  {
    line: ["npm", "pkg", "get"],
    flags: ["--json-flag=--json", "--env=npm_config_offline=true", "--env=npm_config_update_notifier=false"],
    files: { "package.json": '{"name":"sample","version":"1.0.0"}' },
    faults: ["unknown-flag"],
  },
  {
    name: "pip",
    line: [python, "-m", "pip", "list", "--disable-pip-version-check", "--path", "site"],
    flags: ["--json-flag=--format=json"],
    files: { "site/sample-1.0.dist-info/METADATA": "Name: sample\nVersion: 1.0\n" },
  },
  {
    line: ["rg", "note", "notes"],
    flags: ["--json-flag=--json"],
    files: { "notes/a.txt": "a note\n", "notes/b.txt": "note b\n" },
  },
  {
    name: "rg with no match",
    line: ["rg", "absent", "notes"],
    flags: ["--json-flag=--json", "--exit=1=ok"],
    files: { "notes/a.txt": "a\n" },
  },
  {
    line: ["restic", "--insecure-no-password", "--no-lock", "-r", "repo", "snapshots"],
    flags: ["--json-flag=--json"],
    version: "version",
    make: shell(
      "echo a > a.txt && for do in init 'backup a.txt'; do restic --insecure-no-password --no-cache -r repo $do; done",
    ),
  },
  { line: ["tofu", "validate"], flags: ["--json-flag=-json"], files: { "main.tf": 'output "a" { value = 1 }\n' } },
  {
    line: ["sqlite3", "notes.db", "select * from notes"],
    flags: ["--json-flag=-json"],
    make: shell(`sqlite3 notes.db "create table notes(id, text); insert into notes values (1, 'a'), (2, null)"`),
  },
  { line: ["jq", ".[]", "notes.json"], flags: ["--json-flag="], files: { "notes.json": '[{"a":1},{"error":"none"}]' } },
  {
    line: ["ffprobe", "-show_format", "tone.wav"],
    flags: ["--json-flag=-of json"],
    version: "-version",
    make: shell("ffmpeg -f lavfi -i sine=duration=0.1 tone.wav"),
  },
  {
    name: "a Python script",
    line: [python, "sizes.py", "a.txt"],
    flags: ["--json-flag=--json"],
    files: {
      "a.txt": "a",
      "sizes.py": `import argparse, json, os, time
parser = argparse.ArgumentParser()
parser.add_argument("file")
parser.add_argument("--json", action="store_true")
file = parser.parse_args().file
print(json.dumps({"path": os.path.abspath(file), "bytes": os.path.getsize(file), "at": time.time()}, indent=2))`,
    },
  },
  {
    name: "a shell script that hides its failure",
    line: ["sh", "lines.sh", "a.txt"],
    flags: ["--json-flag="],
    files: {
      "a.txt": "a\n",
      "lines.sh": `[ $# = 1 ] || exit 1\n[ -f "$1" ] && echo "{\\"lines\\":$(wc -l < "$1")}" || echo '{"error":"no file"}'`,
    },
    faults: ["error-exits-nonzero"],
  },
];

describe("a foreign program", { concurrency: 2, skip: noSandbox }, () => {
  for (const { line, name = line[0], flags, files, make, version = "--version", faults = [] } of PROGRAMS) {
    const skip = line[0] !== "sh" && installed(line[0] || "python3", version);
    test(`${name} gets no false finding, and an adapter that runs`, { skip }, async (t) => {
      const cwd = scratch(t, files);
      make?.(cwd);
      const report = await check(["--fixture=.", "--run-timeout=5m", ...flags, "--", ...line], { cwd });
      assert.deepEqual(failed(report), faults, JSON.stringify(having(report, "failed")));
      const passed = having(report, "passed").map(({ rule }) => rule);
      for (const rule of ["stdout-json", "same-in-any-locale", "same-in-any-zone", "read-only", "stdin-ignored"]) {
        assert.ok(passed.includes(rule), rule);
      }

      const adapter = join(scratch(t), "adapter.yaml");
      writeFileSync(adapter, report.data.adapter);
      const operand = report.data.adapter.includes('"{path}"') ? [line.at(-1)] : [];
      const { ok, data, stdout } = await runJson(bin("sobre"), ["wrap", adapter, "read", ...operand], { cwd });
      assert.ok(ok, report.data.adapter + stdout);
      assert.notDeepEqual(data.items ?? Object.keys(data), []);
    });
  }

  for (const [rule, script] of [
    ["stdout-json", "echo 'Loading...'; echo {}"],
    ["error-exits-nonzero", `echo '{"error":"the disk is gone"}'`],
    ["error-exits-nonzero", "echo 'Error: the disk is gone' >&2; echo []"],
    ["same-in-any-locale", `echo "{\\"pid\\":\\"$(date +%N)\\",\\"unit\\":\\"$LC_ALL\\"}"`],
    ["same-in-any-zone", `echo "{\\"at\\":\\"$(date -d @0 +%FT%T)\\"}"`],
    ["exact-numbers", `echo '{"id":9007199254740993}'; echo {}`],
    ["read-only", "mkdir .lock; rmdir .lock; echo {}"],
  ]) {
    test(`still fails ${rule} with ${script}`, async () => {
      assert.deepEqual(failed(await check(["--json-flag=", "--rule", rule, "--", "sh", "-c", script])), [rule]);
    });
  }

  test("is told which exit codes are successes, and its adapter says so too", async () => {
    const line = [
      "--json-flag=",
      "--",
      "sh",
      "-c",
      `[ $0 = sh ] || exit 2; echo '[{"a":1,"b":null},{"a":2,"b":"x"}]'; exit 1`,
    ];
    const untold = await check(["--rule=stdout-json", ...line]);
    assert.match(having(untold, "skipped")[0].message, /--exit 1=ok/);
    const { data } = await check(["--exit=1=ok,2=BAD_USAGE", ...line]);
    assert.equal(data.findings.find(({ rule }) => rule === "stdout-json").status, "passed");
    assert.match(
      data.adapter,
      /parse: json\n {4}item:\n {6}a: number\n {6}b: "string\?"\n {4}exit:\n {6}"1": ok\n {6}"2": BAD_USAGE\n$/,
    );
  });
});
