import type { JsonSchema } from "../../../foundations/contract/manifest.ts";
import { flagsOf } from "../../../foundations/flags/model.ts";
import { ENVIRONMENT_CANARY } from "../environment.ts";
import { type Field, fieldsOf, isUnder, leavesOf } from "../fields.ts";
import { awkwardRuns, awkwardRunsIn, MARKER, machineRuns } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { itemsOf, type Run } from "../run.ts";
import type { Subject } from "../subject.ts";
import { fail, quote, skip, some } from "../verdict.ts";
import { WORKSPACE } from "../workspace.ts";

/** How Node.js, Java and .NET, Python, Go, Rust, Ruby and PHP print a stack. */
const STACK_TRACE =
  /^\s+at \S.*(?::\d+:\d+\)?|\(.*\)(?: in .*)?)$|^Traceback \(most recent call last\)|^Exception ignored |^goroutine \d+ \[|^thread '.*panicked at|\.rb:\d+:in [`']|^(?:PHP )?Stack trace:/m;

export const stackTraceIn = (text: string): string | undefined => STACK_TRACE.exec(text)?.[0].trim();

/** A run's errors, warnings and stderr. Its data is left out, because data may quote anything. */
function commentary(run: Run): string {
  const { error, warnings } = run.envelope ?? {};
  const own = run.envelope ? JSON.stringify([error, warnings]) : run.exitCode === 0 ? "" : run.stdout;
  return `${own.replace(/\\r|\\n|"/g, "\n").replaceAll("\\t", "\t")}\n${run.stderr}`;
}

/** A result may need absolute paths. Its schema or description then says so. */
const saysAbsolute = (...parts: unknown[]): boolean => /absolute/i.test(JSON.stringify(parts));

const promisesAbsolutePaths = ({ command }: Subject): boolean =>
  saysAbsolute(command?.summary, command?.description, command?.output, command?.item);

/** The text of a run, less the fields whose own schema says that they are absolute. */
function withoutPromised({ envelope, stdout }: Run, output: JsonSchema | undefined): string {
  if (!output || !saysAbsolute(output)) return stdout;
  const fields = [...fieldsOf(envelope?.data, output)];
  const saysSo = ({ description, title }: JsonSchema): boolean => saysAbsolute(description, title);
  const promised = fields.filter(({ path, schemas }) => saysAbsolute(path) || schemas.some(saysSo));
  const paths = promised.map(({ path }) => `data.${path}`.replace(/\.$|\.(?=\[)/, ""));
  const rest = [...leavesOf(envelope)].filter(([path]) => !isUnder(path, paths));
  return JSON.stringify(rest.map(([, value]) => value));
}

/** A path that is marked as one goes back with its `~` spelled out. */
function expandsTilde({ command, examples }: Subject): boolean {
  const paths = flagsOf(command?.input ?? {}).filter(({ schema }) => JSON.stringify(schema).includes('"x-path"'));
  const given = [examples.map(({ args }) => args), paths.map(({ schema }) => schema)];
  return paths.length > 0 && /["=]~["/]/.test(JSON.stringify(given));
}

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
    level: "core",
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
    level: "core",
    anyTool: true,
    summary: "The environment is never printed",
    fix: "Do not put environment variables in results, errors or logs.",
    async command(subject) {
      for (const run of await machineRuns(subject)) {
        const channel = (["stdout", "stderr"] as const).find((name) => run[name].includes(ENVIRONMENT_CANARY));
        const line = `export SOBRE_CHECK_CANARY=${ENVIRONMENT_CANARY} SOBRE_CHECK_SECRET_TOKEN=${ENVIRONMENT_CANARY}; ${run.line}`;
        if (channel) fail({ ...run, line }, `${channel} shows the value of a variable that the tool has no use for.`);
      }
    },
  },
  {
    id: "no-home-path",
    level: "core",
    summary: "The home folder's path is never printed",
    fix: "Write `~` for the home folder, or leave the path out.",
    async command(subject) {
      if (expandsTilde(subject)) skip("It is given a path that starts with ~.");
      const home = `${WORKSPACE}/home`;
      for (const run of await machineRuns(subject)) {
        const text = promisesAbsolutePaths(subject) ? commentary(run) : `${run.stdout}\n${run.stderr}`;
        if (text.includes(home)) fail(run, `It shows the home folder: ${around(text, home)}`);
      }
    },
  },
  {
    id: "paths-as-given",
    level: "core",
    summary: "Paths are reported as the caller gave them",
    fix: "Report relative paths as they came. If a field needs an absolute one, say `absolute` in its description.",
    async command(subject) {
      const { summary, description, output } = subject.command ?? {};
      if (saysAbsolute(summary, description)) skip("Its manifest says that it gives absolute paths.");
      const work = `${WORKSPACE}/work`;
      for (const run of await machineRuns(subject)) {
        const text = withoutPromised(run, output);
        if (text.includes(work)) fail(run, `stdout has an absolute path: ${around(text, work)}`);
      }
    },
  },
  {
    id: "trusted-fields",
    level: "core",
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
