import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { bin, root, runJson } from "../support/process.js";

for (const name of ["sobre", "inventory", "photo-organizer", "invoice", "backup", "gitea-client"]) {
  test(`${name} has the contract in its lock file`, async () => {
    const lock = join(name === "sobre" ? "." : `examples/${name}`, `${name}.lock.json`);
    const { data, error } = await runJson(bin("sobre"), ["diff", lock, "--", process.execPath, bin(name)], {
      cwd: root,
    });
    const advice = `If this is meant, run: npx --no -- sobre lock --out ${lock} -- npx ${name}`;
    assert.deepEqual(data?.findings, [], `${JSON.stringify(data ?? error, null, 2)}\n${advice}`);
  });
}
