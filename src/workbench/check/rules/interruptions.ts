import { setTimeout as sleep } from "node:timers/promises";
import { EXIT, SIGNAL_EXIT } from "../../../foundations/contract/exit-codes.ts";
import type { Live } from "../launch.ts";
import { expectRefusal } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { gaveData, outcome, type Run } from "../run.ts";
import { shellWord } from "../shell.ts";
import { type Example, shared, type Variation } from "../subject.ts";
import { contractSuccessesOf, exampleWithMost, manifestOf, type Target } from "../target.ts";
import { workingMs } from "../timing.ts";
import { each, fail, quote, skip } from "../verdict.ts";
import { exampleWithInput, inputOf, viaInput } from "./inputs.ts";
import { stackTraceIn } from "./leaks.ts";

type Signal = "SIGINT" | "SIGTERM";
const SIGNALS: Signal[] = ["SIGINT", "SIGTERM"];
/** A tool may finish what it was doing. Only going on for longer than this counts as ignoring a request to stop. */
const GRACE_MS = 1000;

const msAfterOutput = ({ times }: Run): number => times.end - (times.firstOutput ?? times.end);

/** An example that works long enough to be interrupted, if there is one. */
const slowExample = shared(async (target: Target) => {
  const mode: Run["mode"] = target.manifest ? "ndjson" : "json";
  const example = await exampleWithMost(target, async (one) => (await one.plain(mode)).ms);
  const run = await example.plain(mode);
  const announces = msAfterOutput(run) > GRACE_MS / 2;
  return announces || (await workingMs(example, run)) > GRACE_MS ? { example, mode, announces, ms: run.ms } : undefined;
});

/** Keeps even a quick command busy: it is reading `--input -`, and the end of the input comes only after `meanwhile`. */
function whileReadingInput(example: Example, meanwhile: (live: Live) => Promise<unknown>): Variation {
  const json = JSON.stringify(inputOf(example));
  return {
    ...viaInput(null),
    feed: `{ sleep 4; printf %s ${shellWord(json)}; }`,
    async during(live) {
      const { stdin } = live.child.process;
      // More than the system buffers, so the write ends only once the tool is reading.
      await Promise.race([new Promise((resolve) => stdin.write(" ".repeat(2 ** 21), resolve)), live.child.done]);
      await meanwhile(live);
      stdin.end(json);
    },
  };
}

interface Interruption {
  run: Run;
  /** The tool had shown that it was running, and so had had its chance to install handlers. */
  underWay: boolean;
}

async function interrupt(target: Target, signal: Signal): Promise<Interruption> {
  const slow = await slowExample(target);
  if (!slow && !target.manifest) skip("It ends too soon to be interrupted.");
  const example = slow?.example ?? (await exampleWithInput(target));
  // A tool that seems to ignore the signal gets a second try, since a stall of the machine looks the same.
  for (const last of [false, true]) {
    let sentAt: number | undefined;
    const send = (live: Live): void => {
      if (live.signal(signal)) sentAt = performance.now();
    };
    const variation: Variation = slow
      ? {
          mode: slow.mode,
          during: (live) =>
            (slow.announces ? live.output.then(() => sleep(50)) : live.endsWithin(slow.ms / 3)).then(() => send(live)),
        }
      : whileReadingInput(example, (live) => {
          send(live);
          return live.endsWithin(GRACE_MS / 2);
        });
    const seconds = slow ? (slow.ms / 2000).toFixed(1) : 2;
    const retell = (command: string): string => `timeout --preserve-status -s ${signal.slice(3)} ${seconds} ${command}`;
    const run = await example.run({ ...variation, retell });
    if (sentAt === undefined || run.exitCode === EXIT.invalidArguments) break;
    // Runtimes drop their handlers as they shut down, so a signal can still land after the result.
    const hadFinished = run.envelope?.ok || run.code === "PARTIAL_RESULT";
    const endedSoon = run.times.end - sentAt < GRACE_MS;
    if (run.exitCode === SIGNAL_EXIT[signal] && hadFinished && endedSoon) break;
    if (!gaveData(run) || run.code === "CANCELLED") return { run, underWay: slow?.announces ?? true };
    if (!slow || endedSoon) break;
    if (last) return { run, underWay: true };
  }
  return skip("It ends too soon to be interrupted.");
}

const interruptions = {
  SIGINT: shared((target: Target) => interrupt(target, "SIGINT")),
  SIGTERM: shared((target: Target) => interrupt(target, "SIGTERM")),
};

export const interruptionRules: Rule[] = [
  {
    id: "signal-stops",
    level: "streaming",
    anyTool: true,
    summary: "SIGINT and SIGTERM end the run with 130 and 143",
    fix: "On a signal, stop the work and exit with 128 plus the signal's number.",
    tool: (target) =>
      each(SIGNALS, async (signal) => {
        const { run } = await interruptions[signal](target);
        if (gaveData(run) && run.code !== "CANCELLED") {
          fail(run, `It ignored ${signal}, and ${outcome(run)} as if it had finished.`);
        }
        if (run.stopped || (run.exitCode !== SIGNAL_EXIT[signal] && !target.setting.foreign)) {
          fail(run, `After ${signal}, it ${outcome(run)}; it should exit ${SIGNAL_EXIT[signal]}.`);
        }
      }),
  },
  {
    id: "signal-reported",
    level: "streaming",
    summary: "A run that a signal ends still writes its result, with CANCELLED",
    fix: "Handle SIGINT and SIGTERM by writing a CANCELLED envelope, without a stack trace.",
    async tool(target) {
      manifestOf(target);
      await each(SIGNALS, async (signal) => {
        const { run, underWay } = await interruptions[signal](target);
        if (run.code === "CANCELLED" && !stackTraceIn(run.stderr)) return;
        if (!underWay || run.stopped || gaveData(run)) skip("The signal did not end it in mid-run.");
        const trace = stackTraceIn(run.stderr);
        fail(
          run,
          `After ${signal}, it ${trace ? `printed a stack trace: ${quote(trace)}` : "wrote no CANCELLED result."}`,
        );
      });
    },
  },
  {
    id: "deadline",
    level: "full",
    summary: "--timeout ends the run with TIMEOUT",
    fix: "Start a timer for --timeout that stops the work, wherever it is waiting, and reports TIMEOUT with exit 4.",
    async tool(target) {
      const [any] = await contractSuccessesOf(target);
      const generous = await any.run({ flags: ["--timeout", "300s"] });
      if (!gaveData(generous)) fail(generous, `With --timeout 300s, it ${outcome(generous)}.`);
      expectRefusal(await any.run({ flags: ["--timeout", "300"] }), "a time with no unit", EXIT.invalidArguments);
      const slow = await slowExample(target);
      if (!slow) {
        const example = await exampleWithInput(target);
        const held = whileReadingInput(example, (live) => live.endsWithin(1000 + GRACE_MS));
        const run = await example.run({ ...held, flags: [...(held.flags ?? []), "--timeout", "1s"] });
        if (gaveData(run) || run.exitCode === EXIT.invalidArguments) skip("It ends too soon to pass a deadline.");
        return expectRefusal(run, "--timeout 1s and slow input", EXIT.failed, "TIMEOUT");
      }
      // Only seconds are sure to be understood.
      const [timeout, timeoutMs] = slow.ms > 3000 ? ["1s", 1000] : ["100ms", 100];
      for (const last of [false, true]) {
        const run = await slow.example.run({ mode: slow.mode, flags: ["--timeout", timeout] });
        if (run.exitCode === EXIT.invalidArguments) break;
        if (run.code === "TIMEOUT" && run.exitCode === EXIT.partial) return;
        if (!gaveData(run) || run.code === "TIMEOUT") {
          return expectRefusal(run, `--timeout ${timeout}`, EXIT.failed, "TIMEOUT");
        }
        const worked = slow.announces ? msAfterOutput(run) : await workingMs(slow.example, run);
        if (worked < timeoutMs + GRACE_MS) break;
        if (last) fail(run, `It ran for more than a second past --timeout ${timeout}, and reported success.`);
      }
      skip("It ends too soon to pass a deadline.");
    },
  },
];
