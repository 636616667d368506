// Any name and any spelling must reach everything that reads a manifest.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { connect } from "sobre/client";
import { STANDARD_FLAGS } from "../../build/foundations/contract/flags.js";
import { session } from "../agents/session.js";
import { check, failuresOf, having } from "../check/support.js";
import { bin, root, runNode, scratch } from "../support/process.js";

const script = fileURLToPath(new URL("names-tool.js", import.meta.url));
const argv = [process.execPath, script];
const TERMS = [
  "--image-format CHOICE",
  "--version TEXT",
  "--color[=CHOICE]",
  "--tag TEXT..., --no-tag",
  "--define KEY=VALUE",
  "--db.max-size NUMBER",
  "--out PATH",
];

test("help, the man page and the guide for models show each spelling", async (t) => {
  const help = (await runNode(script, ["show", "--help"])).stdout;
  const cwd = scratch(t);
  await runNode(bin("sobre"), ["docs", "--as", "man", "--out", ".", "--", ...argv], {
    cwd,
    env: { SOBRE_STATE: scratch(t) },
  });
  const man = readFileSync(
    join(
      cwd,
      readdirSync(cwd, { recursive: true }).find((file) => file.endsWith("names-show.1")),
    ),
    "utf8",
  ).replaceAll("\\-", "-");
  for (const term of [...TERMS, "not with --image-format"])
    for (const page of [help, man]) assert.ok(page.includes(term), term);
  assert.match(help, /-v, --verbose +repeatable/);
  assert.match(
    (await runNode(script, ["--help"])).stdout,
    /names \[COMMAND\].*Show the settings \(default\).*-q, --quiet/s,
  );
  assert.match(
    (await runNode(script, ["--llms"])).stdout,
    /\[--image-format png\|svg\].*\[--verbose\] \[--color\[=auto/,
  );
});

test("the client sends an input that has a standard flag's name, beside that flag", async (t) => {
  const names = await connect(argv, { env: { SOBRE_STATE: scratch(t) } });
  assert.match(
    (await names.call(["show"], { format: "svg", version: "2" })).data.given,
    /"format":"svg","version":"2"/,
  );
  assert.deepEqual((await names.call(["quotas"], { limit: 7 }, { limit: 1 })).data.items, [{ quota: 7 }]);
  const { data, meta } = await names.call(
    ["vote"],
    { yes: 3, operationId: "m" },
    { operationId: "k", approve: () => true },
  );
  assert.deepEqual([data.yes, data.operationId, meta.operationId], [3, "m", "k"]);
});

for (const server of ["--mcp", "sobre mcp"]) {
  test(`${server} offers such an input under its flag's name`, async (t) => {
    const { client } = await session(t, { server, argv });
    const text = async (name, input) =>
      (await client.callTool({ name: `names_${name}`, arguments: input })).content[0].text;
    const page = await text("quotas", { quota: 70, limit: 2 });
    assert.match(page, /70.*71/s);
    assert.doesNotMatch(page, /\b72\b/);
    assert.match(await text("vote", { yes: 31, motion: "motion-a", dryRun: true }), /31.*motion-a/s);
  });
}

test("the checker reads examples in every spelling", async () => {
  const report = await check(["--run-timeout=5m", "--", ...argv]);
  assert.deepEqual(failuresOf(report), []);
  assert.ok(having(report, "passed").some(({ rule }) => /input/.test(rule)));
});

test("sobre run holds a default command to its own schema", async (t) => {
  const cwd = scratch(t, { "names.json": (await runNode(script, ["--describe"])).stdout });
  const { stdout } = await runNode(bin("sobre"), ["run", "--json", "--manifest", "names.json", "--", ...argv, "-vv"], {
    cwd,
  });
  assert.match(JSON.parse(stdout).data.given, /"verbose":2/);
});

test("the guide lists every standard flag", () => {
  const table = readFileSync(join(root, "docs/input.md"), "utf8").split("### Standard flags")[1];
  assert.deepEqual(
    STANDARD_FLAGS.filter(({ name }) => !new RegExp(`\`--${name}[ \`]`).test(table)),
    [],
  );
});
