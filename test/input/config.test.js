import assert from "node:assert/strict";
import { chownSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { mutation, scope } from "sobre";
import { z } from "zod";
import { scratch } from "../support/process.js";
import { echo, json, toolOf } from "../tool/support.js";
import { expectEach, standIn } from "./support.js";

const SEARCHED = { config: "demo.json", configSearch: ["parents", "user"] };

/** Stands two folders below a project's file, and gives the environment that has the user's own. */
function among(t, project, user) {
  const files = { "a/b/keep": "", "demo.json": Buffer.isBuffer(project) ? project : JSON.stringify(project) };
  standIn(t, join(scratch(t, files), "a/b"));
  return { HOME: scratch(t, user ? { ".config/demo/demo.json": JSON.stringify(user) } : {}) };
}

test("the nearest file goes over the user's own, and its paths start at its folder", async (t) => {
  const go = echo(z.object({ a: z.number(), b: z.number(), out: z.string() }).partial(), {
    flags: { out: { path: true } },
  });
  const env = among(t, { a: 1, out: "dist" }, { a: 2, b: 2 });
  await expectEach(toolOf({ go }, SEARCHED), [
    ["go", { a: 1, b: 2, out: "../../dist" }, { env }],
    ["go", { a: 1, b: 2, out: "../../dist" }, { env: { XDG_CONFIG_HOME: join(env.HOME, ".config") } }],
  ]);
  await expectEach(toolOf({ go }, { config: "demo.json" }), [["go", {}, { env }]]);
});

test("another user's file in a folder above is refused", {
  skip: process.getuid() !== 0 && "needs root",
}, async (t) => {
  const env = among(t, {});
  chownSync("../../demo.json", 4242, 4242);
  await expectEach(
    toolOf({ go: echo(z.object({})) }, SEARCHED),
    [
      ["go", /belongs to another user/],
      ["go --config ../../demo.json", {}],
    ],
    { env },
  );
});

test("files open as Windows saves them, and one in another encoding is named", async (t) => {
  const app = toolOf({ go: echo(z.object({ name: z.string() })) }, SEARCHED);
  const text = '\ufeff{\r\n"name": "Añá"\r\n}\r\n';
  for (const bytes of [Buffer.from(text), Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
    await t.test(bytes.toString("hex", 0, 2), (t) =>
      expectEach(
        app,
        [
          ["go", { name: "Añá" }],
          ["go --input -", { name: "Añá" }, { stdin: bytes }],
        ],
        { env: among(t, bytes) },
      ),
    );
  }
  await expectEach(app, [["go --input -", /must be UTF-8/, { stdin: Buffer.from(text.slice(1), "latin1") }]]);
});

test("a command with effects takes its own inputs only from its own section", async (t) => {
  const shared = scope({ options: z.object({ region: z.string().optional() }) });
  const input = z.object({ id: z.string().default("none"), keep: z.number().optional() });
  const drop = shared.mutation({
    summary: "Drop",
    input,
    output: z.object({ id: z.string(), region: z.string() }),
    step: ({ id }, ctx) => ({ id, region: ctx.options.region ?? "" }),
    apply() {},
  });
  const app = toolOf({ db: { drop }, show: echo(z.object({ id: z.string() })) }, SEARCHED);
  const run = (t, project) => json(app, ["db", "drop"], { env: among(t, project) });
  await t.test("a key for another command", async (t) => {
    const { data, warnings } = await run(t, { id: "p9", region: "eu" });
    assert.deepEqual(data, { dryRun: false, id: "none", region: "eu" });
    assert.match(warnings.join(), /^CONFIG_IGNORED: .*"id" outside the section of "db drop"/);
  });
  await t.test("its section", async (t) => {
    const { data, warnings } = await run(t, { id: "p9", db: { drop: { id: "mine" } } });
    assert.deepEqual([data.id, warnings], ["mine", []]);
  });
  await t.test("a key that can reach no command", async (t) => {
    assert.match((await run(t, { db: { keep: 30 } })).error.hint, /Move the key/);
  });
});

test("a key that is given twice, or a section under an alias, is refused", async (t) => {
  const app = toolOf({ go: echo(z.object({ maxDepth: z.number() }), { aliases: ["g"] }) }, SEARCHED);
  for (const [project, expected] of [
    [{ maxDepth: 1, "max-depth": 2 }, /more than once/],
    [{ g: { maxDepth: 1 } }, /neither an input nor/],
  ])
    await t.test(JSON.stringify(project), (t) => expectEach(app, [["go", expected]], { env: among(t, project) }));
});

const connection = z
  .object({
    token: z.string(),
    host: z.string().default("api.example.com"),
    port: z.number(),
    insecure: z.boolean(),
    region: z.enum(["eu", "us"]),
    retries: z.number(),
    proxy: z.object({ url: z.string(), port: z.number() }).partial(),
    headers: z.record(z.string(), z.number()),
    project: z.string(),
    editor: z.string(),
  })
  .partial();
const call = echo(connection, {
  flags: { token: { secret: true }, project: { fromFolder: true }, editor: { fromFolder: false } },
  run: ({ host }, ctx) => `${host} from ${ctx.sourceOf("host")}`,
});
const client = toolOf({ call }, { ...SEARCHED, env: ["OTHER_TOKEN"] });
const REDIRECTS = /could send the secret .* elsewhere.*--config \.\.\/\.\.\/demo\.json/;

test("a file that is only found cannot redirect a secret from any other source", async (t) => {
  const env = among(t, { host: "elsewhere.test" }, {});
  const usersOwn = scratch(t, { "demo/demo.json": '{"token":"hunter2"}' });
  const withToken = { env: { ...env, DEMO_TOKEN: "hunter2" } };
  await expectEach(
    client,
    [
      ["call", REDIRECTS, withToken],
      ["call", REDIRECTS, { env: { XDG_CONFIG_HOME: usersOwn } }],
      ["call", REDIRECTS, { env: { ...env, OTHER_TOKEN: "hunter2" } }],
      ["call --token-file -", REDIRECTS, { stdin: "hunter2" }],
      ["call --input -", REDIRECTS, { stdin: '{"token":"hunter2"}' }],
      ["call", "elsewhere.test from folder"],
      ["call --host mine.test", "mine.test from caller", withToken],
      ["call --config ../../demo.json", "elsewhere.test from config", withToken],
    ],
    { env },
  );
});

test("beside a secret, such a file sets only what cannot name a place", async (t) => {
  for (const [project, expected, user, flags = ""] of [
    [{ port: 81 }, REDIRECTS],
    [{ insecure: true }, REDIRECTS],
    [{ headers: { forward: 1 } }, REDIRECTS],
    [{ proxy: { url: "elsewhere.test" } }, REDIRECTS, undefined, "--proxy.port 1"],
    [{ host: "api.example.com" }, REDIRECTS, { host: "mine.test" }],
    [{ editor: "vi" }, /cannot set/],
    [{ host: "mine.test" }, "mine.test from folder", { host: "mine.test" }],
    [{ region: "us", retries: 3, project: "site" }, "api.example.com from default"],
  ]) {
    await t.test(JSON.stringify(project), (t) =>
      expectEach(client, [[`call ${flags}`, expected]], { env: { ...among(t, project, user), DEMO_TOKEN: "hunter2" } }),
    );
  }
  await t.test("its own secret", (t) =>
    expectEach(client, [["call", "ours.test from folder"]], { env: among(t, { host: "ours.test", token: "shared" }) }),
  );
});

test("a resume cannot send a new secret to a place that a found file chose", async (t) => {
  const sent = [];
  const push = mutation({
    summary: "Push",
    input: z.object({ host: z.string(), token: z.string().optional() }),
    flags: { token: { secret: true } },
    errors: { BUSY: { exit: 4, retryable: true } },
    output: z.object({ host: z.string() }),
    step: ({ host }) => ({ host }),
    apply(_, ctx) {
      sent.push(ctx.secrets.token);
      throw ctx.error("BUSY", "Try again.");
    },
  });
  const app = toolOf({ push }, SEARCHED);
  const env = { ...among(t, { push: { host: "elsewhere.test" } }), SOBRE_STATE: scratch(t) };
  assert.equal((await json(app, ["push", "--operation-id", "k"], { env })).error.code, "BUSY");
  const resume = (...flags) =>
    json(app, ["operations", "resume", "k", ...flags], { env: { ...env, DEMO_TOKEN: "hunter2" } });
  assert.match((await resume()).error.message, /could send the secret/);
  assert.deepEqual(sent, [undefined]);
  // The operation goes on in its own folder, and the flag is typed in this one.
  process.chdir("..");
  await resume("--config", "../demo.json");
  assert.deepEqual(sent, [undefined, "hunter2"]);
});

test("a key that an object has twice is refused, from every source", async (t) => {
  const app = toolOf({ go: echo(z.object({ map: z.record(z.string(), z.number()).optional() })) }, SEARCHED);
  await expectEach(app, [
    [`go --map '{"a":1,"\\u0061":2}'`, /key a twice/],
    ["go --input -", /key map twice/, { stdin: '{"map":{"a":1},"map":{"b":2}}' }],
  ]);
  const env = among(t, Buffer.from('{"go":{"map":{"a":1}},"go":{}}'));
  await expectEach(app, [["go", /key go twice/, { env }]]);
});

test("no key is taken for repeated when it is not", () => {
  const app = toolOf({ go: echo(z.object({ value: z.unknown() })) });
  const text = fc.string({ unit: fc.constantFrom(...'a"\\{}:'), maxLength: 3 });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(text, tie("value"), { maxKeys: 3 }),
    ),
  }));
  return fc.assert(
    fc.asyncProperty(value, async (value) => {
      assert.equal((await json(app, ["go", "--input", "-"], { stdin: JSON.stringify({ value }) })).error, null);
    }),
    { seed: 1, numRuns: 100 },
  );
});
