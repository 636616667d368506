import { type FSWatcher, watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { apply, firstApplication, KEY, KEYED, mustHaveApplied, withApplication } from "../effects.ts";
import type { Live } from "../launch.ts";
import type { Rule } from "../rule.ts";
import { outcome } from "../run.ts";
import type { Variation } from "../subject.ts";
import { at, attempt, type Snapshot, walk } from "../tree.ts";
import { fail, first, skip } from "../verdict.ts";
import { isEffect, type Workspace } from "../workspace.ts";

/** Kills the tool the moment that it first touches its folder, or, failing that, once it reports progress. */
function killMidway(workspace: Workspace): Variation {
  let watchers: FSWatcher[] = [];
  let live: Live | undefined;
  return {
    mode: "ndjson",
    prepare({ work }) {
      const folders = [...walk(work)].filter(({ stats }) => stats.isDirectory()).map(({ path }) => path);
      watchers = ["", ...folders.slice(0, 200)].flatMap(
        (folder) =>
          attempt(() => watch(at(work, folder), { persistent: false }, () => live?.stop()).on("error", () => {})) ?? [],
      );
    },
    async during(running) {
      live = running;
      running.child.process.stdout.on(
        "data",
        (chunk) => /"type":\s*"(?:progress|item)"/.test(`${chunk}`) && running.stop(),
      );
      await running.child.done;
      for (const watcher of watchers) watcher.close();
    },
    workspace,
  };
}

const LEFTOVER = /(?:^|\/)\.[^/]+(?:\/|$)|\.(?:te?mp|part|lock)$|-(?:wal|shm|journal)$/;

/** Where `end` departs from what two clean runs have in common. A database's bytes may differ while its rows do not. */
function departure(end: Snapshot, one: Snapshot, two: Snapshot): string | undefined {
  const paths = (tree: Snapshot): string[] => [...tree.keys()].filter((path) => isEffect(path) && !LEFTOVER.test(path));
  for (const path of paths(one).filter((path) => two.has(path))) {
    const [clean, found] = [one.get(path), end.get(path)];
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
    id: "killed-run-resumes",
    summary: "After kill -9, the same key reaches the same end as a clean run",
    fix: "Save the plan before the first step and each step as it ends, and hold keys with locks that die with the process.",
    effect: (subject) =>
      withApplication(subject, async (example, workspace) => {
        const clean = await firstApplication(subject);
        mustHaveApplied(clean.run);
        const killed = await apply(example, { ...killMidway(workspace), flags: KEYED });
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
        if (departed)
          fail(run, `Run again after kill -9, it did not end as a clean run does: ${departed.replace(/^work/, ".")}.`);
      }),
  },
  {
    id: "operations-listed",
    summary: "`operations list` shows a finished operation",
    fix: "Give a tool with effects the commands operations list, show, resume, undo and prune.",
    async tool({ subjects, setting }) {
      const keyed = subjects.filter(({ hasEffects, command }) => hasEffects && command?.path[0] !== "operations");
      if (keyed.length === 0) skip("No command has effects.");
      await first(keyed, (subject) =>
        withApplication(subject, async (example, workspace) => {
          if (subject.manifest.path.length === 0) skip("The tool is a single command.");
          mustHaveApplied(await apply(example, { workspace, flags: KEYED }));
          const run = await setting.lab.run(subject.operation, "json", ["operations", "list", ...setting.jsonFlag], {
            workspace,
          });
          if (run.exitCode !== 0 || !run.stdout.includes(KEY))
            fail(run, `It ${outcome(run)} without listing the operation.`);
        }),
      );
    },
  },
];
