// Runs that many rules read.
import { copyFileSync, renameSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { isFreeText } from "./arguments.ts";
import { firstApplication } from "./effects.ts";
import type { Claimed, Run } from "./run.ts";
import { outcome } from "./run.ts";
import { type Example, type Subject, shared, type Variation } from "./subject.ts";
import { asBytes, at, attempt } from "./tree.ts";
import { fail, skip, some, Verdict } from "./verdict.ts";

export const UNKNOWN_FLAG = "--sobre-unknown-flag";
/** Shows that outside text reached the output, however it was escaped. */
export const MARKER = "sobreprobe";
const AWKWARD_NAME = `${MARKER}\u001b[35m\u009b\u007f\u2028\u202e`;

export const unlessSkipped = <T>(probe: Promise<T[]>): Promise<T[]> =>
  probe.catch((error) => (error instanceof Verdict && error.status === "skipped" ? [] : Promise.reject(error)));

export const unknownFlagRun = shared(async (subject: Subject) => (await subject.lead()).run({ flags: [UNKNOWN_FLAG] }));

/** Ways to trouble a tool: control characters in an argument and in the names of files, and a file that is gone. */
export function awkwardVariations(example: Example): Variation[] {
  const { fixture, commandLine } = example.subject.setting.lab.settings;
  const files = fixture?.entries.filter(({ stats }) => stats.isFile()) ?? [];
  const models = [...new Map(files.map(({ path }) => [dirname(path), path]))].slice(0, 50);
  const prepare: Variation["prepare"] = ({ work }) => {
    for (const [folder, model] of models) {
      const copy = at(work, `${folder}/${asBytes(AWKWARD_NAME)}${extname(model)}`);
      attempt(() => copyFileSync(at(work, model), copy));
    }
  };
  const value = example.reading.values.find(isFreeText);
  // With no manifest to explain the arguments, this is the one way to see a failure that is not a usage error.
  const operand = example.subject.command ? undefined : commandLine.operand;
  const variations: (Variation | false)[] = [
    value !== undefined && { args: value.replaced(AWKWARD_NAME) },
    models.length > 0 && { prepare },
    operand !== undefined && {
      prepare: ({ work }) => attempt(() => renameSync(join(work, operand), join(work, ".gone"))),
    },
  ];
  return variations.filter((variation) => variation !== false);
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
  return runs.flat().filter((run) => !run.stopped);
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
