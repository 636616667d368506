// Calls to the `operations` commands, about an operation that the checker has applied.
import { apply, KEYED, mustHaveApplied, withApplication } from "./effects.ts";
import type { Run } from "./run.ts";
import type { Example, Subject } from "./subject.ts";
import type { Target } from "./target.ts";
import type { Snapshot } from "./tree.ts";
import { first, skip, some } from "./verdict.ts";
import type { Workspace } from "./workspace.ts";

export interface Applied {
  example: Example;
  workspace: Workspace;
  before: Snapshot;
  run: Run;
  operations(...words: string[]): Promise<Run>;
}

export const isOperationsCommand = ({ command }: Subject): boolean => command?.path[0] === "operations";

/** Lends a workspace in which the command has been applied under the checker's key. */
export function withOperation<T>(subject: Subject, use: (applied: Applied) => Promise<T>): Promise<T> {
  if (subject.manifest.path.length === 0) skip("The tool is a single command.");
  const { lab, jsonFlag } = subject.setting;
  return withApplication(subject, async (example, workspace) => {
    const before = workspace.snapshot();
    const run = mustHaveApplied(await apply(example, { workspace, flags: KEYED }));
    if (!run.envelope?.meta?.operationId) skip("The real run made no operation.");
    const conditions = { workspace, watch: true, hasEffects: true, real: true };
    const operations = (...words: string[]): Promise<Run> =>
      lab.run(subject.operation, "json", ["operations", ...words, ...jsonFlag], conditions);
    return use({ example, workspace, before, run, operations });
  });
}

export const withEffects = ({ subjects }: Target): [Subject, ...Subject[]] =>
  some(
    subjects.filter((subject) => subject.hasEffects && !isOperationsCommand(subject)),
    "No command has effects.",
  );

/** The same, for the first command that can be applied whole. */
export const withAnyOperation = (target: Target, use: (applied: Applied) => Promise<void>): Promise<void> =>
  first(withEffects(target), async (subject) =>
    withOperation(subject, (applied) =>
      applied.run.exitCode === 0 ? use(applied) : skip("It was applied only in part."),
    ),
  );
