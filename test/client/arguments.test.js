import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "sobre/client";
import { notes } from "../agents/session.js";
import { scratch } from "../support/process.js";

/** Joins its words for a shell, as ssh does. */
const JOINING = 'exec sh -c "$*"';
const TRAP = "$(touch marker)";

test("a caller's values reach a Sobre tool whole, and never as words of a command line", async (t) => {
  const cwd = scratch(t, { "join.sh": JOINING });
  const tool = await connect(["sh", "join.sh", ...notes], {
    cwd,
    env: { SOBRE_STATE: scratch(t) },
    approve: () => true,
  });
  for (const options of [{ cursor: TRAP }, { fields: [TRAP] }, { limit: TRAP }]) {
    assert.equal((await tool.call(["pages"], {}, options)).error.code, "INVALID_ARGUMENTS");
  }
  assert.equal((await tool.add({ text: "a" }, { operationId: TRAP })).meta.operationId, TRAP);
  assert.equal(existsSync(join(cwd, "marker")), false);
});

test("another tool gets only harmless values, and the cursors that it gave", async (t) => {
  const items = { type: "object", properties: { items: { type: "array" } } };
  const command = { path: [], operation: "rows", schemaVersion: "1", summary: "Rows", effect: "read", list: true };
  const commands = [
    { ...command, input: { type: "object" }, output: items, item: {}, positional: [], errors: {}, examples: [] },
  ];
  const frame = { schemaVersion: "1", operation: "rows", ok: true, error: null, warnings: [] };
  const cwd = scratch(t, {
    "rows.sh": 'case "$*" in *--describe*) cat manifest;; *) echo "$*" >> seen; cat page;; esac',
    manifest: JSON.stringify({ ...frame, data: { contract: "1", name: "rows", version: "1", commands } }),
    page: JSON.stringify({ ...frame, data: { items: [] }, meta: { nextCursor: '{"after": 2}' } }),
  });
  const rows = await connect(["sh", "rows.sh"], { cwd });
  for (const cursor of [TRAP, "a b", "@file", "a;b", '{"after": 2}']) {
    assert.match((await rows.call([], {}, { cursor })).error.message, /cursor holds characters/);
  }
  const { meta } = await rows.call([], {}, { cursor: "página-1" });
  assert.ok((await rows.call([], {}, { cursor: meta.nextCursor })).ok);
  assert.match(readFileSync(join(cwd, "seen"), "utf8"), /^--cursor página-1 .*\n--cursor \{"after": 2\} .*\n$/);
});
