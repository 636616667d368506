// Start, validate one input and print one result. Each figure is the median of interleaved runs, less that of an empty
// CommonJS file. The environment is bare: extra certificates, for one, would add to every process alike.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { here, measure, report, scratch, timeNode } from "../harness.js";

export const peers = ["incur", "@oclif/core", "commander", "zod", "cac", "valibot"];

const program = (name) => here(import.meta, `../programs/startup/${name}`);

function greeting(file, env = {}, args = ["greet", "Ana", "--times", "2", "--json"]) {
  return async () => {
    const result = await timeNode([file, ...args], { env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env } });
    if (!args.includes("--help") && !result.tail.includes("Hello, Ana"))
      throw new Error(`${file} printed ${result.tail}`);
    return result;
  };
}

async function overEmpty(contenders, rounds) {
  const { empty, ...rest } = await measure(
    { empty: () => timeNode([program("empty.cjs")], { env: {} }), ...contenders },
    rounds,
  );
  return Object.fromEntries(Object.entries(rest).map(([name, { ms }]) => [name, { ms: ms - empty.ms }]));
}

const pick = (results, ...names) => Object.fromEntries(names.map((name) => [name, results[name]]));

function built(name) {
  const out = join(scratch(), "hello.cjs");
  const build = [here(import.meta, "../../bin/sobre.js"), "build", program(name), "--out", out, "--quiet"];
  execFileSync(process.execPath, build, {
    env: { ...process.env, SOBRE_STATE: scratch() },
    stdio: ["ignore", "ignore", 2],
  });
  return out;
}

export async function run() {
  const text = ["greet", "Ana"];
  const effect = { SOBRE_STATE: scratch(), NOTE: join(scratch(), "note") };
  const results = await overEmpty(
    {
      waiting: greeting(program("waiting.js")),
      "waiting, text": greeting(program("waiting.js"), {}, text),
      "waiting, built": greeting(built("waiting.js")),
      sobre: greeting(program("sobre.js")),
      text: greeting(program("sobre.js"), {}, text),
      built: greeting(built("sobre.js")),
      mutation: greeting(program("mutation.js"), effect),
      "with zod": greeting(program("zod.js")),
      "with zod, built": greeting(built("zod.js")),
      "zod alone": greeting(program("zod-alone.js")),
      incur: greeting(program("incur.js")),
      "incur, text": greeting(program("incur.js"), {}, text),
      oclif: greeting(program("oclif.js")),
      "commander + zod": greeting(program("commander.js")),
      "cac + valibot": greeting(program("cac.js")),
      watchdog: greeting(program("guarded.js"), { GUARD: "watchdog" }),
      supervisor: greeting(program("guarded.js"), { GUARD: "supervisor" }),
    },
    15,
  );
  // The peers' handlers neither wait nor write, which favours them slightly.
  const row = (work, ours, peers, target, ...others) =>
    report(work, pick(results, ours, ...peers, ...others), { ours, peers, target });
  const frameworks = ["incur", "oclif"];
  row("Start-up of a handler that waits for I/O", "waiting", frameworks, 4);
  row("The same in text mode", "waiting, text", ["incur, text"], 4);
  row("The same, built", "waiting, built", frameworks, 4);
  row("The same with zod, built", "with zod, built", frameworks, 4);
  const overZod = results["with zod"].ms - results["zod alone"].ms;
  report("The same with zod, over zod alone", { sobre: { ms: overZod }, allowed: { ms: 15 } }, { target: 1 });
  row("Start-up of a mutation, with its journal", "mutation", frameworks, 2);
  row("Start-up of a handler that never waits", "sobre", frameworks, 4, "commander + zod", "cac + valibot");
  row("The same in text mode", "text", ["incur, text"], 4);
  row("The same, built", "built", ["cac + valibot"], 2);
  row("The same under each guard", "sobre", [], undefined, "watchdog", "supervisor");

  for (const [work, COMMANDS, args] of [
    ["run one", "500"],
    ["run one", "5000"],
    ["--help", "500", ["--help"]],
  ]) {
    const both = ["sobre", "incur"].map((name) => [name, greeting(program(`${name}-many.js`), { COMMANDS }, args)]);
    report(`${COMMANDS} commands, none lazy: ${work}`, await overEmpty(Object.fromEntries(both), 7), { target: 2 });
  }
}
