import assert from "node:assert/strict";
import { test } from "node:test";
import { type } from "arktype";
import fc from "fast-check";
import { group, mutation, tool } from "sobre";
import { runTool } from "sobre/testing";
import * as v from "valibot";
import { z } from "zod";
import { echo, json, toolOf } from "../tool/support.js";
import { expectEach } from "./support.js";

const only = (input, more) => tool({ name: "demo", version: "1", command: echo(input, more) });
const optional = (shape) => z.object(shape).partial();

test("a flag counts, stands alone, or takes several words", async () => {
  const app = only(
    optional({
      verbose: z.int(),
      color: z.enum(["always", "never"]),
      at: z.tuple([z.number(), z.string()]),
      tag: z.array(z.string()),
      file: z.string(),
    }),
    {
      positional: ["file"],
      flags: {
        verbose: { short: "v", count: true },
        color: { short: "c", implied: "always" },
        at: { variadic: true },
        tag: { variadic: true, separator: "," },
      },
    },
  );
  await expectEach(app, [
    ["-vvv --verbose", { verbose: 4 }],
    ["--verbose=3", { verbose: 3 }],
    ["--color a.txt", { color: "always", file: "a.txt" }],
    ["-vcnever", { verbose: 1, color: "never" }],
    ["--color never", /Write --color=never/],
    ["-v 2", /Write -v=2/],
    ["--at -1 007 a.txt", { at: [-1, "007"], file: "a.txt" }],
    ["--tag a b,c -v --tag=d a.txt", { verbose: 1, tag: ["a", "b", "c", "d"], file: "a.txt" }],
    ["--tag a -- b", { tag: ["a"], file: "b" }],
    ["--tag -v", /--tag needs a value/],
  ]);
});

const NESTED = {
  zod: optional({
    db: z.object({ host: z.string(), pool: z.object({ maxSize: z.number() }).optional(), ssl: z.boolean().optional() }),
    ports: z.record(z.string(), z.number()),
  }),
  valibot: v.partial(
    v.object({
      db: v.object({
        host: v.string(),
        pool: v.optional(v.object({ maxSize: v.number() })),
        ssl: v.optional(v.boolean()),
      }),
      ports: v.record(v.string(), v.number()),
    }),
  ),
  arktype: type({
    "db?": { host: "string", "pool?": { maxSize: "number" }, "ssl?": "boolean" },
    "ports?": "Record<string, number>",
  }),
};

for (const [library, input] of Object.entries(NESTED)) {
  test(`${library}: objects take dotted flags, and maps take pairs`, async () => {
    await expectEach(only(input, { flags: { ports: { env: "PORTS" } } }), [
      ["--db.host 007 --db.pool.max-size=3 --no-db.ssl", { db: { host: "007", pool: { maxSize: 3 }, ssl: false } }],
      [`--db '{"host":"a"}' --db.ssl`, { db: { host: "a", ssl: true } }],
      ["--input - --db.ssl", { db: { host: "a", ssl: true } }, { stdin: '{"db":{"host":"a"}}' }],
      ["--db.hots a", /Did you mean --db.host/],
      ["--db.host a --db.host b", /more than once/],
      ["--db.ssl", /^--db.host: /],
      ["--ports web=80 --ports a.b=1 --ports.c.d 2", { ports: { web: 80, "a.b": 1, "c.d": 2 } }],
      ["--ports web=80", { ports: { ssh: 22, web: 80 } }, { env: { PORTS: "ssh=22, web=1" } }],
      ["--no-ports", { ports: {} }, { env: { PORTS: "ssh=22" } }],
      ["--ports web", /KEY=VALUE/],
      ["--ports web=x", /--ports web must be a number/],
      ["--ports a=1 --ports a=2", /more than once/],
      ["--ports __proto__=1", /cannot have the key/],
    ]);
  });
}

test("a union is read as the type that the text can only be", async () => {
  const input = optional({
    cache: z.union([z.string(), z.boolean()]),
    tag: z.union([z.string(), z.array(z.string())]),
    jobs: z.union([z.literal("auto"), z.number()]),
    id: z.union([z.string(), z.number()]),
    from: z.union([z.string(), z.object({ url: z.string() })]),
  });
  await expectEach(only(input), [
    ["--cache --tag a", { cache: true, tag: "a" }],
    ["--no-cache --tag a --tag b", { cache: false, tag: ["a", "b"] }],
    ["--cache dir", { cache: "dir" }],
    ["--cache Off", { cache: false }],
    ["--jobs auto --id 007", { jobs: "auto", id: "007" }],
    ["--jobs 1.50 --id 7", { jobs: 1.5, id: 7 }],
    ["--id -42 --from {a}", { id: -42, from: "{a}" }],
    [`--from '{"url":"u"}'`, { from: { url: "u" } }],
    ["--from.url u", { from: { url: "u" } }],
  ]);
});

test("an input that is a union of objects has the flags of each branch", async () => {
  for (const input of [
    z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("disk"), dir: z.string() }),
      z.object({ kind: z.literal("web"), port: z.number() }),
    ]),
    v.variant("kind", [
      v.object({ kind: v.literal("disk"), dir: v.string() }),
      v.object({ kind: v.literal("web"), port: v.number() }),
    ]),
  ]) {
    await expectEach(only(input), [
      ["--kind web --port 80", { kind: "web", port: 80 }],
      ["--kind tape", /one of: disk, web/],
      ["--kind web", /^--port/],
      ["--kind web --port 80 --dir d", /--dir does not go with/],
    ]);
  }
});

test("--no-NAME sends null or an empty list", async () => {
  const input = z.object({
    owner: z.string().nullable().optional(),
    size: z.number().nullish(),
    tag: z.array(z.string()).default(["x"]),
    name: z.string().optional(),
  });
  await expectEach(only(input), [
    ["--no-owner --no-tag --size null", { owner: null, size: null, tag: [] }],
    ["--owner null", { owner: "null", tag: ["x"] }],
    ["--tag a --no-tag", /more than once/],
    ["--no-tag --tag a", /more than once/],
    ["--no-name", /Unknown flag/],
  ]);
});

test("no boolean that is typed after its flag becomes an argument", async () => {
  const input = z.object({ force: z.boolean(), all: z.boolean(), files: z.array(z.string()) });
  const remove = mutation({
    summary: "Remove",
    effect: "destructive",
    input,
    positional: ["files"],
    flags: { force: { short: "f" }, all: { short: "a" } },
    output: z.object({}),
    step: () => ({}),
    apply: () => assert.fail("applied"),
  });
  const app = toolOf({ remove }, { shortFlags: { yes: "y" } });
  const spellings = ["true", "1", "yes", "on", "false", "0", "no", "off"].flatMap((word) => [word, word.toUpperCase()]);
  const flags = ["--force", "--no-force", "-f", "-af", "--yes", "-y", "--dry-run", "--quiet"];
  await expectEach(
    app,
    flags.flatMap((flag) => spellings.map((word) => [`remove a ${flag} ${word}`, /is unclear/])),
  );

  await expectEach(only(z.object({ id: z.string(), web: z.boolean() }), { positional: ["id"] }), [
    ["--web 1", { id: "1", web: true }],
    ["--web -- no", { id: "no", web: true }],
    ["--web no", /is unclear/],
    ["--web=no 0", { id: "0", web: false }],
  ]);
});

test("a list in one text is read whole or refused, never cut in the wrong place", async () => {
  const input = optional({ to: z.array(z.string()), ids: z.array(z.number()) });
  const from = (env, expected) => ["", expected, { env }];
  await expectEach(only(input, { flags: { to: { env: "TO" }, ids: { env: "IDS" } } }), [
    from({ TO: ' ["a,b","c"]', IDS: "[1,2]" }, { to: ["a,b", "c"], ids: [1, 2] }),
    from({ TO: "[]" }, { to: [] }),
    from({ TO: "a\r\nb\n" }, { to: ["a", "b"] }),
    from({ TO: "[::1]:80,[::2]:80" }, { to: ["[::1]:80", "[::2]:80"] }),
    ...["['a','b']", "[a,b]", '["a","b"'].map((TO) => from({ TO }, /^TO is not usable JSON/)),
    ...['"a,b",c', "*.{js,ts}", "a,,b"].map((TO) => from({ TO }, /unclear where one value of TO ends/)),
    [`--to '["a","b"]'`, /JSON array is unclear/],
    ["--to [0] --ids [1,2]", { to: ["[0]"], ids: [1, 2] }],
  ]);
});

test("an input has any name and any spelling", async () => {
  const input = optional({
    format: z.string(),
    version: z.string(),
    host: z.string(),
    one: z.boolean(),
    n: z.number(),
  });
  const flags = { format: { long: "outFormat" }, host: { short: "h" }, one: { short: "1" } };
  const app = toolOf({ go: echo(input, { flags }) });
  await expectEach(app, [
    ["go --outFormat svg --version 2 -h db -1 --n -2", { format: "svg", version: "2", host: "db", one: true, n: -2 }],
    ["--version", { name: "demo", version: "2.1.0" }],
  ]);
  assert.throws(() => echo(input), /"format" cannot be --format.*long/);
  assert.throws(() => only(optional({ version: z.string() })), /keeps --version/);
  assert.throws(() => echo(input, { flags: { ...flags, host: { count: true } } }), /must be a number/);
});

test("standard flags have the short forms that the tool gives them", async () => {
  const go = echo(optional({ all: z.boolean(), out: z.string() }), {
    flags: { all: { short: "a" }, out: { short: "o" } },
  });
  const app = toolOf({ go }, { shortFlags: { json: "j", format: "F", version: "V" } });
  const run = (...argv) => runTool(app, argv);
  assert.deepEqual((await run("go", "-aj")).envelope.data, { all: true });
  assert.deepEqual((await run("-F", "ndjson", "go")).events.length, 2);
  assert.equal((await run("-j", "nonsense")).envelope.error.code, "INVALID_ARGUMENTS");
  assert.equal((await run("go", "-oj")).envelope, undefined);
  assert.equal((await run("-V")).stdout, "demo 2.1.0\n");
  assert.throws(() => toolOf({ go }, { shortFlags: { jsno: "j" } }), /not a standard flag/);
  await assert.rejects(toolOf({ go }, { shortFlags: { quiet: "a" } }).manifest(), /"all" cannot be -a/);
});

test("a read command accepts a dry run, unless it runs another program", async () => {
  const command = z.array(z.string()).meta({ "x-command": true });
  const app = toolOf({ go: echo(z.object({})), wrap: echo(z.object({ command }), { positional: ["command"] }) });
  await expectEach(app, [
    ["go --dry-run", {}],
    ["go --input -", {}, { stdin: '{"dryRun":true}' }],
    ["wrap --dry-run -- rm x", /Unknown flag --dry-run/],
  ]);
  const shell = echo(z.object({}), { run: (_, ctx) => ctx.handOver(["true"]) });
  await expectEach(toolOf({ shell }), [["shell --dry-run", /has no dry run/]]);
});

test("a default command runs when none is named, but never for a typo that has effects", async () => {
  const input = z.object({
    files: z.array(z.string()),
    out: z.string().optional(),
    tag: z.array(z.string()).optional(),
  });
  const more = { positional: ["files"], flags: { tag: { variadic: true } } };
  const rules = echo(z.object({}), { run: () => "rules" });
  const fix = mutation({ summary: "Fix", input, ...more, output: z.object({}), step: () => ({}), apply() {} });
  const nested = async () => group({ default: "fix", commands: { fix, rules } });
  const app = toolOf({ lint: echo(input, more), rules, nested }, { default: "lint" });
  await expectEach(app, [
    ["", { files: [] }],
    ["a.md rules", { files: ["a.md", "rules"] }],
    ["--out rules a.md", { files: ["a.md"], out: "rules" }],
    ["--tag a b c", { files: [], tag: ["a", "b", "c"] }],
    ["-- rules", { files: ["rules"] }],
    ["rules", "rules"],
    ["nested a.md", { dryRun: false }],
    ["nested rulse", /Did you mean rules/],
  ]);
  const { commands } = (await json(app, ["--describe"])).data;
  assert.deepEqual(
    commands.filter((one) => one.default).map((one) => one.operation),
    ["demo.lint", "demo.nested.fix"],
  );
});

test("what is spelled as flags arrives as it was meant", async () => {
  const input = z.object({
    verbose: z.int(),
    tag: z.array(z.string()),
    vars: z.record(z.string(), z.string()),
    db: z.object({ host: z.string() }),
    owner: z.string().nullable(),
  });
  const app = only(input, { flags: { verbose: { short: "v", count: true } } });
  const text = fc.string().filter((one) => !/^\s*\[/.test(one));
  const values = fc.record(
    {
      verbose: fc.nat(4),
      tag: fc.array(text),
      vars: fc.dictionary(fc.stringMatching(/^[a-z][\w.-]{0,4}$/), fc.string(), { noNullPrototype: true }),
      db: fc.record({ host: fc.string() }, { noNullPrototype: true }),
      owner: fc.option(fc.string()),
    },
    { noNullPrototype: true },
  );
  await fc.assert(
    fc.asyncProperty(values, async (meant) => {
      const argv = [
        ...(meant.verbose ? [`-${"v".repeat(meant.verbose)}`] : []),
        ...meant.tag.map((tag) => `--tag=${tag}`),
        ...Object.entries(meant.vars).flatMap(([key, value]) => ["--vars", `${key}=${value}`]),
        `--db.host=${meant.db.host}`,
        meant.owner === null ? "--no-owner" : `--owner=${meant.owner}`,
      ];
      assert.deepEqual((await json(app, argv)).data, meant);
    }),
    { seed: 15, numRuns: 200 },
  );
  const word = fc.constantFrom(
    "-v",
    "-vv=",
    "--tag",
    "--vars",
    "--vars.",
    "--db",
    "--db.host",
    "--no-db",
    "--no-",
    "--",
    "-",
    "=",
    "a=b",
    "{",
    "[1]",
    "null",
    "-1",
    "no",
    "--owner",
  );
  await fc.assert(
    fc.asyncProperty(fc.array(word, { maxLength: 7 }), async (argv) =>
      assert.ok([0, 2].includes((await json(app, argv)).exitCode)),
    ),
    { seed: 15, numRuns: 400 },
  );
});
