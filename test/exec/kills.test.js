// Each round kills `sobre` with a real SIGKILL as it enters a seeded system call that changes the disk, and then resumes
// or undoes. SOBRE_KILL_ROUNDS sets how many rounds there are, and SOBRE_KILL_SEED the number of the first.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cli } from "../../build/workbench/cli/cli.js";
import { runTool } from "../../build/workbench/testing/index.js";
import { bin, start } from "../support/process.js";
import { AGE, needsSandbox, randomScript, SMALL_TREE, seeded, world } from "./world.js";

const rounds = Number(process.env.SOBRE_KILL_ROUNDS ?? 6);
const first = Number(process.env.SOBRE_KILL_SEED ?? 0);
/** Rounds share a script, so that its system calls are listed once for them all. */
const ROUNDS_PER_SCRIPT = process.env.SOBRE_KILL_ROUNDS ? 10 : 2;
const CALLS = "/^(rename|link|symlink|unlink|mkdir|rmdir|f?chmod|[fl]?chown|utimensat|f(data)?sync)";
const VICTIMS = ["an apply", "an undo", "the undo of a killed apply", "an apply", "a run from the start"];
const UNDO = ["operations", "undo", "key"];

/** Everything but the times of folders, which tell only when they were last worked in. */
const essence = (tree) =>
  Object.fromEntries(
    Object.entries(tree).map(([name, text]) => [name, /^4\d{4} /.test(text) ? text.replace(/\S+$/, "") : text]),
  );

/** A fresh tree. Only a run that is to be killed gets a process of its own, which keeps a round cheap. */
function setUp(t, { script, parent }) {
  const { root, home, env, tree } = world(t, `${SMALL_TREE}; ${AGE}`, { parent });
  const state = join(home, "state");
  const exec = (...flags) => ["exec", ...flags, "--", "sh", "-ec", script];

  async function run(args) {
    process.chdir(root);
    const ran = runTool(cli, ["--json", ...args], { state, env: { HOME: home, PATH: env.PATH } });
    return (await ran.finally(() => process.chdir("/"))).envelope;
  }

  /** Gives the calls that the run made, each with its place among those of its name, and whether it was killed. */
  async function trace(args, killAt) {
    const log = join(home, "calls");
    const kill = killAt ? ["-e", `inject=${killAt.call}:signal=KILL:when=${killAt.nth}`] : [];
    const argv = ["strace", "-qqo", log, "-e", `trace=${CALLS}`, ...kill, process.execPath, bin("sobre"), ...args];
    const { signal } = await start(argv, { cwd: root, env: { ...env, SOBRE_STATE: state } }).done;
    const lines = readFileSync(log, "latin1").match(/^\w+\(.*/gm) ?? [];
    const counts = {};
    const calls = lines.map((line) => {
      const call = line.slice(0, line.indexOf("("));
      counts[call] = (counts[call] ?? 0) + 1;
      return { call, nth: counts[call], isInRoot: line.includes(`"${root}/`) };
    });
    return { calls, killed: signal === "SIGKILL" };
  }

  async function applyArgs(isReviewed) {
    const approval = isReviewed ? ["--expect-plan", (await run(exec("--dry-run"))).meta.planDigest] : ["--yes"];
    return exec(...approval, "--operation-id", "key");
  }
  return { run, trace, applyArgs, tree: () => essence(tree()) };
}

/** Brings a fresh tree to where the victim starts, and gives the victim's arguments. */
async function prepare(t, scenario) {
  const { victim, firstKill } = scenario;
  const ours = setUp(t, scenario);
  const apply = await ours.applyArgs(victim !== "a run from the start" && victim !== "an undo");
  if (victim === "an undo") assert.equal((await ours.run(apply)).error, null);
  if (firstKill) assert.ok((await ours.trace(apply, firstKill)).killed);
  return { ...ours, args: victim.includes("undo") ? UNDO : apply };
}

async function scenarioOf(t, number) {
  const draw = seeded(`script ${number}`);
  const script = `${randomScript(draw)}\nchmod u+w .; echo new > new; rm -f x || true`;
  const parent = draw(3) === 0 && existsSync("/dev/shm") ? "/dev/shm" : undefined;
  const direct = world(t, `${SMALL_TREE}; ${AGE}`, { parent });
  const before = essence(direct.tree());
  direct.shell(script);
  const scenario = { script, parent, before, after: essence(direct.tree()), victim: VICTIMS[number % VICTIMS.length] };
  async function callsOf(victim) {
    const { trace, args } = await prepare(t, { ...scenario, victim });
    return (await trace(args)).calls;
  }
  if (scenario.victim === "the undo of a killed apply") {
    const inRoot = (await callsOf("an apply")).filter(({ isInRoot }) => isInRoot);
    scenario.firstKill = inRoot[draw(inRoot.length)];
  }
  return { ...scenario, calls: await callsOf(scenario.victim) };
}

async function round(t, seed, scenario) {
  const draw = seeded(`kill ${seed}`);
  const { run, trace, tree, args } = await prepare(t, scenario);
  const killAt = scenario.calls[draw(scenario.calls.length)];
  assert.ok((await trace(args, killAt)).killed, `no kill at ${killAt.call} ${killAt.nth}`);

  const resumes = args !== UNDO && draw(2) === 0;
  if (resumes) assert.deepEqual([(await run(args)).error, tree()], [null, scenario.after]);
  const { error } = await run(UNDO);
  // A run that was killed before it recorded its plan has done nothing.
  if (error) assert.deepEqual([error.code, args === UNDO || resumes], ["OPERATION_NOT_FOUND", false], error.message);
  assert.deepEqual(tree(), scenario.before);
}

test("a kill at any point, and then a resume or an undo, loses nothing", { skip: needsSandbox }, async (t) => {
  let scenario;
  for (let seed = first; seed < first + rounds; seed++) {
    if (!scenario || seed % ROUNDS_PER_SCRIPT === 0)
      scenario = await scenarioOf(t, Math.floor(seed / ROUNDS_PER_SCRIPT));
    await t.test(`seed ${seed} kills ${scenario.victim}`, (t) => round(t, seed, scenario));
  }
});
