import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../support/process.js";

const RUNNERS = "npx|bunx|dlx|npm (?:exec|x|i|install|add)|(?:yarn|pnpm|bun|deno) add";
const FETCHES = new RegExp(String.raw`\b(?:(?:${RUNNERS})(?: (?!--no )-[-\w]+)* |npm:)sobre(?![\w/.-])`);

test("the pattern tells a fetch from a local run", () => {
  for (const line of ["npx sobre init", "npx -y sobre@1", "npm install -D sobre", "npm:sobre"]) {
    assert.match(line, FETCHES);
  }
  for (const line of ["npx --no -- sobre init", "npm install sobre-0.1.0.tgz"]) assert.doesNotMatch(line, FETCHES);
});

test("nothing that Sobre ships or prints would fetch the unrelated sobre from npm", () => {
  const examples = readdirSync(join(root, "examples")).map((name) => `examples/${name}/README.md`);
  const shipped = ["src", "docs", "spec", "templates"].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, file)),
  );
  const offenders = ["README.md", "CHANGELOG.md", ...examples, ...shipped].filter(
    (file) =>
      statSync(join(root, file), { throwIfNoEntry: false })?.isFile() &&
      FETCHES.test(readFileSync(join(root, file), "utf8")),
  );
  assert.deepEqual(offenders, []);
});
