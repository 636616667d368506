import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { bin, needs, root, runJson } from "../support/process.js";

export const notes = join(root, "test/check/notes/notes.py");
export const fixture = join(root, "test/check/notes/fixture");

export const installed = (program, argument) =>
  needs(spawnSync(program, [argument]).status === 0, `needs ${program} on PATH`);

/** The interpreter itself, since a version manager's launcher would cost more than the tool. */
export const python = `${spawnSync("python3", ["-c", "import sys; print(sys.executable)"]).stdout ?? ""}`.trim();
export const noPython = needs(python !== "", "needs python3 on PATH");
export const noSandbox = installed("bwrap", "--version");

export const check = (args, options) => runJson(bin("sobre"), ["check", ...args], options);

/** Checks the notes tool, or a version of it, with these variables set. */
export function checkNotes(variables, flags, script = notes) {
  const env = Object.entries(variables).map(([name, value]) => `--env=${name}=${value}`);
  return check(["--fixture", fixture, ...env, ...flags, "--", python, "-S", script]);
}

export const statuses = (report) => Object.fromEntries(report.data.findings.map(({ rule, status }) => [rule, status]));

export const having = (report, status) => report.data.findings.filter((finding) => finding.status === status);

export const failuresOf = (report) =>
  having(report, "failed").map(({ rule, operation, message, run }) => `${rule} ${operation}: ${message} (${run})`);
