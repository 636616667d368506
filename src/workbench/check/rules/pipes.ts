import { existsSync } from "node:fs";
import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { expectRefusal } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { isEnding, itemsOf, outcome, parsed, type Run } from "../run.ts";
import type { Example, Variation } from "../subject.ts";
import { ignoresSurroundings, ignoresTerminal, TERMINAL } from "../surroundings.ts";
import { contractSuccessesOf, exampleWithMost, type Target } from "../target.ts";
import { stopIfWaiting } from "../timing.ts";
import { each, fail, quote, skip } from "../verdict.ts";
import { isContractExit } from "./envelope.ts";
import { stackTraceIn } from "./leaks.ts";
import { needsArguments } from "./usage.ts";

/** What a Linux pipe holds. Output that fits never makes a writer wait. */
const PIPE_BYTES = 65_536;

type Machine = "json" | "ndjson";
const modesOf = ({ manifest }: Target): Machine[] => (manifest ? ["json", "ndjson"] : ["json"]);

async function largest(target: Target, mode: Machine): Promise<[Example, number]> {
  const size = async (example: Example): Promise<number> => (await example.plain(mode)).bytes.length;
  const example = await exampleWithMost(target, size);
  return [example, await size(example)];
}

const isWhole = (run: Run): boolean =>
  run.mode === "ndjson"
    ? isEnding(run.events.at(-1))
    : (parsed(run.stdout) ?? parsed(run.lines.at(-1) ?? "")) !== undefined;

async function expectNoWait(
  example: Example,
  variation: Variation,
  control: Variation,
  message: string,
): Promise<void> {
  const run = await example.run({ ...variation, stdin: null, during: stopIfWaiting(example, control) });
  if (run.stopped) fail(run, message);
}

const readsStdin = ({ args }: Example): boolean => args.some((word) => /^(?:--[\w-]+=)?-$/.test(word));

export const pipeRules: Rule[] = [
  {
    id: "stdin-ignored",
    level: "core",
    anyTool: true,
    summary: "An open, silent stdin does not hold the command up",
    fix: "Read stdin only when an argument says `-`.",
    async command(subject) {
      const example = await subject.lead();
      if (readsStdin(example)) skip("Its example asks for stdin.");
      if (await ignoresSurroundings(subject)) return;
      await expectNoWait(example, {}, {}, "It waits for stdin, which no argument asked it to read.");
    },
  },
  {
    id: "no-prompt",
    level: "core",
    summary: "Machine mode never prompts, even at a terminal",
    fix: "In json and ndjson, refuse with an error where text mode would ask.",
    async command(subject) {
      const example = await subject.lead();
      if (readsStdin(example)) skip("Its example asks for stdin.");
      const cases: Variation[] = (await ignoresTerminal(subject)) ? [] : [{}];
      if (subject.command && needsArguments(example)) cases.push({ args: [] });
      if (subject.setting.effects && subject.command?.effect === "destructive") cases.push({ real: true });
      if (cases.length === 0) return;
      await each(cases, (variation) =>
        expectNoWait(
          example,
          { ...variation, wiring: "terminal", env: TERMINAL },
          variation,
          "At a terminal, it waits for an answer.",
        ),
      );
    },
  },
  {
    id: "slow-reader",
    level: "core",
    anyTool: true,
    summary: "Large output reaches a slow reader whole",
    fix: "Wait until stdout has drained before you exit. In Node.js, set process.exitCode and do not call process.exit().",
    tool: (target) =>
      each(modesOf(target), async (mode) => {
        const [example, size] = await largest(target, mode);
        if (size < PIPE_BYTES) skip("No example writes more than the 64 KiB that a pipe holds.");
        const [piped, filed] = await Promise.all([
          example.run({ mode, wiring: "slowPipe" }),
          example.run({ mode, wiring: "file" }),
        ]);
        if (filed.stopped || !isWhole(filed)) skip("Its output is not whole in a file either.");
        const lost = itemsOf(filed).length > itemsOf(piped).length;
        if (!isWhole(piped) || lost) {
          fail(piped, `A slow reader got ${piped.bytes.length} of ${filed.bytes.length} bytes.`);
        }
        if (piped.exitCode !== filed.exitCode) fail(piped, `With a slow reader, it ${outcome(piped)}.`);
      }),
  },
  {
    id: "closed-reader",
    level: "streaming",
    summary: "When its reader has left, the tool stops quietly",
    fix: "On EPIPE, stop working and exit 141 without a stack trace.",
    tool: (target) =>
      each(modesOf(target), async (mode) => {
        const [example, size] = await largest(target, mode);
        const run = await example.run({ mode, wiring: "closedPipe", during: stopIfWaiting(example, { mode }) });
        const trace = stackTraceIn(run.stderr);
        if (trace) fail(run, `With no reader, it printed a stack trace: ${quote(trace)}`);
        // Behind `head`, a short output is written whole before the reader leaves, so callers cannot count on 141.
        if (run.exitCode === 0 && size < PIPE_BYTES) skip("It exited 0, but its output would have fitted the pipe.");
        if (run.stopped || run.exitCode === EXIT.ok || !isContractExit(run.exitCode)) {
          fail(run, `With no reader, it ${outcome(run)}.`);
        }
      }),
  },
  {
    id: "full-disk",
    level: "full",
    summary: "When stdout cannot be written, the tool exits 4",
    fix: "Flush stdout before you exit, and check the result. Otherwise a cut-off file passes for a whole one.",
    async tool(target) {
      const [example] = await contractSuccessesOf(target);
      if (!existsSync("/dev/full")) skip("This system has no /dev/full.");
      expectRefusal(await example.run({ wiring: "fullDisk" }), "a full disk", EXIT.failed);
    },
  },
];
