import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { diffManifests } from "sobre/diff";
import { RULES } from "../../build/workbench/diff/manifest/rules.js";
import { root } from "../support/process.js";
import { command, manifest, number, object, string } from "./manifests.js";

const diff = (before, after) => diffManifests(manifest(before), manifest(after));
const found = (before, after) => diff(before, after).findings.map(({ rule, path }) => `${rule} ${path}`.trim());
const flag = (marks, schema = string) => ({ input: object({ "a?": { ...schema, ...marks }, "b?": string }) });
const input = (fields, more) => ({ input: object(fields, more) });
const output = (fields, more) => ({ output: object(fields, more) });
const error = (changes) => ({ errors: { GONE: { exit: 3, retryable: false, ...changes } } });
const list = (items) => ({ type: "array", items });
const positional = (...names) => ({ ...flag(), positional: names });
const trusted = { ...string, "x-trust": "trusted" };

/** The path, the rule from the first manifest to the second, the rule on the way back, and the two manifests. */
const MIRRORS = [
  ["name", "tool-renamed", "tool-renamed", {}, { tool: { name: "rack" } }],
  ["config", "config-removed", "config-added", { tool: { config: "shelf.json" } }, {}],
  ["env", "env-removed", "env-added", { tool: { env: ["SHELF"] } }, {}],
  ["", "command-removed", "command-added", {}, { tool: { commands: [] } }],
  ["operation", "operation-renamed", "operation-renamed", {}, { operation: "shelf.count" }],
  ["aliases", "alias-removed", "alias-added", { aliases: ["s"] }, {}],
  ["schemaVersion", "version-lowered", "version-raised", { schemaVersion: "10" }, { schemaVersion: "9" }],
  ["earlier.0", "version-dropped", "version-offered", { earlier: { 0: { output: {} } } }, {}],
  ["effect", "effect-strengthened", "effect-weakened", { effect: "write" }, { effect: "destructive" }],
  ["effect", "flag-removed", "flag-added", { effect: "write" }, {}],
  ["undoable", "undo-removed", "undo-added", { undoable: true }, {}],
  ["list", "list-changed", "list-changed", { list: true }, {}],
  ["content.mediaType", "media-type-changed", "media-type-changed", { content: { mediaType: "text/csv" } }, {}],
  ["timeoutMs", "timeout-shortened", "timeout-lengthened", {}, { timeoutMs: 5 }],
  ["deprecated", "deprecated", "undeprecated", {}, { deprecated: "Use count" }],
  ["hidden", "hidden", "unhidden", {}, { hidden: true }],
  ["positional[1]", "positional-removed", "positional-added", positional("a", "b"), positional("a")],
  ["positional[0]", "positional-changed", "positional-changed", positional("a", "b"), positional("b", "a")],
  ["default", "default-command-removed", "default-command-added", { default: true }, {}],
  ["shortFlags", "alias-removed", "alias-added", { tool: { shortFlags: { quiet: "q" } } }, {}],
  ["input.a", "flag-removed", "flag-added", flag({ "x-long": "all", "x-aliases": ["a"] }), flag()],
  ["input.a", "path-unmarked", "path-marked", flag({ "x-path": true }), flag()],
  ["input.a", "folder-narrowed", "folder-widened", flag({ "x-from-folder": true }), flag()],
  ["input.a", "flag-form-changed", "flag-form-changed", flag({ "x-implied": "x" }), flag()],
  ["input.a", "alias-removed", "alias-added", flag({ "x-short": "a" }), flag()],
  ["input.a", "alias-removed", "alias-added", flag({ "x-aliases": ["all"] }), flag()],
  ["input.a", "env-removed", "env-added", flag({ "x-env": "A" }), flag()],
  ["input.a", "secret-changed", "secret-changed", flag({ "x-secret": true }), flag()],
  ["input.a", "conflict-added", "conflict-removed", flag(), flag({ "x-conflicts": ["b"] })],
  ["input.a", "need-added", "need-removed", flag(), flag({ "x-needs": ["b"] })],
  ["input.a", "default-changed", "default-changed", flag({ default: "x" }), flag({ default: "y" })],
  ["input.a", "default-changed", "default-changed", flag({ default: "x" }), flag()],
  [
    "input.a",
    "flag-form-changed",
    "flag-form-changed",
    flag({ type: "boolean" }),
    flag({ type: ["boolean", "string"] }),
  ],
  ["input.a", "input-removed", "input-added", input({ "a?": string }), input({})],
  ["input.a", "required-input-added", "input-removed", input({}), input({ a: string })],
  ["input.a", "input-required", "input-optional", input({ a: { ...string, default: "x" } }), input({ a: string })],
  ["input", "input-closed", "input-opened", input({}, { additionalProperties: true }), input({})],
  ["input.a[]", "input-narrowed", "input-widened", flag({}, list(number)), flag({}, list({ type: "integer" }))],
  ["input.a", "input-undecided", "input-undecided", flag({ format: "isbn" }), flag({ format: "issn" })],
  ["output.a", "output-removed", "output-added", output({ "a?": string }), output({})],
  ["output.a", "output-optional", "output-required", output({ a: string }), output({ "a?": string })],
  ["output.a", "output-widened", "output-narrowed", output({ a: { enum: [1] } }), output({ a: { enum: [1, 2] } })],
  ["output.a", "output-undecided", "output-undecided", output({ a: { even: 1 } }), output({ a: { even: 2 } })],
  [
    "output.a",
    "output-redacted",
    "output-revealed",
    output({ a: string }),
    output({ a: { ...string, "x-secret": true } }),
  ],
  ["output.a[]", "trust-removed", "trust-added", output({ a: list(trusted) }), output({ a: list(string) })],
  ["item", "output-removed", "output-added", { item: string }, {}],
  ["item.a", "output-removed", "output-added", { item: object({ a: string }) }, { item: object({}) }],
  ["started.a", "output-removed", "output-added", { started: object({ a: number }) }, {}],
  ["errors.GONE", "error-removed", "error-added", error(), {}],
  ["errors.GONE.textExit", "text-exit-changed", "text-exit-changed", error(), error({ textExit: 1 })],
  ["errors.GONE.exit", "exit-changed", "exit-changed", error(), error({ exit: 4 })],
  ["errors.GONE.retryable", "retryable-changed", "retryable-changed", error(), error({ retryable: true })],
  ["errors.GONE.report", "report-removed", "report-added", error({ report: true }), error()],
  ["warnings.TORN", "warning-removed", "warning-added", { warnings: { TORN: object({}) } }, {}],
  [
    "warnings.TORN.a",
    "output-removed",
    "output-added",
    { warnings: { TORN: object({ a: string }) } },
    { warnings: { TORN: {} } },
  ],
];

for (const [path, there, back, before, after] of MIRRORS) {
  test(`${there} at "${path}" is ${back} on the way back`, () => {
    assert.ok(found(before, after).includes(`${there} ${path}`.trim()), String(found(before, after)));
    assert.ok(found(after, before).includes(`${back} ${path}`.trim()), String(found(after, before)));
    assert.equal(diff(before, after).blocked.length, ["deprecated", "hidden"].includes(there) ? 0 : 1);
    if (/-(added|widened|opened|required|raised|offered|lengthened|weakened)$/.test(back) && back !== "flag-added") {
      assert.deepEqual(diff(after, before).blocked, []);
    }
  });
}

test("every rule has a mirror", () => {
  assert.deepEqual(new Set(MIRRORS.flatMap(([, there, back]) => [there, back])), new Set(Object.keys(RULES)));
});

test("rewording, reordering and moving a schema behind a reference are not changes", () => {
  const book = object({ title: string, kind: { enum: ["a", "b"] } });
  const moved = object({ kind: { enum: ["b", "a"], description: "Kind" }, title: { ...string, title: "Title" } });
  const before = { ...output({ book }), ...error({ summary: "Gone" }), deprecated: "Old" };
  const after = {
    ...output({ book: { $ref: "#/$defs/Book" } }, { $defs: { Book: moved } }),
    ...error({ summary: "Lost" }),
    ...{ summary: "Tally", description: "All", deprecated: "Older", examples: [{ args: [] }] },
    tool: { version: "9.0.0", summary: "Shelves", groups: [] },
  };
  assert.deepEqual(diff(before, after), { findings: [], blocked: [] });
});

test("a finding shows a value that breaks", () => {
  assert.deepEqual(diff(flag({ enum: ["x", "y"] }), flag({ enum: ["x"] })).findings, [
    {
      rule: "input-narrowed",
      operation: "shelf.scan",
      path: "input.a",
      level: "breaking",
      message: 'It no longer accepts "y".',
    },
  ]);
});

test("a raised version excuses its own command only, and keeps the findings", () => {
  const commands = (changes, schemaVersion) => [
    command({ ...changes, schemaVersion }),
    command({ ...changes, path: ["sort"] }),
  ];
  const result = diff({ tool: { commands: commands({}, "1") } }, { tool: { commands: commands(output({}), "2") } });
  assert.deepEqual(result.blocked, ["shelf.sort"]);
  assert.equal(result.findings.filter(({ level }) => level === "breaking").length, 2);
});

test("a version that is still offered must be what it was", () => {
  const raised = (earlier) => ({ schemaVersion: "2", ...output({ total: number }), earlier: { 1: output(earlier) } });
  assert.deepEqual(diff({}, raised({ books: number })).blocked, []);
  assert.deepEqual(diff({}, raised({ books: string })).blocked, ["shelf.scan"]);
  assert.deepEqual(found(raised({ books: number }), raised({})), ["output-removed earlier.1.output.books"]);
});

test("a command that keeps its old name as an alias is compared, not removed", () => {
  assert.deepEqual(found({}, { path: ["count"], aliases: ["scan"], operation: "shelf.scan" }), ["alias-added aliases"]);
});

test("a conflict with a new input breaks no command line", () => {
  assert.deepEqual(diff(input({ "a?": string }), flag({ "x-conflicts": ["b"] })).blocked, []);
});

test("an output may gain a field even if its schema was closed", () => {
  const closed = { additionalProperties: false };
  assert.deepEqual(found(output({}, closed), output({ a: string }, closed)), ["output-added output.a"]);
});

test("trust that passes to fixed values is not lost", () => {
  assert.deepEqual(found(output({ a: trusted }), output({ a: { enum: ["x"] } })), ["output-narrowed output.a"]);
});

test("changes are found inside nullable objects, records, tuples and odd names", () => {
  const shape = (leaf) =>
    output({
      maybe: { anyOf: [object({ a: leaf }), { type: "null" }] },
      record: { type: "object", additionalProperties: leaf },
      pair: { type: "array", prefixItems: [string, leaf] },
      "a.b": leaf,
      ["__proto__"]: leaf,
    });
  const paths = ["output.maybe.a", "output.record.*", "output.pair[1]", 'output["a.b"]', "output.__proto__"];
  assert.deepEqual(
    found(shape(string), shape(number)),
    paths.map((path) => `output-widened ${path}`),
  );
});

test("the variants of a tagged union are compared with their own", () => {
  const variant = (kind, fields) => object({ kind: { const: kind }, ...fields });
  const union = (...oneOf) => ({ output: { oneOf } });
  const before = union(variant("a", { "note?": string }), variant("b", { "note?": string }));
  assert.deepEqual(found(before, union(variant("b", { "note?": string }), variant("a", {}))), [
    'output-removed output(kind="a").note',
  ]);
  assert.deepEqual(found(before, union(...before.output.oneOf, variant("c", {}))), ["output-widened output"]);
});

test("fields are followed through intersections", () => {
  const joined = (fields) => ({ allOf: [object({ a: string }), object(fields)] });
  const asInput = (fields) => input({ filter: joined(fields) });
  assert.deepEqual(found(asInput({}), asInput({ "b?": number })), ["input-added input.filter.b"]);
  assert.deepEqual(found(asInput({}), asInput({ b: number })), ["input-narrowed input.filter"]);
  assert.deepEqual(found({ output: joined({ "b?": number }) }, { output: joined({}) }), ["output-removed output.b"]);
});

test("a record's values cannot change by way of a new field", () => {
  const counts = (fields) => output(fields, { additionalProperties: number });
  assert.deepEqual(diff(counts({}), counts({ unit: string })).blocked, ["shelf.scan"]);
});

test("a recursive schema is walked once", () => {
  const tree = (size) => output({ size, children: list({ $ref: "#" }) });
  assert.deepEqual(found(tree({ type: "integer" }), tree(number)), ["output-widened output.size"]);
});

test("the guide lists every rule under its level", () => {
  const guide = readFileSync(join(root, "docs/versioning.md"), "utf8");
  const rows = guide.split("| Subject ")[1].split("\n\n")[0].split("\n").slice(2);
  for (const [column, level] of [
    [2, "breaking"],
    [3, "safe"],
  ]) {
    const listed = rows.flatMap((row) => row.split("|")[column].match(/[a-z-]+/g));
    assert.deepEqual(
      listed.sort(),
      Object.keys(RULES)
        .filter((rule) => RULES[rule][0] === level)
        .sort(),
    );
  }
});

test("spelling out what a short manifest implies is no change", () => {
  const page = { output: object({ items: list(string) }), item: string };
  assert.deepEqual(found(page, { ...page, list: true }), []);
  const [short, spelled] = [{}, object({ "dir?": string })].map((input) => ({ input, positional: ["dir"] }));
  assert.deepEqual([found(short, spelled), found(spelled, short)], [[], []]);
});

test("a new field is not safe if its schema spoils the whole for validators", () => {
  const spoilt = [{ type: "text" }, { $ref: "#/$defs/absent" }, { pattern: "(" }, { patternProperties: { "(": {} } }];
  for (const schema of spoilt) {
    for (const [role, side] of Object.entries({ input, output })) {
      const [before, after] = [side({}), side({ "a?": list(object({ b: { anyOf: [string, schema] } })) })];
      assert.deepEqual(found(before, after).sort(), [`${role}-added ${role}.a`, `${role}-undecided ${role}.a[].b`]);
      assert.deepEqual(diff(before, after).blocked, ["shelf.scan"]);
    }
  }
  const referring = output({ a: { $ref: "#/$defs/a" } }, { $defs: { a: { required: true } } });
  assert.deepEqual(diff(output({}), referring).blocked, ["shelf.scan"]);
});

test("a new field is safe beside an old fault, and if it only looks malformed", () => {
  const old = { old: { type: "text" } };
  assert.deepEqual(found(output(old), output({ ...old, a: string })), ["output-added output.a"]);
  for (const a of [{ const: { type: "text" } }, object({ type: string }), { pattern: "\\_" }, { $ref: "#" }]) {
    assert.deepEqual(found(output({}), output({ "a?": a })), ["output-added output.a"]);
  }
});
