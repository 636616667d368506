import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, run } from "sobre/client";
import { manifest } from "../diff/manifests.js";
import { jsonLines, needs, root, runNode, scratch } from "../support/process.js";
import { envelope, lines, shell } from "./support.js";

/** A tool with one effect, whose real run is `script`. */
const applying = (script) =>
  shell(
    `case "$3 $4" in --describe*) printf %s "$1";; *--dry-run) printf %s "$2";; *) ${script};; esac`,
    lines(envelope({ data: manifest({ effect: "write" }) })),
    lines(envelope({ operation: "shelf.scan", data: { books: 1 }, meta: { planDigest: "plan", replayed: true } })),
  );

function log(t) {
  const audit = join(scratch(t), "audit.jsonl");
  const records = (...keys) => jsonLines(readFileSync(audit, "utf8")).map((one) => keys.map((key) => one[key]));
  return { audit, records };
}

async function killedHost(call, argv, audit) {
  const script = `import { connect, run } from "sobre/client";
    const [argv, audit] = JSON.parse(process.argv[1]);
    await ${call};`;
  await runNode("--input-type=module", ["-e", script, JSON.stringify([argv, audit])], { cwd: root });
}

test("an approved effect is on record, with its key, when the host is killed during it", async (t) => {
  const { audit, records } = log(t);
  const call =
    '(await connect(argv, { audit, env: { HOST: String(process.pid) }, approve: () => true })).scan({}, { operationId: "key" })';
  await killedHost(call, applying("kill -9 $HOST"), audit);
  assert.deepEqual(records("phase", "operation", "approval", "planDigest", "operationId", "exitCode"), [
    ["started", "shelf.scan", "approved", "plan", "key", null],
  ]);
});

test("so is a command line", async (t) => {
  const { audit, records } = log(t);
  await killedHost(
    "run(argv, { audit, env: { HOST: String(process.pid) } })",
    shell("kill -9 $HOST", "--operation-id", "key"),
    audit,
  );
  assert.deepEqual(records("phase", "operationId"), [["started", "key"]]);
});

test("a call's records share an id, a replay is marked, and a callback that throws leaves a record", async (t) => {
  const { audit, records } = log(t);
  const tool = await connect(applying('printf %s "$2"'), { audit });
  await tool.scan({}, { approve: () => true });
  await assert.rejects(tool.scan({}, { approve: () => Promise.reject(new Error("No window")) }), /No window/);
  assert.deepEqual(records("phase", "replayed"), [
    ["started", false],
    ["ended", true],
    ["abandoned", false],
  ]);
  const [first, second, third] = records("callId").flat();
  assert.ok(first === second && second !== third);
});

test("a full disk stops the call", { skip: needs(existsSync("/dev/full"), "needs /dev/full") }, async (t) => {
  const cwd = scratch(t);
  const { error } = await run(shell("touch ran"), { cwd, audit: "/dev/full" });
  assert.deepEqual([error.code, existsSync(join(cwd, "ran"))], ["AUDIT_FAILED", false]);
});

test("a log of 0.1.0 goes on, in records that have all of its fields", async (t) => {
  const old = readFileSync(join(root, "test/client/audit-0.1.0.jsonl"), "utf8");
  const audit = join(scratch(t, { "audit.jsonl": old }), "audit.jsonl");
  await run(shell('printf %s "$1"', lines(envelope())), { audit });
  const text = readFileSync(audit, "utf8");
  const records = jsonLines(text);
  assert.deepEqual([text.startsWith(old), records.map(({ auditVersion }) => auditVersion)], [true, [1, 1, 1, 1]]);
  assert.deepEqual(
    Object.keys(records[1]).filter((field) => !(field in records[3])),
    [],
  );
});
