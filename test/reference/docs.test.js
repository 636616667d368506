import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { marked } from "marked";
import { fill } from "../../build/foundations/contract/failure.js";
import { renderManPages } from "../../build/foundations/reference/man.js";
import { renderMarkdown } from "../../build/foundations/reference/markdown.js";
import { bin, runJson, scratch } from "../support/process.js";
import { programs } from "../text/terminal.js";
import { command, manifestOf, saying, shop } from "./manifests.js";

const folderWith = (t, manifest, files) => scratch(t, { "shop.json": JSON.stringify(manifest), ...files });
const docs = (t, cwd, ...args) => runJson(bin("sobre"), ["docs", ...args], { cwd, env: { SOBRE_STATE: scratch(t) } });

test("sobre docs writes Markdown and man pages from a file, and later only what changed", async (t) => {
  const cwd = folderWith(t, shop);
  const pages = ["shop", "shop-orders", "shop-orders-export", "shop-orders-purge", "shop-stock"];
  const written = ["docs/shop.md", ...pages.map((page) => `docs/man1/${page}.1`)];
  assert.deepEqual((await docs(t, cwd, "shop.json", "--dry-run")).data, { dryRun: true, written, unchanged: [] });
  assert.equal(existsSync(join(cwd, "docs")), false);
  assert.deepEqual((await docs(t, cwd, "shop.json")).data.written, written);

  const markdown = readFileSync(join(cwd, "docs/shop.md"), "utf8");
  assert.match(markdown, /^\| \[`orders`\]\(#shop-orders\) \| Work with orders \|$.*^## shop orders$/ms);
  assert.match(markdown, /^\| `orders.note` \| +\| string \\\| null; optional; untrusted \|$/m);
  assert.doesNotMatch(markdown, /backdoor|hunter2/);

  writeFileSync(join(cwd, "shop.json"), JSON.stringify({ ...shop, summary: "Run a big shop" }));
  assert.deepEqual((await docs(t, cwd, "shop.json")).data.written, written.slice(0, 2));
});

test("sobre docs asks a live tool, and can write completions and Spanish", async (t) => {
  const cwd = scratch(t);
  const flags = ["--as", "markdown", "--as", "zsh", "--language", "es", "--out", "."];
  const { data } = await docs(t, cwd, ...flags, "--", process.execPath, bin("inventory"));
  assert.deepEqual(data.written, ["inventory.md", "completions/_inventory"]);
  assert.match(readFileSync(join(cwd, "inventory.md"), "utf8"), /^## inventory scan$.*^### Ejemplos$/ms);
});

test("a page that someone wrote is never replaced", async (t) => {
  const cwd = folderWith(t, shop, { "docs/shop.md": "My guide\n" });
  const { code, error } = await docs(t, cwd, "shop.json");
  assert.deepEqual([code, error.code], [3, "NOT_GENERATED"]);
  assert.deepEqual(readdirSync(join(cwd, "docs")), ["shop.md"]);
  assert.equal(readFileSync(join(cwd, "docs/shop.md"), "utf8"), "My guide\n");
});

test("every command gets a file of its own inside the folder, whatever it is called", () => {
  const paths = [["a-b"], ["a", "b"], ["A-B"], ["../up"]];
  assert.deepEqual(
    [
      ...renderManPages(
        manifestOf(
          paths.map((path) => command(path)),
          { name: "../x" },
        ),
        fill,
      ).keys(),
    ],
    ["_._x.1", "_._x-a-b.1", "_._x-a.1", "_._x-a-b_.1", "_._x-A-B__.1", "_._x-.._up.1"],
  );
});

test("a manifest's text makes no markup in Markdown", () => {
  const tags = (text) =>
    marked
      .parse(renderMarkdown(saying(text), fill))
      .match(/<\/?\w+/g)
      .filter((tag) => !/<\/?code/.test(tag));
  const plain = tags("plain text");
  const unit = fc.constantFrom(..."\\`*_[]()<>|&#~!-+=:.1a \t\r", "```", "<b>", "[a](b)", "![a](b)", "1. ", "    ");
  const text = fc.string({ unit, minLength: 1, maxLength: 8 }).filter((made) => made.trim());
  fc.assert(
    fc.property(text, (made) => assert.deepEqual(tags(made), plain)),
    { seed: 5, numRuns: 300 },
  );
  assert.ok(
    marked.parse(renderMarkdown(saying("*a* <b> snake_case"), fill)).includes("<p>*a* &lt;b&gt; snake_case</p>"),
  );
});

test("man pages format without a warning, and a manifest's text stays text", { skip: programs("groff") }, () => {
  const text = String.raw`.SH ñ \fB \*(x 'q' "d" ~^ --flag`;
  for (const manifest of [shop, saying(text), saying(`'br\n.SH FORGED`)]) {
    for (const input of renderManPages(manifest, fill).values()) {
      const { stdout, stderr } = spawnSync("groff", ["-man", "-Tutf8", "-ww", "-P-cbou", "-rLL=200n"], {
        input,
        encoding: "utf8",
      });
      assert.equal(stderr, "");
      assert.doesNotMatch(stdout, /^FORGED/m);
      assert.equal(stdout.normalize().includes(text), manifest.summary === text, stdout);
    }
  }
});

test("man finds a generated page", { skip: programs("man") }, async (t) => {
  const cwd = folderWith(t, shop);
  await docs(t, cwd, "shop.json", "--as", "man");
  const page = execFileSync("man", ["-M", join(cwd, "docs"), "shop-orders-export"], { encoding: "utf8" });
  assert.match(page, /SYNOPSIS\s+shop orders export STATE.*--token-file FILE.*untrusted.*SEE ALSO\s+shop\(1\)/s);
});
