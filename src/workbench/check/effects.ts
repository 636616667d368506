// The real runs that `--effects` allows.
import { gaveData, outcome, type Run } from "./run.ts";
import { type Example, type Subject, shared, type Variation } from "./subject.ts";
import { isPassing, type Snapshot } from "./tree.ts";
import { skip } from "./verdict.ts";
import { isEffect, type Workspace } from "./workspace.ts";

export const KEY = "sobre-check-key";
export const KEYED: string[] = ["--operation-id", KEY];

/** The example to apply: of those whose dry run succeeds, the one with the longest plan. */
export const exampleToApply = shared(async (subject: Subject): Promise<Example> => {
  if (!subject.setting.effects) skip("It needs --effects.");
  const examples = await subject.successes();
  const sizes = await Promise.all(examples.map(async (example) => (await example.plain()).stdout.length));
  return examples[sizes.indexOf(Math.max(...sizes))] ?? examples[0];
});

export function apply(example: Example, { flags = [], ...variation }: Variation): Promise<Run> {
  const consent = example.subject.manifest.effect === "destructive" ? ["--yes"] : [];
  return example.run({ watch: true, ...variation, real: true, flags: [...consent, ...flags] });
}

export const effectsOf = (run: Run): Run["changes"] =>
  run.changes.filter((change) => isEffect(change.path) && !isPassing(change));

export function mustHaveApplied(run: Run): Run {
  return gaveData(run) ? run : skip(`The real run ${outcome(run)}.`);
}

/** Lends the example to apply, and one workspace for all of a rule's runs. */
export async function withApplication<T>(
  subject: Subject,
  use: (example: Example, workspace: Workspace) => Promise<T>,
): Promise<T> {
  const example = await exampleToApply(subject);
  return subject.setting.lab.inWorkspace((workspace) => use(example, workspace));
}

/** A real run that names no key, the workspace as it left it, and whether any file's content is gone from there. */
export const firstApplication = shared(
  (subject: Subject): Promise<{ run: Run; before: Snapshot; after: Snapshot; lost: boolean }> =>
    withApplication(subject, async (example, workspace) => {
      const before = workspace.snapshot();
      const run = await apply(example, { workspace });
      const after = workspace.snapshot();
      const kept = new Set([...after].flatMap(([path, { content }]) => (isEffect(path) ? content : [])));
      const lost = [...before.values()].some(({ content }) => content !== "" && !kept.has(content));
      return { run, before, after, lost };
    }),
);

/** A real run under a key, and the same again. */
export const retriedApplication = shared(
  (subject: Subject): Promise<{ original: Run; retry: Run }> =>
    withApplication(subject, async (example, workspace) => {
      const original = mustHaveApplied(await apply(example, { workspace, flags: KEYED }));
      // A partial result may rightly be resumed.
      if (original.exitCode !== 0) skip(`The real run ${outcome(original)}.`);
      return { original, retry: await apply(example, { workspace, flags: KEYED }) };
    }),
);
