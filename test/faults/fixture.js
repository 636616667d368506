import { execFileSync, spawn, spawnSync } from "node:child_process";
import { pbkdf2Sync } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync, writeSync } from "node:fs";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { query, raw, tool } from "sobre";
import * as v from "valibot";

const ready = (detail = "") => console.error(`ready ${detail}`);
const forever = () => sleep(1e9);
const sleeper = ["sh", "-c", "sleep 1000 & echo $!; wait"];

const handlers = {
  async events(ctx, { count }) {
    for (let n = 0; n < count; n++) await ctx.emit({ n, text: "a line of about the usual length for a path" });
    return process.resourceUsage().maxRSS;
  },
  async endless(ctx) {
    ctx.defer(() => console.error("cleaned"));
    for (let n = 0; ; n++) await ctx.emit({ n, text: "" });
  },
  busyAfterEmit(ctx) {
    ctx.emit({ n: 1, text: "" });
    for (;;);
  },
  async cleanUps(ctx) {
    ctx.defer(async () => console.error(await sleep(20, "first registered")));
    ctx.defer(() => Promise.reject(new Error("cannot tidy")));
    ctx.defer(() => console.error("last registered"));
    ready();
    await sleep(1e9, undefined, { signal: ctx.signal }).catch(() => console.error(`aborted ${ctx.signal.reason.code}`));
  },
  async slowCleanUp(ctx) {
    ctx.defer(() => {
      console.error("cleaning");
      return forever();
    });
    ready();
    await forever();
  },
  polling(ctx) {
    ready();
    while (!ctx.signal.aborted);
    console.error("noticed");
  },
  spin() {
    ready();
    for (;;);
  },
  busy(_, { count }) {
    for (const end = Date.now() + count; Date.now() < end; );
  },
  spinBesideProgram: (ctx) => ctx.exec(sleeper, { onLine: handlers.spin }),
  async waitsForWatchdog() {
    const { wait } = Atomics;
    const waits = [];
    Atomics.wait = (shared, slot, value) => waits.push(wait(shared, slot, value, 30_000));
    await nextTurn();
    ready();
    return waits;
  },
  setsExitCode(_, { count }) {
    process.exitCode = count;
  },
  setsExitCodeLast: (ctx, input) => ctx.defer(() => handlers.setsExitCode(ctx, input)),
  realTimeSignal: () => void execFileSync("sh", ["-c", `kill -s 40 ${process.pid}`]),
  growsHeap(_, { count }) {
    let garbage = new Array(count).fill(0.5);
    const weak = new WeakRef(garbage);
    process.on("exit", () => {
      garbage = undefined;
    });
    const { reallyExit } = process;
    process.reallyExit = (code) => {
      console.error(weak.deref() ? "kept" : "collected");
      reallyExit(code);
    };
    globalThis.keep = () => garbage;
  },
  handOver: (ctx) =>
    ctx.handOver(["sh", "-c", 'trap "echo caught; exit 9" INT; echo "ready $$" >&2; while :; do sleep 0.05; done']),
  async plainTree() {
    spawn(sleeper[0], sleeper.slice(1)).stdout.on("data", ready);
    await forever();
  },
  silentSpin() {
    writeFileSync("spinning", "");
    for (;;);
  },
  silentSpinLater: () => nextTurn().then(handlers.silentSpin),
  waitsOnSignal: (ctx) => once(ctx.signal, "abort"),
  exitWithCleanUp(ctx) {
    ctx.defer(() => console.error("cleaned"));
    process.on("exit", () => {
      process.exitCode = 0;
    });
    process.exit(0);
  },
  tree: (ctx) => ctx.exec(sleeper, { onLine: ready }),
  async plainChild() {
    ready(spawn("sleep", ["1000"], { stdio: "ignore" }).pid);
    await forever();
  },
  blockedOnChild: () => void spawnSync("sleep", ["1000"]),
  blockedNatively() {
    ready();
    pbkdf2Sync("a", "b", 2 ** 31 - 1, 512, "sha512");
  },
  exhaustHeap() {
    for (const kept = []; ; ) kept.push(new Array(1e5).fill(kept.length));
  },
  workerDescriptor: () =>
    once(new Worker('require("fs").writeSync(1, "stray\\n")', { eval: true }), "exit").then(() => 1),
  devStdout: () => writeFileSync("/dev/stdout", "stray\n"),
  readsDescriptorZero: () => readFileSync(0, "utf8"),
  childReadsStdin: () => execFileSync("cat", { stdio: ["inherit", "pipe", "inherit"], encoding: "utf8" }),
  async leak(ctx, { token }) {
    writeSync(1, token.slice(0, 3));
    console.log(token.slice(3));
    execFileSync("echo", [`sync ${token}`], { stdio: "inherit" });
    await once(spawn("echo", [`async ${token}`], { stdio: "inherit" }), "exit");
    await sleep(50);
    ctx.secret("fetched-later");
    ctx.log(`log ${token} ${encodeURIComponent(token)} fetched-later`);
    ctx.warn("LEAK", `warning ${token}`, { where: token });
    await ctx.emit({ n: 0, text: token });
    return { [token]: `data ${token}` };
  },
  manyWarnings(ctx) {
    for (let n = 0; n < 5000; n++) ctx.warn("MANY", `number ${n}`);
  },
  large: (_, { count }) => "x".repeat(count),
  largeItem: (ctx, { count }) => ctx.emit({ n: 0, text: "x".repeat(count) }),
  echo: (_, { payload }) => payload,
};

const go = query({
  summary: "Run one handler",
  input: v.object({
    name: v.string(),
    count: v.optional(v.number()),
    payload: v.optional(v.unknown()),
    token: v.optional(v.string()),
  }),
  positional: ["name"],
  flags: { token: { secret: true } },
  output: v.object({ value: v.unknown() }),
  item: v.object({ n: v.number(), text: v.string() }),
  run: async (input, ctx) => ({ value: (await handlers[input.name](ctx, input)) ?? null }),
});

const brief = query({
  summary: "Has its own deadline",
  timeout: "200ms",
  output: v.object({}),
  run: () => sleep(1500, {}),
});

const drain = raw({
  summary: "Serve until a signal, then finish slowly",
  output: v.object({}),
  async run(_, ctx) {
    const alive = setInterval(() => {}, 1000);
    await new Promise((onSignal) => ready(ctx.takeOver({ onSignal }) && ""));
    await sleep(3000);
    clearInterval(alive);
    return {};
  },
});

await tool({ name: "fixture", version: "1.0.0", guard: process.env.GUARD, commands: { go, brief, drain } }).main();
