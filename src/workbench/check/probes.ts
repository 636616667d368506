// Runs that many rules read.
import { dirname, extname } from "node:path";
import { isFreeText } from "./arguments.ts";
import { firstApplication } from "./effects.ts";
import { type Claimed, outcome, type Run } from "./run.ts";
import { shellLine, shellPath } from "./shell.ts";
import { type Example, type Subject, shared, type Variation } from "./subject.ts";
import { asBytes } from "./tree.ts";
import { fail, skip, some, Verdict } from "./verdict.ts";

export const UNKNOWN_FLAG = "--sobre-unknown-flag";
/** Shows that outside text reached the output, however it was escaped. */
export const MARKER = "sobreprobe";
const AWKWARD_NAME = `${MARKER}\u001b[35m\u009b\u007f\u2028\u202e`;

export const unlessSkipped = <T>(probe: Promise<T[]>): Promise<T[]> =>
  probe.catch((error) => (error instanceof Verdict && error.status === "skipped" ? [] : Promise.reject(error)));

export const unknownFlagRun = shared(async (subject: Subject) => (await subject.lead()).run({ flags: [UNKNOWN_FLAG] }));

/** Copies a file in each folder of the fixture to a name that has control characters, and a byte that is not UTF-8. */
function planting({ subject }: Example): Variation | undefined {
  const entries = subject.setting.lab.settings.fixture?.entries ?? [];
  // A hidden folder, such as .git, holds a program's own files.
  const files = entries.filter(({ path, stats }) => stats.isFile() && !/(?:^|\/)\.[^/]*\//.test(path));
  const models = [...new Map(files.map(({ path }) => [dirname(path), path]))].slice(0, 50);
  const copies = models.map(([folder, model]) => {
    const [from, into] = [`./${model}`, `./${folder}/`.replace("././", "./")].map(shellPath);
    return `cp ${from} ${into}"$name"${extname(model) && shellPath(extname(model))}`;
  });
  if (copies.length === 0) return undefined;
  return { setup: [`name=${shellPath(`${asBytes(AWKWARD_NAME)}\xff`)}`, ...copies].join("; ") };
}

/** With no manifest to explain the arguments, this is the one way to see a failure that is not a usage error. */
export function withoutOperand({ subject }: Example): Variation | undefined {
  const { operand } = subject.setting.lab.settings.commandLine;
  return subject.command || operand === undefined ? undefined : { setup: shellLine(["mv", "--", operand, ".gone"]) };
}

/** Ways to trouble a tool: control characters in an argument and in the names of files, and a file that is gone. */
export function awkwardVariations(example: Example): Variation[] {
  const value = example.reading.values.find(isFreeText);
  const variations = [value && { args: value.replaced(AWKWARD_NAME) }, planting(example), withoutOperand(example)];
  return variations.filter((variation) => variation !== undefined);
}

export async function awkwardRunsIn(subject: Subject, mode: Run["mode"]): Promise<Run[]> {
  const example = await subject.lead();
  return Promise.all(awkwardVariations(example).map((variation) => example.run({ ...variation, mode })));
}

export const awkwardRuns = shared((subject: Subject) => awkwardRunsIn(subject, "json"));

/** A command's answers in `json`: its examples, a usage error, awkward input and, with `--effects`, a real run. */
export const answers = shared(async (subject: Subject): Promise<Run[]> => {
  const examples = await subject.finished();
  const runs = await Promise.all([
    ...examples.map((example) => example.plain()),
    unknownFlagRun(subject),
    awkwardRuns(subject),
    subject.hasEffects ? unlessSkipped(firstApplication(subject).then(({ run }) => [run])) : [],
  ]);
  // No rule says what a foreign tool must write when it fails.
  return runs.flat().filter((run) => (subject.setting.foreign ? run.hasData : !run.stopped));
});

export type Enveloped = Run & { envelope: Claimed };

export async function envelopes(subject: Subject): Promise<Enveloped[]> {
  const runs = (await answers(subject)).filter((run): run is Enveloped => run.envelope !== undefined);
  return some(runs, "It wrote no envelope.");
}

/** A command's examples in `ndjson`, and an awkward argument, which is likely to show how a stream fails. */
export const streams = shared(async (subject: Subject): Promise<Run[]> => {
  if (subject.setting.foreign) skip("The tool does not claim to have --format ndjson.");
  const lead = await subject.lead();
  const awkward = awkwardVariations(lead).filter(({ args }) => args);
  const runs = await Promise.all([
    ...(await subject.finished()).map((example) => example.plain("ndjson")),
    ...awkward.map((variation) => lead.run({ ...variation, mode: "ndjson" })),
  ]);
  const speaks = (run: Run): boolean => subject.command !== undefined || run.events.some((event) => "type" in event);
  return some(
    runs.filter((run) => !run.stopped && speaks(run)),
    "It wrote no stream of events.",
  );
});

/** Everything that a command wrote in machine mode. */
export const machineRuns = async (subject: Subject): Promise<Run[]> =>
  (await Promise.all([answers(subject), unlessSkipped(streams(subject))])).flat();

/** Fails unless the run was turned away with this exit code and, if it is given, this error code. */
export function expectRefusal(run: Run, what: string, exitCode: number, code?: string): void {
  if (!run.stopped && run.exitCode === exitCode && (!code || run.code === code)) return;
  fail(run, `Given ${what}, it ${outcome(run)}; it should exit ${exitCode}${code ? ` with ${code}` : ""}.`);
}
