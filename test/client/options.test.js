import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, run, stream } from "sobre/client";
import * as v from "valibot";
import { z } from "zod";
import { manifest } from "../diff/manifests.js";
import { scratch } from "../support/process.js";
import { envelope, lines, printing, shell } from "./support.js";

test("an option that would be ignored throws before anything runs", async (t) => {
  const cwd = scratch(t);
  const argv = shell('[ "$2" = --describe ] || touch ran; printf %s "$1"', lines(envelope({ data: manifest() })));
  const tool = await connect(argv, { cwd });
  for (const [call, message] of [
    [() => run(argv, { cwd, dryRun: true }), /run has no option dryRun/],
    [() => stream(argv, { cwd, approve: () => false }), /stream has no option approve/],
    [() => connect(argv, { cwd, version: "1" }), /connect has no option version.*versions/],
    [() => tool.scan({}, { dry_run: true }), /no option dry_run.*dryRun/],
    [() => tool.scan.stream({}, { yes: true }).result, /no option yes/],
    [() => tool.scan({}, { operationId: 42 }), /operationId must be a string/],
    [() => tool.scan({}, { fields: "books" }), /fields must be an array/],
    [() => run(argv, { cwd, output: { files: v.number() } }), /output must be one Standard Schema/],
    [() => stream(argv, { cwd, item: (value) => value }), /item must be one Standard Schema/],
  ]) {
    await assert.rejects(async () => call(), { name: "TypeError", message });
  }
  assert.equal(existsSync(join(cwd, "ran")), false);
});

test("a JSON Schema may have parts that a library wrote", async () => {
  const output = { type: "array", items: z.toJSONSchema(z.number()) };
  assert.equal((await run(printing(lines(envelope({ data: [1] }))), { output })).ok, true);
});
