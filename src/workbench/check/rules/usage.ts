import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { flagsOf } from "../../../foundations/flags/model.ts";
import { expectSame } from "../comparison.ts";
import { expectRefusal, unknownFlagRun } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { isObject, outcome, parsed, type Run } from "../run.ts";
import { envelopeProblem } from "../schemas.ts";
import type { Example } from "../subject.ts";
import { contractSuccessesOf, manifestOf } from "../target.ts";
import { each, fail, first, quote, skip } from "../verdict.ts";

function expectUsageError(run: Run, what: string): void {
  expectRefusal(run, what, EXIT.invalidArguments);
  if (!run.envelope) fail(run, `Given ${what}, it exited 2 without an envelope.`);
}

export function needsArguments({ subject }: Example): boolean {
  const inputs = flagsOf(subject.manifest.input);
  return inputs.some(
    ({ required, schema, repeated }) => required && !repeated && !schema["x-secret"] && !schema["x-env"],
  );
}

export const usageRules: Rule[] = [
  {
    id: "unknown-flag",
    level: "core",
    anyTool: true,
    summary: "An unknown flag is refused, and under the contract with exit 2",
    fix: "Make the parser strict: a mistyped safety flag must never be ignored.",
    async command(subject) {
      const run = await unknownFlagRun(subject);
      if (subject.setting.foreign) {
        await subject.successes();
        if (subject.setting.lab.settings.commandLine.words.includes("--")) skip("After `--`, nothing is a flag.");
        if (run.exitCode === 0) fail(run, "Given an unknown flag, it exited 0.");
        return;
      }
      expectRefusal(run, "an unknown flag", EXIT.invalidArguments);
      if ((await (await subject.lead()).plain()).exitCode === run.exitCode) skip("It exits 2 without the flag too.");
    },
  },
  {
    id: "unknown-command",
    level: "core",
    summary: "An unknown command is refused with exit 2 and an envelope",
    fix: "Catch the parser's error and report it as INVALID_ARGUMENTS, with the tool's name as the operation.",
    async tool(target) {
      manifestOf(target);
      if (target.subjects.some(({ command }) => command?.path.length === 0)) skip("The tool is a single command.");
      expectUsageError(await target.bare(["sobre-unknown-command"]), "an unknown command");
    },
  },
  {
    id: "surplus-argument",
    level: "core",
    summary: "A surplus positional argument is refused",
    fix: "Refuse positionals that the command does not declare; an unquoted path with a space makes one.",
    tool: async (target) =>
      first(await contractSuccessesOf(target), async (example) => {
        const { input, values } = example.reading;
        const given = values.filter((value) => value.positional);
        const declared = example.subject.manifest.positional.length;
        if (!input || given.length !== declared || given.some(({ flag }) => !flag || flag.repeatable)) {
          skip("Every command could take one more argument.");
        }
        expectUsageError(await example.run({ args: [...example.args, "surplus"] }), "a surplus argument");
      }),
  },
  {
    id: "missing-argument",
    level: "core",
    summary: "A missing required input is refused",
    fix: "Check the input against its schema before the handler runs.",
    tool: async (target) =>
      first(await contractSuccessesOf(target), async (example) => {
        if (!needsArguments(example)) skip("No command has a required input.");
        const run = await example.run({ args: [] });
        if (run.exitCode === 0 && target.manifest?.config) skip("A configuration file may have supplied it.");
        expectUsageError(run, "no arguments");
      }),
  },
  {
    id: "invalid-value",
    level: "core",
    summary: "A value that the input schema forbids is refused",
    fix: "Check numbers and choices against the input schema, and do not fall back to a default.",
    tool: async (target) =>
      first(await contractSuccessesOf(target), async (example) => {
        const { input, positional } = example.subject.manifest;
        const numeric = (types: string[]): boolean =>
          types.length > 0 && types.every((type) => /integer|number/.test(type));
        const flag = flagsOf(input).find(
          ({ types, choices, schema }) => !schema["x-secret"] && (choices || numeric(types)),
        );
        if (!flag) skip("No input is a number or a choice.");
        const given = example.reading.values.find(({ property }) => property === flag.property);
        if (!given && positional.includes(flag.property)) skip("No example gives a number or a choice.");
        const variation = given ? { args: given.replaced("12x") } : { flags: [`--${flag.name}`, "12x"] };
        expectUsageError(await example.run(variation), `"12x" as ${flag.property}`);
      }),
  },
  {
    id: "conflicting-values",
    level: "full",
    summary: "One flag with two different values is refused",
    fix: "Refuse a repeated flag whose values differ. Letting the last one win hides a caller's mistake.",
    async tool(target) {
      const [example] = await contractSuccessesOf(target);
      const run = await example.run({ flags: ["--timeout", "200s", "--timeout", "300s"] });
      expectUsageError(run, "two values for --timeout");
    },
  },
  {
    id: "unknown-format",
    level: "core",
    summary: "An unknown format is refused with exit 2",
    fix: "Accept only text, json and ndjson for --format.",
    async tool(target) {
      const [example] = await contractSuccessesOf(target);
      expectRefusal(
        await example.run({ flags: ["--format", "sobre-unknown"] }),
        "an unknown format",
        EXIT.invalidArguments,
      );
    },
  },
  {
    id: "end-of-flags",
    level: "core",
    summary: "`--` ends the flags",
    fix: "Treat everything after `--` as positional, so that callers can pass any file name.",
    tool: async (target) =>
      first(await contractSuccessesOf(target), async (example) => {
        const { args, reading } = example;
        if (example.subject.runsCommands) skip("After `--` it takes a command line.");
        const given = reading.values.filter((value) => value.positional);
        if (given.length === 0 || given.length !== args.length) skip("No example consists of positionals alone.");
        await expectSame(example, { args: ["--", ...args] }, "With -- before its arguments");
      }),
  },
  {
    id: "help-envelope",
    level: "full",
    summary: "--help and --version in machine mode are envelopes",
    fix: "When a machine format is asked for, put the help text, or the name and version, in an envelope's data.",
    async tool(target) {
      manifestOf(target);
      await each(["help", "version"], async (name) => {
        const run = await target.bare([`--${name}`]);
        if (run.exitCode !== 0) fail(run, `With --${name}, it ${outcome(run)}.`);
        if (envelopeProblem(parsed(run.stdout))) fail(run, `stdout is not one valid envelope: ${quote(run.stdout)}`);
        const { data } = run.envelope ?? {};
        if (!isObject(data) || typeof data[name] !== "string") fail(run, `With --${name}, there is no data.${name}.`);
      });
    },
  },
];
