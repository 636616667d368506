// What a wrapped read costs over the program's own time, against a trivial query. Node.js's start is in both.
// Two parts of that cost are timed alone: a query that only starts the program, and the sandbox, in a warm process.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runConfined } from "../../build/foundations/sandbox/confine.js";
import { here, measure, report, scratch, timeNode, timeProcess } from "../harness.js";

export const peers = [];

export async function run() {
  const cwd = scratch();
  const options = { cwd, env: { PATH: process.env.PATH, HOME: scratch() } };
  writeFileSync(join(cwd, "notes.txt"), "TODO\n");
  execFileSync("git", ["init", "-q"], options);

  const expecting = (text, args) => async () => {
    const result = await timeNode([...args, "--json"], options);
    if (!result.tail.includes(text) || result.tail.includes("UNCONFINED")) throw new Error(result.tail);
    return result;
  };
  const wrapping = (...args) => expecting("notes.txt", [here(import.meta, "../../bin/sobre.js"), "wrap", ...args]);
  async function confined() {
    const began = performance.now();
    const exitCode = await runConfined(["rg", "--json", "TODO", "."], { cwd, hostEnv: options.env });
    if (exitCode !== 0) throw new Error(`rg exited ${exitCode} in the sandbox.`);
    return { ms: performance.now() - began };
  }
  const results = await measure(
    {
      trivial: expecting("Hello", [here(import.meta, "../programs/startup/sobre.js"), "greet", "Ana"]),
      rg: () => timeProcess(["rg", "--json", "TODO", "."], options),
      git: () => timeProcess(["git", "status", "--porcelain"], options),
      plain: expecting("notes.txt", [here(import.meta, "../programs/wrap/plain.js")]),
      confined,
      shipped: wrapping("rg", "search", "TODO"),
      file: wrapping(here(import.meta, "../programs/wrap/notes.yaml"), "search", "TODO", "."),
      status: wrapping("git", "status"),
    },
    21,
  );
  for (const [work, wrapped, alone] of [
    ["A wrapped read: the shipped rg", "shipped", "rg"],
    ["A wrapped read: rg from an adapter file", "file", "rg"],
    ["A wrapped read: git status, which looks for filters first", "status", "git"],
  ]) {
    const sobre = { ms: results[wrapped].ms - results[alone].ms };
    report(work, { sobre, "1.5x a trivial query": { ms: 1.5 * results.trivial.ms } }, { target: 1 });
  }
  const overRg = (name) => ({ ms: results[name].ms - results.rg.ms });
  const parts = { "a query that only starts rg": overRg("plain"), "the sandbox": overRg("confined") };
  report("A wrapped read: two parts of its cost", parts, { ours: "the sandbox", peers: [] });
}
