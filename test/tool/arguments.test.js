import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { type } from "arktype";
import * as v from "valibot";
import { z } from "zod";
import { scratch } from "../support/process.js";
import { echo, json, toolOf } from "./support.js";

const inputs = {
  valibot: v.object({
    dir: v.string(),
    maxDepth: v.optional(v.pipe(v.number(), v.integer(), v.maxValue(9)), 3),
    mode: v.optional(v.picklist(["fast", "slow"]), "fast"),
    tag: v.optional(v.array(v.string())),
    cache: v.optional(v.boolean(), true),
  }),
  zod: z.object({
    dir: z.string(),
    maxDepth: z.int().max(9).default(3),
    mode: z.enum(["fast", "slow"]).default("fast"),
    tag: z.array(z.string()).optional(),
    cache: z.boolean().default(true),
  }),
  arktype: type({
    dir: "string",
    maxDepth: "number.integer <= 9 = 3",
    mode: "'fast' | 'slow' = 'fast'",
    "tag?": "string[]",
    cache: "boolean = true",
  }),
};
const defaults = { dir: "d", maxDepth: 3, mode: "fast", cache: true };

for (const [library, input] of Object.entries(inputs)) {
  const app = toolOf({
    go: echo(input, {
      positional: ["dir"],
      flags: { maxDepth: { short: "d", aliases: ["depth"] }, cache: { short: "c" } },
    }),
  });

  test(`${library}: flags become typed input`, async () => {
    const cases = [
      [["go", "d"], {}],
      [
        ["go", "007", "--max-depth", "-2", "--mode=slow", "--no-cache"],
        { dir: "007", maxDepth: -2, mode: "slow", cache: false },
      ],
      [["go", "-cd4", "--tag", "a,b", "--tag=-x", "d"], { maxDepth: 4, tag: ["a,b", "-x"] }],
      [["--depth", "5", "go", "--cache=false", "--", "--json"], { dir: "--json", maxDepth: 5, cache: false }],
      [["go", "--dir", "", "-d=1", "-d", "1"], { dir: "", maxDepth: 1 }],
      [["go", "-1.5"], { dir: "-1.5" }],
    ];
    for (const [argv, expected] of cases)
      assert.deepEqual((await json(app, argv)).data, { ...defaults, ...expected }, argv.join(" "));
  });

  test(`${library}: a usage error names its argument`, async () => {
    const cases = [
      [[], /<dir> is required/],
      [["d", "e"], /Unexpected argument "e"/],
      [["d", "--max-depth", "10"], /^--max-depth: /],
      [["d", "--max-depth", "0x1"], /--max-depth must be a number/],
      [["d", "--max-depth="], /--max-depth must be a number/],
      [["d", "--max-depth", "9007199254740993"], /cannot hold exactly/],
      [["d", "--mode", "fsat"], /one of: fast, slow. Did you mean fast/],
      [["d", "--cache=maybe"], /must be true or false/],
      [["d", "--cache", "--no-cache"], /more than once/],
      [["d", "--tag", "--cache"], /--tag needs a value/],
      [["d", "--tag"], /--tag needs a value/],
      [["d", "--maxDepth", "1"], /Unknown flag --maxDepth. Did you mean --max-depth/],
      [["d", "--yes"], /Unknown flag --yes/],
      [["d", "--limit", "1"], /Unknown flag --limit/],
      [["d", "--timeout", "30"], /--timeout must be a time/],
      [["d", "--timeout", "0s"], /--timeout must be a time/],
      [["d", "--format", "text"], /cannot be used together/],
    ];
    for (const [args, expected] of cases) {
      const { exitCode, error, operation } = await json(app, ["go", ...args]);
      assert.deepEqual([exitCode, error?.code, operation], [2, "INVALID_ARGUMENTS", "demo.go"], args.join(" "));
      assert.match(`${error.message} ${error.hint}`, expected);
    }
  });

  test(`${library}: --input gives the whole input, and flags go over it`, async (t) => {
    const file = join(scratch(t, { "in.json": '\ufeff{\r\n"dir": "d", "tag": ["x"], "maxDepth": 1}\r\n' }), "in.json");
    assert.deepEqual((await json(app, ["go", "--input", file, "-d", "2"])).data, {
      ...defaults,
      tag: ["x"],
      maxDepth: 2,
    });
    const refused = {
      '{"dri":"d"}': /Unknown input "dri"/,
      "[]": /one JSON object/,
      "{": /not usable JSON/,
      '{"dir":1}': /^--input: dir: /,
      '{"dir":"d","maxDepth":9007199254740993}': /not usable JSON/,
      '{"dir":"d","__proto__":{}}': /Unknown input/,
    };
    for (const [stdin, expected] of Object.entries(refused))
      assert.match((await json(app, ["go", "--input", "-"], { stdin })).error.message, expected);
  });
}

test("arrays keep their shape with 0, 1 and 2 values, and an absent switch is off", async () => {
  const app = toolOf({
    go: echo(v.object({ sizes: v.array(v.number()), all: v.boolean() }), { positional: ["sizes"] }),
  });
  for (const sizes of [[], [1], [1, -2.5]])
    assert.deepEqual((await json(app, ["go", ...sizes.map(String)])).data, { sizes, all: false });
});

test("an object is given as JSON, and a transform runs once", async () => {
  const input = v.object({
    at: v.object({ x: v.number() }),
    name: v.pipe(
      v.string(),
      v.transform((name) => `${name}!`),
    ),
  });
  assert.deepEqual((await json(toolOf({ go: echo(input) }), ["go", "--at", '{"x":1}', "--name", "a"])).data, {
    at: { x: 1 },
    name: "a!",
  });
});

test("a secret comes from a variable, a file or stdin, never from argv", async (t) => {
  const command = echo(v.object({ apiKey: v.pipe(v.string(), v.minLength(6)) }), {
    flags: { apiKey: { secret: true } },
    run: ({ apiKey }) => [apiKey.length, apiKey],
  });
  const app = toolOf({ go: command });
  const file = join(scratch(t, { key: "s3cret-one\r\n" }), "key");
  const expected = [10, "[redacted]"];
  assert.deepEqual((await json(app, ["go"], { env: { DEMO_API_KEY: "s3cret-one" } })).data, expected);
  assert.deepEqual((await json(app, ["go", "--api-key-file", file])).data, expected);
  assert.deepEqual((await json(app, ["go", "--api-key-file", "-"], { stdin: "s3cret-one\n" })).data, expected);
  for (const [args, env] of [
    [["--api-key", "s3cret-one"]],
    [["--api-key=s3cret-one"]],
    [[], { DEMO_API_KEY: "s3cr" }],
    [[]],
  ]) {
    const { exitCode, stdout, stderr } = await json(app, ["go", ...args], { env });
    assert.equal(exitCode, 2);
    assert.doesNotMatch(stdout + stderr, /s3cr/);
  }
});
