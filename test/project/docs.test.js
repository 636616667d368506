// A fence whose info string ends in a file name is written to that file. A `console` fence is run: each `$ command` is
// followed by its stdout, where `…` stands for any text, and `# exit N` gives an exit code other than 0.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, test } from "node:test";
import { needsSandbox } from "../exec/world.js";
import { root, runNode, scratch, start } from "../support/process.js";

const markdownIn = (folder) =>
  readdirSync(join(root, folder))
    .filter((file) => file.endsWith(".md"))
    .map((file) => join(folder, file));
const pages = [".", "docs", "spec", ...readdirSync(join(root, "examples")).map((name) => `examples/${name}`)].flatMap(
  markdownIn,
);

const compilerOptions = {
  module: "nodenext",
  target: "es2023",
  strict: true,
  types: ["node"],
  skipLibCheck: true,
  rootDir: ".",
};

function fencesOf(text) {
  return [...text.matchAll(/^(`{3,})(\w*) ?(\S*)\n(.*?)^\1$/gms)].map(([, , language, file, body]) => ({
    language,
    file,
    body,
  }));
}

function patternOf(expected) {
  const escaped = expected.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`^${escaped.replace(/^…\n/gm, "(?:.*\\n)*").replaceAll("…", ".*")}$`);
}

async function runExamples(t, page, fences) {
  const files = Object.fromEntries(fences.filter(({ file }) => file).map(({ file, body }) => [file, body]));
  const cwd = scratch(t, {
    "package.json": '{"type":"module"}',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    ...files,
  });
  symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"));
  const fixture = join(root, dirname(page), "fixture");
  if (existsSync(fixture)) await start(["cp", "-R", `${fixture}/.`, cwd]).done;
  if (Object.keys(files).some((file) => file.endsWith(".ts"))) {
    const { code, stdout } = await runNode(join(root, "node_modules/typescript/bin/tsc"), [], { cwd });
    assert.equal(code, 0, stdout);
  }
  const PATH = [dirname(process.execPath), join(root, "node_modules/.bin"), process.env.PATH].join(delimiter);
  const env = {
    PATH,
    XDG_STATE_HOME: scratch(t),
    XDG_CACHE_HOME: scratch(t),
    SOBRE_STATE: undefined,
    NODE_TEST_CONTEXT: undefined,
  };
  for (const { body } of fences.filter(({ language }) => language === "console")) {
    for (const [, command, expected] of body.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
      const { code, stdout, stderr } = await start(["bash", "-c", command], { cwd, env }).done;
      assert.equal(code, Number(/# exit (\d+)$/.exec(command)?.[1] ?? 0), `$ ${command}\n${stdout}${stderr}`);
      assert.match(
        stdout.replace(/(?<=.)$(?!\n)/, "\n"),
        patternOf(expected),
        `$ ${command}\n${stdout}\nis not\n${expected}`,
      );
    }
  }
}

describe("the docs", { concurrency: 2 }, () => {
  for (const page of pages) {
    const text = readFileSync(join(root, page), "utf8");
    const fences = fencesOf(text);
    if (fences.some(({ language, file }) => file || language === "console")) {
      test(
        `${page}: its examples run as shown`,
        { skip: /^\$ sobre (?:exec|wrap git) /m.test(text) && needsSandbox },
        (t) => runExamples(t, page, fences),
      );
    }
    const links = [...text.replace(/`[^`]*`/g, "").matchAll(/\]\((?!\w+:|#)([^)#]+)[^)]*\)/g)].map(([, link]) => link);
    if (links.length === 0) continue;
    test(`${page}: its links lead somewhere`, () => {
      assert.deepEqual(
        links.filter((link) => !existsSync(join(root, dirname(page), link))),
        [],
      );
    });
  }
});

test("the API page names exactly what each module exports", async () => {
  const rows = [...readFileSync(join(root, "docs/api.md"), "utf8").matchAll(/^\| `(sobre[/\w]*)` \|(.*?)\|/gm)];
  const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  assert.equal(rows.length, Object.values(exports).filter((target) => target.types).length);
  for (const [, module, names] of rows) {
    assert.deepEqual(
      [...names.matchAll(/`(\w+)`/g)].map(([, name]) => name).sort(),
      Object.keys(await import(module)),
      module,
    );
  }
});
