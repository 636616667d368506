import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** The script of `sobre` or of an example tool. */
export const bin = (name) => join(root, name === "sobre" ? "bin/sobre.js" : `examples/${name}/bin.js`);

/** A folder of public data beside the checkout, and the `skip` option for tests that need it. */
export function sharedData(name) {
  const path = join(root, "../shared/data", name);
  return { path, skip: existsSync(path) ? false : `needs the public data in ../shared/data/${name}` };
}

/** The `skip` option for a test that needs a program or a server. CI has them all, so there it fails instead. */
export function needs(available, howToGetIt) {
  if (!available && process.env.SOBRE_TEST_ALL) throw new Error(`A test would be skipped: ${howToGetIt}`);
  return available ? false : howToGetIt;
}

/** A test's processes are ended only after its folders are removed, so one of them may still be writing there. */
function tryToRemove(folder) {
  try {
    rmSync(folder, { recursive: true, force: true });
    return true;
  } catch (error) {
    if (error.code === "ENOTEMPTY") return false;
    throw error;
  }
}

/** A temporary folder holding `files` (path to content), removed after the test. */
export function scratch(t, files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "sobre-")));
  t.after(() => until(() => tryToRemove(folder)));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Starts a program. `done` gives `{ code, signal, stdout, stderr }`; `input: null` leaves stdin open. */
export function start([program, ...args], { input = "", env, ...options } = {}) {
  const child = spawn(program, args, { ...options, env: { ...process.env, LC_ALL: "C.UTF-8", ...env } });
  const output = { stdout: "", stderr: "" };
  for (const channel of ["stdout", "stderr"]) {
    child[channel]?.setEncoding("utf8").on("data", (text) => {
      output[channel] += text;
    });
  }
  child.stdin?.on("error", () => {});
  if (input !== null) child.stdin?.end(input);
  const done = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...output }));
  });
  return { child, output, done };
}

export const runNode = (script, args = [], options = {}) => start([process.execPath, script, ...args], options).done;

/** Runs a tool with `--format json`, and gives the envelope's keys beside the process's. */
export async function runJson(script, args = [], options = {}) {
  const result = await runNode(script, ["--format", "json", ...args], options);
  return { ...result, ...JSON.parse(result.stdout) };
}

export const jsonLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Waits for a condition instead of for a time, so that a busy machine only makes a test slower. */
export async function until(condition) {
  const deadline = Date.now() + 60_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}
