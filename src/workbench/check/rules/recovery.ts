import { type FSWatcher, watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { apply, exampleToApply, firstApplication, KEY, KEYED, mustHaveApplied, withApplication } from "../effects.ts";
import { leavesOf } from "../fields.ts";
import type { Live } from "../launch.ts";
import { withEffects } from "../operations.ts";
import type { Retelling } from "../reproduction.ts";
import type { Rule } from "../rule.ts";
import { isObject, outcome, type Run } from "../run.ts";
import type { Example } from "../subject.ts";
import { at, attempt, type Snapshot, walk } from "../tree.ts";
import { fail, first, skip } from "../verdict.ts";
import { isEffect, isInWork, type Workspace } from "../workspace.ts";

const retell: NonNullable<Retelling["retell"]> = (command, { changes, times }) =>
  changes.some(isInWork)
    ? `mark=$(mktemp); ${command} & while [ -z "$(find . -newer "$mark")" ] && kill -0 $!; do :; done; kill -9 $!; wait`
    : `timeout -s KILL ${((times.end - times.start) / 1000).toFixed(2)} ${command}`;

/** Kills the tool the moment that it first touches its folder, or, failing that, once it reports progress. */
async function killedMidway(example: Example, workspace: Workspace): Promise<Run> {
  let live: Live | undefined;
  const folders = [...walk(workspace.work)].filter(({ stats }) => stats.isDirectory()).map(({ path }) => path);
  const watched = (folder: string): FSWatcher =>
    watch(at(workspace.work, folder), { persistent: false }, () => live?.stop()).on("error", () => {});
  const watchers = ["", ...folders.slice(0, 200)].flatMap((folder) => attempt(() => watched(folder)) ?? []);
  async function during(running: Live): Promise<void> {
    live = running;
    running.child.process.stdout.on(
      "data",
      (chunk) => /"type":\s*"(?:progress|item)"/.test(`${chunk}`) && running.stop(),
    );
  }
  try {
    return await apply(example, { mode: "ndjson", flags: KEYED, workspace, during, retell });
  } finally {
    for (const watcher of watchers) watcher.close();
  }
}

const LEFTOVER = /(?:^|\/)\.[^/]+(?:\/|$)|\.(?:te?mp|part|lock)$|-(?:wal|shm|journal)$/;

/** Where `end` departs from what two clean runs have in common. A database's bytes may differ while its rows do not. */
function departure(end: Snapshot, one: Snapshot, two: Snapshot): string | undefined {
  const paths = (tree: Snapshot): string[] => [...tree.keys()].filter((path) => isEffect(path) && !LEFTOVER.test(path));
  for (const path of paths(one).filter((path) => two.has(path))) {
    const clean = one.get(path);
    const found = end.get(path);
    if (!found) return `${path} is missing`;
    if (clean?.kind === "text" && clean.content === two.get(path)?.content && clean.content !== found.content) {
      return `${path} has other content`;
    }
  }
  const surplus = isDeepStrictEqual(paths(one), paths(two)) ? paths(end).find((path) => !one.has(path)) : undefined;
  return surplus && `${surplus} is left over`;
}

export const recoveryRules: Rule[] = [
  {
    id: "partial-exits-5",
    level: "effects",
    summary: "A deadline that passes after a step was applied gives exit 5",
    fix: "Once a step is done, end any failure with exit 5 and say in `data` what was done. Exit 4 means that nothing was.",
    tool: async (target) =>
      first(withEffects(target), async (subject) => {
        const { lab, jsonFlag } = subject.setting;
        const { ms } = mustHaveApplied((await firstApplication(subject)).run);
        const working = ms - (await (await exampleToApply(subject)).plain()).ms;
        if (working < 500) skip("It ends too soon to pass a deadline.");
        await withApplication(subject, async (example, workspace) => {
          const run = await apply(example, {
            workspace,
            flags: [...KEYED, "--timeout", `${Math.round(working / 2)}ms`],
          });
          if (run.code !== "TIMEOUT") skip("It ends too soon to pass a deadline.");
          if (run.exitCode === EXIT.partial && run.envelope?.data != null) return;
          const shown = await lab.run(subject.operation, "json", ["operations", "show", KEY, ...jsonFlag], {
            workspace,
          });
          const isDone = ([path, value]: [string, unknown]): boolean =>
            /^steps\.\d+\.status$/.test(path) && value === "done";
          const wasReversed = isObject(shown.envelope?.data) && "undoSteps" in shown.envelope.data;
          if (wasReversed || ![...leavesOf(shown.envelope?.data)].some(isDone)) {
            skip("No step was done by the deadline.");
          }
          fail(run, `It ${outcome(run)}${run.envelope?.data == null ? " and no data" : ""}, though a step was done.`);
        });
      }),
  },
  {
    id: "killed-run-resumes",
    level: "effects",
    summary: "After kill -9, the same key reaches the same end as a clean run",
    fix: "Save the plan before the first step and each step as it ends, and hold keys with locks that die with the process.",
    effect: (subject) =>
      withApplication(subject, async (example, workspace) => {
        const clean = await firstApplication(subject);
        mustHaveApplied(clean.run);
        const killed = await killedMidway(example, workspace);
        if (!killed.stopped || killed.envelope) skip("It finished before it could be killed.");
        let run = await apply(example, { workspace, flags: KEYED });
        // A lease may take a moment to run out.
        for (let tries = 0; tries < 3 && run.code === "OPERATION_IN_PROGRESS"; tries++) {
          await sleep(1000);
          run = await apply(example, { workspace, flags: KEYED });
        }
        if (run.code === "OPERATION_IN_DOUBT") return;
        if (run.exitCode !== clean.run.exitCode) fail(run, `Run again after kill -9, it ${outcome(run)}.`);
        const end = workspace.snapshot();
        if (!departure(end, clean.after, clean.after)) return;
        // Times and random names differ between clean runs too.
        await sleep(1000);
        workspace.reset();
        await apply(example, { workspace, flags: KEYED });
        const departed = departure(end, clean.after, workspace.snapshot());
        if (departed) {
          fail(run, `Run again after kill -9, it did not end as a clean run does: ${departed.replace(/^work/, ".")}.`);
        }
      }),
  },
];
