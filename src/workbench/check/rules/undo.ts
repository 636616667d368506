import { basename } from "node:path";
import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { apply, effectsOf, KEY, KEYED } from "../effects.ts";
import { type Applied, withOperation } from "../operations.ts";
import { expectRefusal } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { outcome } from "../run.ts";
import { shellWord } from "../shell.ts";
import type { Subject } from "../subject.ts";
import { filesHolding, type Snapshot } from "../tree.ts";
import { fail, skip } from "../verdict.ts";
import { expectNoEffect } from "./plans.ts";

const LATER_WORK = "sobre-later-work";

const shown = (path: string): string => path.replace(/^work/, ".");

function withUndoable(subject: Subject, use: (applied: Applied) => Promise<void>): Promise<void> {
  return subject.manifest.undoable ? withOperation(subject, use) : skip("The command is not undoable.");
}

/** An undo may leave a record of itself, so a file counts only if it is missing, or just as the command left it. */
function notUndone({ before, run }: Applied, applied: Snapshot, undone: Snapshot): string | undefined {
  for (const { path, how } of effectsOf(run).filter((change) => change.path.startsWith("work/"))) {
    const [old, made, now] = [before, applied, undone].map((tree) => tree.get(path));
    if (old && !now) return `${shown(path)} is missing`;
    if (how === "removed" && old?.content !== now?.content) return `${shown(path)} has other content`;
    const isAsApplied = made?.content && now?.content === made.content && old?.content !== made.content;
    if (isAsApplied && run.stdout.includes(basename(path))) return `${shown(path)} is as the command left it`;
  }
  return undefined;
}

export const undoRules: Rule[] = [
  {
    id: "undo-restores",
    level: "effects",
    summary: "`operations undo` reverses a command that is declared undoable",
    fix: "Reverse each step that is done, last first, or take `undoable` out of the manifest.",
    effect: (subject) =>
      withUndoable(subject, async (applied) => {
        const after = applied.workspace.snapshot();
        const run = await applied.operations("undo", KEY, "--yes");
        // On a server, other runs of the check work on the same things.
        if (run.exitCode === EXIT.precondition && !subject.setting.lab.isSealed) skip(`The undo ${outcome(run)}.`);
        if (run.exitCode !== 0) fail(run, `The undo ${outcome(run)}.`);
        const left = notUndone(applied, after, applied.workspace.snapshot());
        if (left) fail(run, `After the undo, ${left}.`);
      }),
  },
  {
    id: "undo-is-final",
    level: "effects",
    summary: "After an undo, neither the key nor a second undo changes anything",
    fix: "Answer an undone key with OPERATION_UNDONE, and a second undo with meta.replayed: true.",
    effect: (subject) =>
      withUndoable(subject, async ({ example, workspace, operations }) => {
        if ((await operations("undo", KEY, "--yes")).exitCode !== 0) skip("The undo did not succeed.");
        const again = await operations("undo", KEY, "--yes");
        expectNoEffect(again, "On a second undo");
        if (again.exitCode !== 0) fail(again, `A second undo ${outcome(again)}.`);
        const retry = await apply(example, { workspace, flags: KEYED });
        expectRefusal(retry, "the key of an undone operation", EXIT.precondition, "OPERATION_UNDONE");
      }),
  },
  {
    id: "undo-keeps-later-work",
    level: "effects",
    summary: "An undo does not destroy a change that was made since",
    fix: "Before reversing a step, check that its file is as the step left it, and else fail with STEP_CONFLICT.",
    effect: (subject) =>
      withUndoable(subject, async ({ workspace, run, operations }) => {
        const tree = workspace.snapshot();
        const edited = effectsOf(run).filter(
          ({ path }) => path.startsWith("work/") && !path.includes("/.") && tree.get(path)?.kind === "text",
        );
        if (edited.length === 0) skip("It wrote no text file to edit.");
        const marks = edited
          .slice(0, 20)
          .map(({ path }, index) => ({ path: shown(path), mark: `${LATER_WORK}-${index}.` }));
        const edits = marks.map(({ path, mark }) => `echo ${mark} >> ${shellWord(path)}`);
        await subject.setting.lab.prepare(workspace, edits.join("; "));
        const undo = await operations("undo", KEY, "--yes");
        const lost = marks.find(({ mark }) => filesHolding(workspace.work, [mark]).length === 0);
        if (lost) fail(undo, `The undo destroyed a later change to ${lost.path}.`);
      }),
  },
];
