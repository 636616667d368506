import assert from "node:assert/strict";
import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { needs, root, scratch, start } from "../support/process.js";

const { dependencies, devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const outsideNpm = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) => /^npm_(?!config_(?:cache|registry|userconfig))/.test(name))
    .map((name) => [name, undefined]),
);

async function succeed(cwd, ...argv) {
  const { code, stdout, stderr } = await start(argv, { cwd, env: outsideNpm }).done;
  assert.equal(code, 0, `${argv.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

/** Builds the README's tool in a new project that has Sobre from `source`, and runs it. */
async function useFrom(t, source) {
  const [, file, code] = /^```ts (\S+)\n(.*?)^```$/ms.exec(readFileSync(join(root, "README.md"), "utf8"));
  const wanted = {
    sobre: source,
    valibot: dependencies.valibot,
    typescript: devDependencies.typescript,
    "@types/node": devDependencies["@types/node"],
  };
  const cwd = scratch(t, { "package.json": JSON.stringify({ type: "module", dependencies: wanted }), [file]: code });
  const entries = ["client", "evidence", "diff", "files", "testing"].map(
    (entry) => `export * as ${entry} from "sobre/${entry}";\n`,
  );
  writeFileSync(join(cwd, "entries.ts"), entries.join(""));
  await succeed(cwd, "npm", "install", "--prefer-offline", "--no-audit");
  await succeed(
    cwd,
    "npx",
    "tsc",
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    "--types",
    "node",
    file,
    "entries.ts",
  );
  await succeed(cwd, process.execPath, "entries.js");
  const envelope = await succeed(
    cwd,
    "node_modules/.bin/sobre",
    "run",
    "--json",
    "--",
    process.execPath,
    file.replace(/ts$/, "js"),
    "count",
    "entries.ts",
  );
  assert.equal(JSON.parse(envelope).data.lines, entries.length);
  return { cwd, tool: file.replace(/ts$/, "js") };
}

/** The room that a file or a folder takes on a disk with blocks of 4 KiB. */
function roomFor(path) {
  const stats = lstatSync(path);
  const inside = stats.isDirectory() ? readdirSync(path).map((name) => roomFor(join(path, name))) : [];
  return inside.reduce((sum, bytes) => sum + bytes, Math.ceil(stats.size / 4096) * 4096);
}

test("the packed package passes publint and arethetypeswrong, and a tool outside the checkout runs on it", async (t) => {
  const folder = scratch(t);
  const [{ filename }] = Object.values(
    JSON.parse(await succeed(root, "npm", "pack", "--json", "--pack-destination", folder)),
  );
  const tarball = join(folder, filename);
  await succeed(root, "npx", "publint", "run", tarball, "--strict");
  await succeed(root, "npx", "attw", tarball, "--profile", "esm-only");
  const { cwd, tool } = await useFrom(t, tarball);

  await t.test("and serves MCP with nothing more installed", async (t) => {
    const client = new Client({ name: "test", version: "1" });
    t.after(() => client.close());
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [tool, "--mcp"], cwd }));
    assert.match((await client.listTools()).tools[0].name, /count/);
  });

  await t.test("and an install takes under 8 MB, apart from SQLite's native code", async (t) => {
    const alone = scratch(t, { "package.json": "{}" });
    await succeed(alone, "npm", "install", "--prefer-offline", "--no-audit", tarball);
    const bytes = roomFor(join(alone, "node_modules")) - roomFor(join(alone, "node_modules/@libsql"));
    t.diagnostic(`${bytes} bytes`);
    assert.ok(bytes < 8e6, `${bytes} bytes`);
  });
});

test("a tool outside the checkout runs on a git URL", {
  skip: needs(existsSync(join(root, ".git")), "clone the project with git"),
}, async (t) => {
  // A repository of the working tree, so that what is not yet committed is tested too.
  const repository = scratch(t);
  const files = (await succeed(root, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split(
    "\0",
  );
  for (const file of files.filter((name) => name && existsSync(join(root, name))))
    cpSync(join(root, file), join(repository, file));
  await succeed(
    repository,
    "sh",
    "-c",
    "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm test",
  );
  await useFrom(t, `git+file://${repository}`);
});

test("every tool runs through npx in the checkout", async () => {
  for (const name of ["sobre", "inventory", "photo-organizer", "invoice", "backup"]) {
    assert.equal(JSON.parse(await succeed(root, "npx", "--no", "--", name, "--version", "--json")).data.name, name);
  }
});

test("npm start shows a scan in three formats", async () => {
  assert.match(
    await succeed(root, process.execPath, "scripts/tour.js"),
    / files, .*"operation":"inventory\.scan","ok":true.*"type":"completed"/s,
  );
});

test("dist/ credits the packages that it includes", () => {
  const notices = readFileSync(join(root, "dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  assert.match(notices, /^@valibot\/to-json-schema .*Permission is hereby granted/ms);
});
