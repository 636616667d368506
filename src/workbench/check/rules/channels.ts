import { isUtf8 } from "node:buffer";
import { JsonError, parseJson } from "../../../foundations/codec/parse.ts";
import { expectSame } from "../comparison.ts";
import { leavesOf } from "../fields.ts";
import { answers, awkwardRuns, awkwardVariations, MARKER, machineRuns } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { documentsIn, outcome, parsed, type Run } from "../run.ts";
import { FORCED_COLOR, ignoresSurroundings } from "../surroundings.ts";
import { contractSuccessesOf } from "../target.ts";
import { each, fail, quote, skip, some } from "../verdict.ts";

const ESCAPE = "\u001b";
const UNESCAPED = /[\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/;
const codePoint = (character: string): string =>
  `U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
const documentsOf = (run: Run): unknown[] => (run.mode === "json" ? [run.document] : run.events);

export const channelRules: Rule[] = [
  {
    id: "stdout-json",
    level: "core",
    anyTool: true,
    summary: "stdout is one JSON document and nothing else, on success and on failure",
    fix: "Send banners, logs and progress to stderr, and write an envelope however the run ends.",
    async command(subject) {
      const { foreign } = subject.setting;
      if (foreign) await subject.successes();
      for (const run of await answers(subject)) {
        // A tool with its own JSON flag may mean a series of documents by it, and a series may be empty.
        if ((foreign ? documentsIn(run.stdout) : parsed(run.stdout)) !== undefined) continue;
        if (run.stdout.trim() === "") fail(run, `It ${outcome(run)} and wrote nothing to stdout.`);
        const stray = run.lines.find((line) => parsed(line) === undefined);
        fail(
          run,
          stray === undefined ? "stdout has several documents." : `stdout is not one JSON document: ${quote(stray)}`,
        );
      }
    },
  },
  {
    id: "stdout-encoding",
    level: "core",
    anyTool: true,
    summary: "Machine output is well-formed UTF-8 with no byte order mark",
    fix: "Write UTF-8 without a BOM, and replace invalid bytes and lone surrogates with U+FFFD.",
    async command(subject) {
      const runs = (await machineRuns(subject)).filter((run) => run.bytes.length > 0);
      for (const run of some(runs, "It wrote nothing.")) {
        if (!isUtf8(run.bytes)) fail(run, "stdout is not valid UTF-8.");
        if (run.stdout.startsWith("\ufeff")) fail(run, "stdout begins with a byte order mark.");
        // In valid UTF-8, a lone surrogate can only be written as an escape.
        if (!/\\ud/i.test(run.stdout)) continue;
        for (const [path, value] of documentsOf(run).flatMap((one) => [...leavesOf(one)])) {
          if (typeof value === "string" && !value.isWellFormed()) fail(run, `${path} holds a lone surrogate.`);
        }
      }
    },
  },
  {
    id: "exact-numbers",
    level: "core",
    anyTool: true,
    summary: "Every number survives a reader that uses doubles",
    fix: "Write large ids and money as strings, and treat NaN and Infinity as errors.",
    async command(subject) {
      const runs = (await machineRuns(subject)).filter((run) => run.bytes.length > 0);
      for (const run of some(runs, "It wrote nothing.")) {
        const word = /":\s*(NaN|-?Infinity)\s*[,}]/.exec(run.stdout.replaceAll('\\"', ""))?.[1];
        if (word) fail(run, `It wrote ${word}, which is not JSON.`);
        for (const text of parsed(run.stdout) === undefined ? run.lines : [run.stdout]) {
          try {
            parseJson(Buffer.from(text), Number.POSITIVE_INFINITY);
          } catch (error) {
            if (error instanceof JsonError && error.kind === "number") fail(run, `${error.message}.`);
          }
        }
      }
    },
  },
  {
    id: "no-color",
    level: "core",
    anyTool: true,
    summary: "Machine output has no colour, even when colour is forced",
    fix: "Turn colour off in json and ndjson, whatever the environment says.",
    async command(subject) {
      const example = await subject.lead();

      const modes = subject.command ? (["json", "ndjson"] as const) : (["json"] as const);
      await each(modes, async (mode) => {
        const plain = await example.plain(mode);
        const unchanged = mode === "json" && (await ignoresSurroundings(subject));
        const forced = unchanged ? plain : await example.run({ mode, env: FORCED_COLOR });
        const escapes = (run: Run): number => run.stdout.split(/\\u001b/i).length;
        const coloured = [plain, forced].find((run) => run.stdout.includes(ESCAPE));
        if (coloured) {
          fail(coloured, `stdout has an escape code: ${quote(coloured.stdout.slice(coloured.stdout.indexOf(ESCAPE)))}`);
        }
        if (escapes(forced) > escapes(plain)) {
          fail(forced, "With colour forced, escape codes appear inside its strings.");
        }
        if (forced.stdout === "") skip("It wrote nothing.");
      });
    },
  },
  {
    id: "controls-escaped",
    level: "core",
    summary: "Control characters from outside are escaped in machine output",
    fix: "Write DEL, C1 controls, U+2028, U+2029 and bidirectional controls as \\u escapes.",
    async command(subject) {
      const runs = await machineRuns(subject);
      for (const run of runs) {
        const [raw] = UNESCAPED.exec(run.stdout) ?? [];
        if (raw) fail(run, `stdout has a raw ${codePoint(raw)}.`);
      }
      if (!runs.some((run) => run.stdout.includes(MARKER))) skip("No name or argument of ours reached its output.");
    },
  },
  {
    id: "text-safe",
    level: "core",
    summary: "Control characters from outside cannot reach a terminal in text mode",
    fix: "Spell out control characters in file names and arguments before printing them.",
    async command(subject) {
      if (subject.command?.content) skip("Its text is the content, exactly.");
      const [example, echoes] = await Promise.all([subject.lead(), awkwardRuns(subject)]);
      const variations = awkwardVariations(example).filter((_, index) => echoes[index]?.stdout.includes(MARKER));
      await each(some(variations, "No name or argument of ours reached its output."), async (variation) => {
        const run = await example.run({ ...variation, mode: "text" });
        const shown = some((run.stdout + run.stderr).split(MARKER).slice(1), "Its text shows no name of ours.");
        for (const text of shown) {
          const raw = text.startsWith(`${ESCAPE}[35m`) ? ESCAPE : UNESCAPED.exec(text.slice(0, 40))?.[0];
          if (raw) fail(run, `A name's ${codePoint(raw)} was printed as it is.`);
        }
      });
    },
  },
  {
    id: "text-by-default",
    level: "core",
    summary: "Neither a pipe nor the environment selects a machine format",
    fix: "Write text unless --format or --json asks for something else.",
    async tool(target) {
      const reads = (await contractSuccessesOf(target)).filter(
        ({ subject }) => !subject.hasEffects && !subject.manifest.content,
      );
      const [example] = some(reads, "No read command has an example that succeeds.");
      const run = await example.run({ mode: "text", env: { CI: "true", AGENT: "1", CLAUDECODE: "1" } });
      if (run.envelope && parsed(run.stdout) !== undefined) {
        fail(run, "It wrote an envelope though no format was asked for.");
      }
    },
  },
  {
    id: "json-alias",
    level: "core",
    summary: "--json means --format json",
    fix: "Accept --json as short for --format json.",
    async tool(target) {
      const [example] = await contractSuccessesOf(target);
      await expectSame(example, { flags: ["--json"] }, "With --json");
    },
  },
  {
    id: "quiet",
    level: "full",
    summary: "--quiet leaves stderr empty when the run succeeds",
    fix: "With --quiet, write nothing but errors to stderr.",
    async tool(target) {
      const examples = await contractSuccessesOf(target);
      const runs = await Promise.all(examples.map((example) => example.plain()));
      const noisy = examples.filter((_, index) => runs[index]?.exitCode === 0 && runs[index].stderr !== "");
      await each(noisy.length > 0 ? noisy : [examples[0]], async (example) => {
        const run = await example.run({ flags: ["--quiet"] });
        if (run.exitCode !== (await example.plain()).exitCode) fail(run, `With --quiet, it ${outcome(run)}.`);
        if (run.exitCode !== 0) skip("No example succeeded in full.");
        if (run.stderr !== "") fail(run, `With --quiet, stderr has ${quote(run.stderr)}`);
      });
    },
  },
  {
    id: "warnings-on-stderr",
    level: "core",
    summary: "In text mode, warnings go to stderr",
    fix: "Write each warning to stderr, as a line that begins with `warning:`.",
    async command(subject) {
      await each(await subject.finished(), async (example) => {
        if (!(await example.plain()).envelope?.warnings?.length) skip("No example gives a warning.");
        const run = await example.plain("text");
        const stray = subject.command?.content ? undefined : run.lines.find((line) => /^warning:/i.test(line));
        if (stray) fail(run, `A warning is on stdout: ${quote(stray)}`);
      });
    },
  },
];
