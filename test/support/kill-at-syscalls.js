// Kills a real process just before a system call that changes a file, with strace delivering the signal.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { needs, scratch, start } from "./process.js";

// A leading "?" lets strace pass over a call that this architecture lacks.
const CALLS = "write writev pwrite64 pwritev ftruncate fsync fdatasync rename renameat renameat2 unlink unlinkat";
const TRACED = CALLS.split(" ").map((name) => `?${name}`);

export const skipWithoutStrace = () =>
  needs(spawnSync("strace", ["-o", "/dev/null", "true"]).status === 0, "needs strace (Debian: apt install strace)");

/** Each call of the main thread on a file, as `{ call, number }`, where `number` counts the calls of that name. */
function pointsIn(trace) {
  const counts = new Map();
  return [...trace.matchAll(/^(\w+)\((.*)/gm)].flatMap(([, call, rest]) => {
    counts.set(call, (counts.get(call) ?? 0) + 1);
    return /^\d+<(?:pipe|socket|anon_inode|UNIX|\/dev\/)/.test(rest) ? [] : { call, number: counts.get(call) };
  });
}

/**
 * `prepare()` makes a new world and gives `{ argv, options, verify }`. The command runs once whole and once for each
 * kill, and `verify()` follows every run. SOBRE_KILLS is how many points to draw, or "all"; SOBRE_SEED draws others.
 */
export async function killAtSyscalls(t, prepare, { kills = process.env.SOBRE_KILLS ?? 5, signal = "KILL" } = {}) {
  const trace = join(scratch(t), "trace");
  async function run(...flags) {
    const { argv, options, verify } = await prepare();
    const ended = await start(["strace", "-y", "-o", trace, "-e", `trace=${TRACED}`, ...flags, ...argv], options).done;
    await verify();
    return ended;
  }

  assert.equal((await run()).signal, null);
  const all = pointsIn(readFileSync(trace, "utf8"));
  const count = kills === "all" ? all.length : Math.min(Number(kills), all.length);
  const seed = Number(process.env.SOBRE_SEED ?? 20270104);
  const [points] = fc.sample(fc.shuffledSubarray(all, { minLength: count, maxLength: count }), { seed, numRuns: 1 });
  let stopped = 0;
  for (const { call, number } of points) {
    try {
      if ((await run("-e", `inject=${call}:signal=${signal}:when=${number}`)).code !== 0) stopped++;
    } catch (error) {
      error.message = `After SIG${signal} at ${call} number ${number}: ${error.message}`;
      throw error;
    }
  }
  assert.ok(stopped > 0, "No run was stopped.");
  t.diagnostic(`${stopped} runs stopped, at ${count} of ${all.length} points`);
}
