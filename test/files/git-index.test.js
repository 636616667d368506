import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { stagedIn } from "../../build/foundations/disk/git-index.js";
import { scratch } from "../support/process.js";

const name = fc.stringMatching(/^[a-zñ ]{1,120}$/);
const layout = fc.record({ version: fc.constantFrom("2", "3", "4"), hash: fc.constantFrom("sha1", "sha256") });

test("an index reads the same after a refresh, differently after a change, and never throws when cut", (t) => {
  const property = fc.property(fc.uniqueArray(name, { minLength: 2 }), layout, fc.nat(), (names, layout, cut) => {
    const cwd = scratch(t, Object.fromEntries(names.map((one) => [one, one])));
    const git = (...args) => execFileSync("git", args, { cwd });
    const index = join(cwd, ".git/index");
    git("init", "-q", `--object-format=${layout.hash}`);
    git("add", "--", ...names.slice(1));
    git("update-index", "--index-version", layout.version);
    const [bytes, staged] = [readFileSync(index), stagedIn(index)];
    utimesSync(join(cwd, names[1]), 1e9, 1e9);
    git("status");
    assert.deepEqual([readFileSync(index).equals(bytes), stagedIn(index)?.equals(staged)], [false, true]);
    git("add", "--intent-to-add", "--", names[0]);
    assert.equal(stagedIn(index)?.equals(staged), false);
    writeFileSync(index, bytes.subarray(0, cut % bytes.length));
    assert.ok(!stagedIn(index)?.equals(staged));
  });
  fc.assert(property, { seed: 16, numRuns: 15 });
});
