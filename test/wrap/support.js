import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { needsSandbox, world } from "../exec/world.js";
import { bin, needs } from "../support/process.js";

export { needsSandbox };

export const needsProgram = (program) =>
  needsSandbox || needs(spawnSync(program, ["--version"]).status === 0, `needs ${program} on PATH`);

/** Names that trip up a parser of lines, quotes or flags. */
export const AWKWARD = [
  "-n",
  "a b",
  'quo"te',
  "new\nline",
  "tab\there",
  "é → 日本",
  "back\\slash",
  "a -> b",
  "*",
  ":top",
];

/** A folder and a home of the test's own, in which `call` runs one wrapped tool. `source` may be an adapter's data. */
export function wrapped(t, source, setUp = "") {
  const place = world(t);
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}`, TF_CLI_CONFIG_FILE: undefined };
  const shell = (script) => {
    const { status, stdout, stderr } = place.shell(`PATH='${env.PATH}'; ${script}`);
    assert.equal(status, 0, stderr);
    return stdout;
  };
  shell(setUp || ":");
  const name = typeof source === "string" ? source : join(place.home, "adapter.json");
  if (name !== source) writeFileSync(name, JSON.stringify({ name: "demo", version: "1", ...source }));
  const start = (args, options) =>
    place.launchSobre(["wrap", name, ...args], { ...options, env: { ...env, ...options?.env } });
  const call = (args, options) =>
    place.sobre(["wrap", name, ...args], { ...options, env: { ...env, ...options?.env } });

  async function data(args, options) {
    const answer = await call(args, options);
    assert.deepEqual([answer.error, answer.warnings.filter((line) => !line.startsWith("NETWORK_USED"))], [null, []]);
    return answer.data;
  }

  /** Gives the rules that `sobre check --effects` passed, after asserting that none failed. */
  async function check(flags = []) {
    const argv = ["check", "--effects", "--unconfined", "--run-timeout=5m", "--fixture", ".", ...flags];
    const report = await place.sobre([...argv, "--", process.execPath, bin("sobre"), "wrap", name], { env });
    assert.ok(report.data, JSON.stringify(report.error));
    assert.deepEqual(
      report.data.findings.filter(({ status }) => status === "failed"),
      [],
    );
    return report.data.findings.filter(({ status }) => status === "passed").map(({ rule }) => rule);
  }

  const write = (path, content) => writeFileSync(join(place.root, path), content);
  const items = async (args, options) => (await data([...args], options)).items;
  const undo = ({ meta }) => call(["operations", "undo", meta.operationId, "--yes"]);
  return { ...place, shell, start, call, data, items, write, undo, check };
}

export const GIT_SET_UP = `git init -q -b main .; git config user.name Tester; git config user.email tester@example.com`;

export const byPath = (items) => Object.fromEntries(items.map(({ path, ...rest }) => [path, rest]));
