import assert from "node:assert/strict";
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { bin, root, runJson, runNode, scratch, start } from "../support/process.js";

const TINY = (version) => `import { query, tool } from "sobre";
import * as v from "valibot";
const command = query({ summary: "Say hello", output: v.object({ hello: v.string() }), run: () => ({ hello: "año" }) });
if (import.meta.main) await tool({ name: "tiny", version: "${version}", command }).main();
`;

/** A project that has this checkout's packages, and a `build` that runs in it. */
function project(t, files) {
  const cwd = scratch(t, files);
  symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"));
  const env = { SOBRE_STATE: join(scratch(t), "state") };
  return { cwd, state: env.SOBRE_STATE, build: (...args) => runJson(bin("sobre"), ["build", ...args], { cwd, env }) };
}

/** Builds `entry` into a folder that holds nothing else. */
async function buildAlone(t, entry, node = ">=20.19") {
  const cwd = scratch(t);
  const file = join(cwd, "tool");
  const built = await project(t, { "package.json": JSON.stringify({ engines: { node } }) }).build(entry, "--out", file);
  assert.deepEqual([built.error, built.warnings], [null, []]);
  const options = { cwd, env: { SOBRE_STATE: join(scratch(t), "state"), TMPDIR: scratch(t), NODE_PATH: undefined } };
  const run = (args, env) => runJson(file, args, { cwd, env: { ...options.env, ...env } });
  return { file, cwd, options, run, native: built.data.native };
}

const hasSqlite = process.getBuiltinModule("node:sqlite") !== undefined;

test("a built file works alone", async (t) => {
  const { file, cwd, options, run, native } = await buildAlone(t, join(root, "test/tooling/kitchen/main.ts"));

  await t.test("as a program, as CommonJS and as an ES module, and knows where it is", async (t) => {
    for (const type of [undefined, "commonjs", "module"]) {
      const folder = join(scratch(t, { "a b/package.json": JSON.stringify({ type }) }), "a b");
      for (const name of ["kitchen", "kitchen.js", type === "module" ? "kitchen.cjs" : "kitchen.mjs"]) {
        copyFileSync(file, join(folder, name));
        const { stdout, stderr } = await runNode(join(folder, name), ["where", "--json"]);
        assert.deepEqual(JSON.parse(stdout).data, {
          cook: "ana",
          url: pathToFileURL(join(folder, name)).href,
          threads: false,
        });
        assert.equal(stderr, "");
      }
    }
    assert.match((await start([file, "--version"]).done).stdout, /1\.0\.0/);
  });

  await t.test("with effects, and leaves no temporary file", async () => {
    assert.match(native, /^@libsql\//);
    const jot = () => run(["jot", "milk", "--operation-id", "monday"]);
    assert.deepEqual((await jot()).data, { dryRun: false, line: "milk" });
    assert.equal((await jot()).meta.replayed, true);
    assert.equal(readFileSync(join(cwd, "notes.txt"), "utf8"), "milk\n");
    assert.equal((await run(["operations", "list"])).data.items.length, 1);
    assert.deepEqual(readdirSync(options.env.TMPDIR), []);
  });

  await t.test("and SOBRE_CRASH_AT does not kill it", async () => {
    assert.equal((await run(["jot", "eggs"], { SOBRE_CRASH_AT: "1" })).ok, true);
  });

  await t.test("with the licences of what it includes", () => {
    const text = readFileSync(file, "utf8");
    for (const name of ["sobre", "valibot", "libsql"]) assert.ok(text.includes(`// Includes ${name}:`), name);
    assert.match(text, /^\/\/ @valibot\/to-json-schema /m);
  });

  await t.test("or says what keeps it from loading SQLite", { skip: hasSqlite && "Node.js has its own" }, async () => {
    const other = join(cwd, "foreign");
    writeFileSync(other, readFileSync(file, "utf8").replace(`"${native}"`, '"@libsql/another-system"'));
    const { error } = await runJson(other, ["jot", "tea"], options);
    assert.match(error.message, /needs SQLite/);
    assert.deepEqual([error.code, error.retryable], ["STATE_UNSUPPORTED", false]);
    assert.match((await run(["jot", "tea"], { TMPDIR: join(cwd, "absent") })).error.message, /temporary folder/);
  });

  await t.test("with a lazy command, wide characters, help and Spanish", async () => {
    assert.equal((await runNode(file, ["menu"], options)).stdout, "写真  |\nsoup  |\n");
    assert.match((await runNode(file, ["--help", "--lang", "es"], options)).stdout, /Uso.*Show the menu/s);
  });

  await t.test("with a rare schema keyword", async () => {
    assert.equal((await run(["taste", "soup"])).data.served, true);
    assert.equal((await run(["taste", "cake"])).data.served, false);
  });

  await t.test("with an import that is known only at run time", async (t) => {
    const plugin = join(scratch(t, { "plugin.mjs": 'export default await "salt";' }), "plugin.mjs");
    assert.equal((await run(["where", "--plugin", plugin])).data.plugin, "salt");
  });

  await t.test("with the watchdog and with a supervisor", async () => {
    assert.equal((await run(["where"], { KITCHEN_GUARD: "watchdog" })).data.threads, true);
    for (const KITCHEN_GUARD of [undefined, "watchdog", "supervisor"]) {
      const { code, error } = await run(["spin", "--timeout", "300ms"], { KITCHEN_GUARD });
      assert.deepEqual([code, error.code], [4, "TIMEOUT"]);
    }
    const { code, error } = await run(["die"], { KITCHEN_GUARD: "supervisor" });
    assert.deepEqual([code, error.code], [4, "INTERNAL"]);
  });

  await t.test("as an MCP server", async (t) => {
    const client = new Client({ name: "test", version: "1" });
    t.after(() => client.close());
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [file, "--mcp"], ...options, stderr: "ignore" }),
    );
    const { tools } = await client.listTools();
    const answer = await client.callTool({ name: tools.find(({ name }) => name.endsWith("menu")).name, arguments: {} });
    assert.match(JSON.stringify(answer), /soup/);
  });

  await t.test("on a Node.js other than the one that built it", async () => {
    const other = join(cwd, "other");
    writeFileSync(other, readFileSync(file, "utf8").replace(`engine:"${process.version}`, 'engine:"v0'));
    assert.equal((await runJson(other, ["where"])).data.cook, "ana");
    // With another flag, V8 itself refuses the cache.
    assert.match((await start([process.execPath, "--no-opt", file, "where"]).done).stdout, /ana/);
  });
});

test("for a Node.js that has SQLite, a tool with effects carries no native code", async (t) => {
  const entry = join(root, "test/tooling/kitchen/main.ts");
  const { run, native } = await buildAlone(t, entry, "^22.16 || >=24.1.0");
  assert.equal(native, null);
  const { error } = await run(["jot", "milk"]);
  if (hasSqlite) assert.equal(error, null);
  else assert.match(error.message, /needs SQLite.*22\.16/);
  assert.equal((await project(t).build(entry, "--dry-run")).data.native === null, hasSqlite);
});

const examples = readdirSync(join(root, "examples")).filter((name) =>
  existsSync(join(root, "examples", name, "src/cli.ts")),
);

for (const name of examples) {
  test(`${name} builds, and describes itself as before`, async (t) => {
    const { run, native } = await buildAlone(t, bin(name));
    assert.equal(native === null, name === "inventory");
    assert.deepEqual((await run(["--describe"])).data, (await runJson(bin(name), ["--describe"])).data);
  });
}

test("a dry run writes nothing; building again replaces the file and keeps the journal small", async (t) => {
  const packageJson = JSON.stringify({ name: "tiny", source: "main.js", bin: { tiny: "out/tiny.cjs" } });
  const { cwd, state, build } = project(t, { "main.js": TINY("1.0.0"), "package.json": `\ufeff${packageJson}` });
  const plan = await build("--dry-run");
  assert.deepEqual(plan.data, { dryRun: true, entry: "main.js", out: "out/tiny.cjs", native: null });
  assert.deepEqual([existsSync(join(cwd, "out")), existsSync(state)], [false, false]);
  assert.equal((await build("--expect-plan", plan.meta.planDigest)).error, null);

  writeFileSync(join(cwd, "main.js"), TINY("2.0.0"));
  assert.equal((await build("--expect-plan", plan.meta.planDigest)).error.code, "PLAN_CHANGED");
  assert.equal((await build()).error, null);
  const file = join(cwd, "out/tiny.cjs");
  assert.deepEqual(readdirSync(join(cwd, "out")), ["tiny.cjs"]);
  assert.equal((await runJson(file, ["--version"])).data.version, "2.0.0");
  assert.equal((await runJson(file)).data.hello, "año");
  const stored = readdirSync(state, { recursive: true }).reduce(
    (sum, name) => sum + statSync(join(state, name)).size,
    0,
  );
  assert.ok(stored < statSync(file).size / 4, `${stored} bytes of state`);
  assert.equal((await build("out/tiny.cjs")).error.code, "INVALID_ARGUMENTS");
});

test("a package's only bin is the default entry, and may be CommonJS", async (t) => {
  const { cwd, build } = project(t, {
    "package.json": JSON.stringify({ name: "@team/old", bin: "./run.js" }),
    "run.js": '#!/usr/bin/env node\nif (require.main === module) console.log(require("./package.json").name);',
  });
  assert.equal((await build()).data.out, "dist/old.cjs");
  assert.equal((await runNode(join(cwd, "dist/old.cjs"))).stdout, "@team/old\n");
});

test("modules run in the order of their imports, also those that a lazy command shares", async (t) => {
  const { cwd, build } = project(t, {
    "bin.js": 'import "./main.js";',
    "main.js": `import "./env.js";
      import { tool } from "sobre";
      import { flavour } from "./config.js";
      await tool({ name: "order", version: flavour, commands: { show: () => import("./show.js") } }).main();`,
    "env.js": 'process.env.FLAVOUR = "lemon";',
    "config.js": "export const flavour = process.env.FLAVOUR;",
    "show.js": `import { query } from "sobre";
      import * as v from "valibot";
      import { flavour } from "./config.js";
      export default query({ summary: "Show", output: v.object({ flavour: v.string() }), run: () => ({ flavour }) });`,
  });
  assert.equal((await build("bin.js")).error, null);
  assert.deepEqual((await runJson(join(cwd, "dist/bin.cjs"), ["show"])).data, { flavour: "lemon" });
});

test("what two modules load with createRequire is bundled once", async (t) => {
  const uses = (name) => `import { createRequire } from "node:module";
const require = createRequire(import.meta.url);
export const ${name} = () => [require("fastest-levenshtein"), require("node:path").sep, require("./package.json").name];`;
  const { cwd, build } = project(t, {
    "package.json": '{"name":"twice"}',
    "a.js": uses("a"),
    "b.js": uses("b"),
    "main.js": `import { a } from "./a.js";
      import { b } from "./b.js";
      console.log(a()[0] === b()[0], a()[0].distance("a", "b"), ...b().slice(1));`,
  });
  const out = join(scratch(t), "twice");
  assert.equal((await build(join(cwd, "main.js"), "--out", out)).error, null);
  assert.equal((await runNode(out)).stdout, "true 1 / twice\n");
});

test("import.meta.resolve, which cannot be built, gives a warning", async (t) => {
  const { build } = project(t, { "main.js": 'console.log(import.meta.resolve("./other.js"));' });
  assert.match((await build("main.js", "--dry-run")).warnings.join(), /^IMPORT_META: main\.js /);
});

test("a tool that nothing starts gives a warning", async (t) => {
  const { build } = project(t, {
    "cli.js": TINY("1.0.0").replace(/^if .*?await (.*)\.main\(\)/m, "export const cli = $1"),
    "main.js": 'import { cli } from "./cli.js";\nawait cli.main();',
  });
  assert.match((await build("cli.js", "--dry-run")).warnings.join(), /^NO_MAIN: cli\.js /);
  assert.deepEqual((await build("main.js", "--dry-run")).warnings, []);
});

test("no hint leads to the registry's sobre, or to removing a folder", async (t) => {
  const { build } = project(t, { "main.js": TINY("1.0.0"), "dist/kept": "" });
  assert.match((await build("main.js", "--out", "dist")).error.hint, /names a file/);
  const uninstalled = join(scratch(t, { "main.js": 'import "sobre/files";' }), "main.js");
  assert.match((await build(uninstalled)).error.hint, /registry is another package/);
});

test("a mistake names its cause and writes nothing", async (t) => {
  const files = {
    "main.js": TINY("1.0.0"),
    "broken.ts": "await 1;\nconst = 2;",
    "lost.js": 'import "./gone.js";',
    "needy.js": 'import word from "seasoning";\nconsole.log(word);',
  };
  const { cwd, build } = project(t, files);
  for (const [args, code, message] of [
    [[], "INVALID_ARGUMENTS", /nothing to build/],
    [["absent.ts"], "FILE_NOT_FOUND", /absent\.ts/],
    [["broken.ts"], "BUILD_FAILED", /^broken\.ts:2: /],
    [["lost.js"], "BUILD_FAILED", /gone\.js/],
    [["needy.js"], "BUILD_FAILED", /needy\.js imports seasoning/],
    [["main.js", "--out", "main.js"], "FILE_EXISTS", /not an earlier build/],
    [["main.js", "--out", "lost.js/x"], "INVALID_PATH", /lost\.js/],
  ]) {
    const { error } = await build(...args);
    assert.equal(error.code, code);
    assert.match(error.message, message);
  }
  assert.deepEqual(readdirSync(cwd).sort(), [...Object.keys(files), "node_modules"].sort());
  assert.equal(readFileSync(join(cwd, "main.js"), "utf8"), files["main.js"]);

  const home = scratch(t, { "node_modules/seasoning/index.js": 'module.exports = "salt";' });
  await build("needy.js", "--external", "seasoning", "--out", join(home, "needy"));
  assert.equal((await runNode(join(home, "needy"))).stdout, "salt\n");
});

test("without rolldown, the error says how to install it", async (t) => {
  const cwd = scratch(t, { "main.js": "" });
  for (const name of ["bin", "dist", "package.json"]) cpSync(join(root, name), join(cwd, name), { recursive: true });
  for (const name of Object.keys(JSON.parse(readFileSync(join(root, "package.json"))).dependencies)) {
    mkdirSync(join(cwd, "node_modules", name, ".."), { recursive: true });
    symlinkSync(join(root, "node_modules", name), join(cwd, "node_modules", name));
  }
  const { code, error } = await runJson(join(cwd, "bin/sobre.js"), ["build", "main.js", "--dry-run"], { cwd });
  assert.deepEqual([code, error.code], [3, "BUNDLER_MISSING"]);
  assert.match(error.hint, /npm install --save-dev rolldown/);
});
