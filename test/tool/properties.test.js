import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { list, query } from "sobre";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { Secrets } from "../../build/foundations/secrets/secrets.js";
import { assertEnvelope, assertStream } from "../support/contract.js";
import { echo, json, toolOf } from "./support.js";

const text = fc.string({ unit: "binary" });

test("any argv gives exactly one valid ending whose ok agrees with the exit code, and never a crash", async () => {
  const input = v.object({
    words: v.array(v.string()),
    n: v.optional(v.number()),
    on: v.optional(v.boolean()),
    at: v.optional(v.object({ x: v.number() })),
  });
  const app = toolOf({
    go: echo(input, { positional: ["words"], flags: { n: { short: "n" }, on: { short: "o" } } }),
    sub: { rows: list({ summary: "Rows", item: v.object({ n: v.number() }), run: () => [{ n: 1 }, { n: 2 }] }) },
  });
  const flags =
    "n on no-on at words format json fields limit cursor input max-output schema-version lang quiet debug describe help version llms mcp completions __proto__ constructor".split(
      " ",
    );
  const value = fc.oneof(
    fc.constantFrom(
      "",
      "-",
      "--",
      "-n",
      "-on1",
      "1",
      "-1",
      "1e999",
      "true",
      "json",
      "ndjson",
      "text",
      "es",
      "bash",
      "n",
      '{"x":1}',
      "go",
      "sub",
      "rows",
    ),
    text,
  );
  const flag = fc.constantFrom(...flags).map((name) => `--${name}`);
  const word = fc.oneof(
    flag,
    value,
    fc.tuple(flag, value).map((parts) => parts.join("=")),
  );
  const property = fc.asyncProperty(
    fc.constantFrom("json", "ndjson"),
    fc.constantFrom([], ["go"], ["sub", "rows"]),
    fc.array(word, { maxLength: 5 }),
    async (format, path, words) => {
      const { stdout, exitCode, envelope } = await runTool(app, ["--format", format, ...path, ...words], {
        stdin: "{}",
      });
      (format === "json" ? assertEnvelope : assertStream)(stdout, exitCode);
      assert.notEqual(envelope.error?.code, "INTERNAL");
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 1500 });
});

test("any string and any exact number cross the command line unchanged", async () => {
  const app = toolOf({
    go: echo(v.object({ first: v.string(), flag: v.string(), n: v.number() }), { positional: ["first"] }),
  });
  const number = fc
    .double({ noNaN: true, min: -Number.MAX_SAFE_INTEGER, max: Number.MAX_SAFE_INTEGER })
    .map((n) => n + 0);
  const property = fc.asyncProperty(text, text, number, async (first, flag, n) => {
    assert.deepEqual((await json(app, ["go", `--flag=${flag}`, "--n", `${n}`, "--", first])).data, { first, flag, n });
  });
  await fc.assert(property, { seed: 3, numRuns: 300 });
});

test("any result either round-trips or is refused", async () => {
  let value;
  const app = toolOf({
    go: query({ summary: "Go", output: v.object({ value: v.unknown() }), run: () => ({ value }) }),
  });
  const values = [text, fc.double().map((n) => n + 0), fc.boolean(), fc.constant(null), fc.bigInt(), fc.date()];
  const outcomes = new Set();
  const property = fc.asyncProperty(
    fc.anything({ values, withMap: true, withSet: true, withTypedArray: true }),
    async (given) => {
      value = given;
      const { ok, data, error } = await json(app, ["go"]);
      outcomes.add(ok);
      if (ok) assert.deepEqual(data.value, given);
      else assert.equal(error.code, "INVALID_OUTPUT");
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 400 });
  assert.equal(outcomes.size, 2);
});

test("redacting a stream gives the same bytes however it is split", () => {
  const unit = fc.constantFrom("a", "b", "ñ", ".");
  const property = fc.property(
    fc.array(fc.string({ unit, minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 3 }),
    fc.string({ unit, maxLength: 30 }),
    fc.integer({ min: 1, max: 5 }),
    (values, written, size) => {
      const secrets = new Secrets();
      secrets.add(values);
      const bytes = Buffer.from(written);
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        secrets.redactChunk(bytes.subarray(n * size, (n + 1) * size)),
      );
      assert.equal(Buffer.concat([...chunks, secrets.drain()]).toString(), secrets.redact(written));
    },
  );
  fc.assert(property, { seed: 5, numRuns: 2000 });
});
