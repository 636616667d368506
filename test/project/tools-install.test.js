import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { skip as withoutRestic } from "../../examples/backup/test/world.js";
import { cii, HEADER, pdf, xlsx } from "../../examples/invoice/test/samples.js";
import { root, scratch, start } from "../support/process.js";

const TOOLS = ["inventory", "photo-organizer", "invoice", "backup"];
const manifestIn = (...folder) => JSON.parse(readFileSync(join(...folder, "package.json"), "utf8"));

test("each tool depends on what its copy of Sobre loads, and never on the name sobre", () => {
  const loaded = Object.keys(manifestIn(root).dependencies).filter((name) => name !== "@standard-schema/spec");
  for (const tool of TOOLS) {
    const { dependencies } = manifestIn(root, "examples", tool);
    // A tool with no effects keeps no journal and copies no file.
    const unused = tool === "inventory" ? ["libsql", "@napi-rs/xattr"] : [];
    const missing = loaded.filter((name) => !dependencies[name] && !unused.includes(name));
    assert.deepEqual([missing, dependencies.sobre], [[], undefined], tool);
  }
});

test("the four tools can be packed, installed globally outside the checkout, and run there", async (t) => {
  const [checkout, prefix] = [scratch(t), scratch(t)];
  const row = ["Invoice", "2", "2026-09-14", "Uno SL", "", "EUR", 5, 1];
  const work = scratch(t, {
    "more/a.pdf": pdf({ "factur-x.xml": cii("1") }),
    "more/b.xlsx": xlsx({ A: [HEADER.split(","), row] }),
  });
  const inherited = Object.keys(process.env).filter((name) =>
    /^npm_(?!config_(?:cache|registry|userconfig))/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    SOBRE_STATE: undefined,
    XDG_STATE_HOME: join(work, "state"),
    RESTIC_PASSWORD: "example-password",
    RESTIC_CACHE_DIR: join(work, "cache"),
  };
  async function succeed(cwd, ...argv) {
    const { code, stdout, stderr } = await start(argv, { cwd, env }).done;
    assert.equal(code, 0, `${argv.join(" ")}\n${stdout}${stderr}`);
    return stdout;
  }

  // Packing adds files to a tool's folder for a moment, which other tests must not meet. The copy is built already.
  for (const part of [
    "package.json",
    "LICENSE",
    ".gitignore",
    "dist",
    "scripts",
    ...TOOLS.map((tool) => `examples/${tool}`),
  ])
    cpSync(join(root, part), join(checkout, part), { recursive: true });
  await succeed(checkout, "sh", "-c", ": > scripts/build.js");
  await succeed(checkout, "npm", "pack", "--workspaces", "--pack-destination", prefix);
  const tarballs = readdirSync(prefix).map((name) => join(prefix, name));
  await succeed(work, "npm", "install", "--global", "--prefix", prefix, "--prefer-offline", "--no-audit", ...tarballs);

  for (const tool of TOOLS) cpSync(join(root, "examples", tool, "fixture"), join(work, tool), { recursive: true });
  const run = (tool, line) => succeed(join(work, tool), join(prefix, "bin", tool), ...line.split(" "));
  const data = async (tool, line) => JSON.parse(await run(tool, `${line} --format json`)).data;
  assert.equal((await data("inventory", "scan ./documentos")).files, 5);
  assert.match(await run("inventory", "list ./documentos --include *.csv"), /ventas\.csv/);
  assert.equal((await data("photo-organizer", "apply ./inbox --preset family")).moves.length, 5);
  assert.equal((await data("invoice", "import lote-42.zip --operation-id 2026-09-proveedor-17")).imported, 3);
  assert.equal((await data("invoice", "import ../more")).imported, 2);
  assert.match(await run("invoice", "list --lang es"), /Nota de crédito +R-7/);
  await t.test("backup", { skip: withoutRestic }, async () => {
    assert.equal((await data("backup", "create documentos --repo repo")).files, 2);
    assert.equal((await data("backup", "verify --repo repo")).dataRead, true);
  });
});
