import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import type { Flag } from "../../../foundations/contract/flags.ts";
import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import { flagsOf } from "../../../foundations/flags/model.ts";
import { apply, withApplication } from "../effects.ts";
import { ENVIRONMENT_CANARY, SECRET_CANARY } from "../environment.ts";
import { type Field, fieldsOf } from "../fields.ts";
import { awkwardRuns, awkwardRunsIn, MARKER, machineRuns } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { gaveData, itemsOf, outcome, type Run } from "../run.ts";
import type { Subject } from "../subject.ts";
import { filesHolding } from "../tree.ts";
import { each, fail, quote, skip, some } from "../verdict.ts";
import { WORKSPACE } from "../workspace.ts";
import { viaInput } from "./flags.ts";

/** How Node.js, Java and .NET, Python, Go, Rust, Ruby and PHP print a stack. */
const STACK_TRACE =
  /^\s+at \S.*(?::\d+:\d+\)?|\(.*\)(?: in .*)?)$|^Traceback \(most recent call last\)|^Exception ignored |^goroutine \d+ \[|^thread '.*panicked at|\.rb:\d+:in [`']|^(?:PHP )?Stack trace:/m;

export const stackTraceIn = (text: string): string | undefined => STACK_TRACE.exec(text)?.[0].trim();

/** What a run said about itself, as against its data, which may quote anything. */
function commentary(run: Run): string {
  const { error, warnings } = run.envelope ?? {};
  const own = run.envelope ? JSON.stringify([error, warnings]) : run.exitCode === 0 ? "" : run.stdout;
  return `${own.replace(/\\r|\\n|"/g, "\n").replaceAll("\\t", "\t")}\n${run.stderr}`;
}

const secretsOf = (subject: Subject): [Flag, ...Flag[]] =>
  some(
    flagsOf(subject.manifest.input).filter(({ schema }) => schema["x-secret"]),
    "It has no secret input.",
  );

/** A result may need absolute paths. Its schema or description then says so. */
const promisesAbsolutePaths = ({ command }: Subject): boolean =>
  /absolute/i.test(JSON.stringify([command?.summary, command?.description, command?.output, command?.item]));

const around = (text: string, found: string): string => quote(text.slice(Math.max(0, text.indexOf(found) - 30)));

const marksTrust = (schema: JsonSchema = {}): boolean => JSON.stringify(schema).includes('"x-trust"');

function isFalselyTrusted({ value, schemas }: Field): boolean {
  if (typeof value !== "string" || !value.includes(MARKER)) return false;
  const marks = schemas.filter((schema) => schema.type === "string" || schema["x-trust"]);
  return marks.length > 0 && marks.every((schema) => schema["x-trust"] === "trusted");
}

export const leakRules: Rule[] = [
  {
    id: "no-stack-trace",
    summary: "Errors show no stack trace",
    fix: "Catch every error at the top, report its code and message, and keep the stack for --debug.",
    async command(subject) {
      const runs = await machineRuns(subject);
      for (const run of runs) {
        const trace = stackTraceIn(commentary(run));
        if (trace) fail(run, `It printed a stack trace: ${quote(trace)}`);
      }
      if (runs.every((run) => run.exitCode === 0)) skip("No run failed.");
    },
  },
  {
    id: "no-environment-leak",
    summary: "The environment is never printed",
    fix: "Do not put environment variables in results, errors or logs.",
    async command(subject) {
      for (const run of await machineRuns(subject)) {
        const channel = (["stdout", "stderr"] as const).find((name) => run[name].includes(ENVIRONMENT_CANARY));
        if (channel) fail(run, `${channel} shows the value of a variable that the tool has no use for.`);
      }
    },
  },
  {
    id: "no-home-path",
    summary: "The home folder's path is never printed",
    fix: "Write `~` for the home folder, or leave the path out.",
    async command(subject) {
      const home = `${WORKSPACE}/home`;
      for (const run of await machineRuns(subject)) {
        const text = promisesAbsolutePaths(subject) ? commentary(run) : `${run.stdout}\n${run.stderr}`;
        if (text.includes(home)) fail(run, `It shows the home folder: ${around(text, home)}`);
      }
    },
  },
  {
    id: "paths-as-given",
    summary: "Paths are reported as the caller gave them",
    fix: "Report relative paths as they came. If the result needs an absolute one, say `absolute` in its description.",
    async command(subject) {
      if (promisesAbsolutePaths(subject)) skip("Its manifest says that it gives absolute paths.");
      const work = `${WORKSPACE}/work`;
      for (const run of await machineRuns(subject)) {
        if (run.stdout.includes(work)) fail(run, `stdout has an absolute path: ${around(run.stdout, work)}`);
      }
    },
  },
  {
    id: "secret-not-shown",
    summary: "A secret input appears in no output",
    fix: "Replace each secret's value in everything written to stdout and stderr, errors and --debug included.",
    async command(subject, target) {
      const { secrets, passedSecrets } = subject.setting.lab;
      // A tool with no manifest can still be given a secret with --env.
      const flags = subject.command || passedSecrets.length === 0 ? secretsOf(subject) : [];
      const example = await subject.lead();
      const input = example.reading.input && {
        ...example.reading.input,
        ...Object.fromEntries(flags.map(({ property }) => [property, SECRET_CANARY])),
      };
      const inputs = input ? [input, { ...input, sobreUnknownField: 1 }] : [];
      const [given, ...others] = await Promise.all([
        Promise.all(inputs.map((value) => example.run(viaInput(JSON.stringify(value))))),
        machineRuns(subject),
        example.plain("text"),
        subject.command ? [example.run({ flags: ["--debug"] }), example.run({ flags: ["--help"] })] : [],
        target.described(),
      ]);
      for (const run of await Promise.all([given, ...others].flat())) {
        const channel = (["stdout", "stderr"] as const).find((name) =>
          secrets.some((value) => run[name].includes(value)),
        );
        if (channel) fail(run, `${channel} shows the secret's value.`);
      }
      const delivered = passedSecrets.length > 0 || flags.some(({ schema }) => schema["x-env"]);
      if (!delivered && (given[0]?.exitCode ?? 2) === EXIT.invalidArguments)
        skip("No way was found to give it a secret.");
    },
  },
  {
    id: "secret-not-in-argv",
    summary: "A secret cannot be given on the command line",
    fix: "Take secrets from the environment, a file or stdin: other users can read a command line.",
    async command(subject) {
      await each(secretsOf(subject), async ({ property, name }) => {
        if (subject.manifest.positional.includes(property)) fail(undefined, `The secret ${property} is a positional.`);
        const [example] = await subject.successes();
        const run = await example.run({ flags: [`--${name}`, "from-argv"] });
        if (gaveData(run)) fail(run, `Given --${name} with a value, it ${outcome(run)}.`);
      });
    },
  },
  {
    id: "secret-not-stored",
    summary: "A real run writes no secret to a journal or log",
    fix: "Leave secrets out of whatever is saved, and read them again on resume.",
    async effect(subject) {
      if (!secretsOf(subject).some(({ schema }) => schema["x-env"]) && subject.setting.lab.passedSecrets.length === 0) {
        skip("No way was found to give it a secret.");
      }
      await withApplication(subject, async (example, workspace) => {
        const holding = (): string[] => filesHolding(workspace.root, subject.setting.lab.secrets);
        const before = holding();
        const run = await apply(example, { workspace });
        const file = holding().find((path) => !before.includes(path));
        if (file) fail(run, `The secret's value was written to ${WORKSPACE}/${file}.`);
      });
    },
  },
  {
    id: "trusted-fields",
    summary: "No outside text reaches a field that is marked as trusted",
    fix: "Remove x-trust from any field that can hold a file name, an argument or a file's content.",
    async command(subject) {
      const { output, item } = subject.manifest;
      if (!marksTrust(output) && !marksTrust(item)) skip("It marks no field as trusted.");
      const [documents, streamed] = await Promise.all([
        marksTrust(output) ? awkwardRuns(subject) : [],
        marksTrust(item) ? awkwardRunsIn(subject, "ndjson") : [],
      ]);
      const samples = [
        ...documents.map((run) => ({ run, value: run.envelope?.data, schema: output, owner: "" })),
        ...streamed.flatMap((run) => itemsOf(run).map((value) => ({ run, value, schema: item, owner: "An item's " }))),
      ].filter(({ value }) => JSON.stringify(value)?.includes(MARKER));
      for (const { run, value, schema, owner } of some(samples, "No name or argument of ours reached its data.")) {
        const field = [...fieldsOf(value, schema ?? {})].find(isFalselyTrusted);
        if (field) fail(run, `${owner}${field.path || "data"} is marked as trusted, and repeats outside text.`);
      }
    },
  },
];
