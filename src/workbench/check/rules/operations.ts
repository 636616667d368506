import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { apply, effectsOf, exampleToApply, firstApplication, KEY, mustHaveApplied } from "../effects.ts";
import { withAnyOperation, withEffects } from "../operations.ts";
import { expectRefusal } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { type Fields, gaveData, isObject, outcome, pageOf, type Run } from "../run.ts";
import { manifestOf } from "../target.ts";
import { fail, first, skip } from "../verdict.ts";
import { describeChanges } from "../workspace.ts";
import { expectNoEffect } from "./plans.ts";

const COMMANDS = ["list", "show", "resume", "undo", "prune"];

const entryIn = (list: Run): Fields | undefined =>
  pageOf(list)
    ?.filter(isObject)
    .find(({ id }) => id === KEY);

export const operationRules: Rule[] = [
  {
    id: "operations-declared",
    level: "effects",
    summary: "A tool with effects has the five `operations` commands",
    fix: "Add the commands of spec/operations.md to the tool and to its manifest.",
    async tool(target) {
      if (withEffects(target)[0].manifest.path.length === 0) skip("The tool is a single command.");
      const { commands, name } = manifestOf(target);
      const paths = [commands].flat().map((command) => (isObject(command) ? `${command.path}` : ""));
      if (!name || paths.length === 1) skip("Only one command was described.");
      const missing = COMMANDS.find((word) => !paths.includes(`operations,${word}`));
      if (missing) fail(await target.described(), `The manifest lacks \`operations ${missing}\`.`);
    },
  },
  {
    id: "operations-listed",
    level: "effects",
    summary: "`operations list` shows a finished operation",
    fix: "List each operation with its id, command, status, startedAt and updatedAt.",
    tool: (target) =>
      withAnyOperation(target, async ({ operations }) => {
        const run = await operations("list");
        const entry = entryIn(run) ?? fail(run, `It ${outcome(run)} without listing the operation.`);
        const missing = ["command", "startedAt", "updatedAt"].find((field) => typeof entry[field] !== "string");
        if (missing) fail(run, `The listed operation has no ${missing}.`);
        if (entry.status !== "completed") fail(run, `A finished operation has the status ${entry.status}.`);
      }),
  },
  {
    id: "operations-shown",
    level: "effects",
    summary: "`operations show` gives an operation's steps, and refuses an unknown key",
    fix: "Give the input, planDigest and steps of the operation, or fail with OPERATION_NOT_FOUND.",
    tool: (target) =>
      withAnyOperation(target, async ({ operations }) => {
        const run = await operations("show", KEY);
        const { id, steps, planDigest } = isObject(run.envelope?.data) ? run.envelope.data : ({} as Fields);
        if (id !== KEY || !planDigest || !Array.isArray(steps)) {
          fail(run, `It ${outcome(run)} without the operation's id, planDigest and steps.`);
        }
        if (steps.some((step) => step?.status !== "done")) fail(run, "A step of a finished operation is not `done`.");
        expectRefusal(
          await operations("show", "sobre-unknown"),
          "an unknown key",
          EXIT.precondition,
          "OPERATION_NOT_FOUND",
        );
      }),
  },
  {
    id: "operations-resumed",
    level: "effects",
    summary: "`operations resume` repeats nothing of a finished operation",
    fix: "Run only the steps that are not done. When there are none, succeed with meta.replayed: true.",
    tool: (target) =>
      withAnyOperation(target, async ({ operations }) => {
        const run = await operations("resume", KEY, "--yes");
        expectNoEffect(run, "Asked to resume a finished operation");
        if (!gaveData(run) || !run.envelope?.meta?.replayed) {
          fail(run, `It ${outcome(run)} without meta.replayed: true.`);
        }
      }),
  },
  {
    id: "operations-pruned",
    level: "effects",
    summary: "`operations prune` forgets an operation and leaves its effects",
    fix: "Remove the operation's record and what was kept for its undo, and nothing else.",
    tool: (target) =>
      withAnyOperation(target, async ({ operations }) => {
        const run = await operations("prune", KEY, "--yes");
        if (run.exitCode !== 0) fail(run, `It ${outcome(run)}.`);
        const list = await operations("list");
        if (entryIn(list)) fail(list, "A pruned operation is still listed.");
        // What was kept for an undo may lie in a hidden folder beside the files.
        const lost = effectsOf(run).filter(({ path }) => !path.includes("/."));
        if (lost.length > 0) fail(run, `While pruning, it ${describeChanges(lost)}.`);
      }),
  },
  {
    id: "state-shared",
    level: "effects",
    summary: "The tool keeps its operations in its own part of SOBRE_STATE",
    fix: "Store operations under $SOBRE_STATE/NAME, where NAME is the tool's name.",
    tool: async (target) =>
      first(withEffects(target), async (subject) => {
        const { run } = await firstApplication(subject);
        const under = (folder: string): Run["changes"] => run.changes.filter(({ path }) => path.startsWith(folder));
        const stored = under("state/");
        if (stored.length === 0) {
          const elsewhere = under("home/.local/state/");
          if (gaveData(run) && elsewhere.length > 0) {
            fail(run, `It ignored SOBRE_STATE, and ${describeChanges(elsewhere)}.`);
          }
          skip("It stored nothing in SOBRE_STATE.");
        }
        // Sobre's own store keeps its tools apart by itself.
        if (under("state/operations.db").length > 0) return;
        const stray = stored.filter(({ path }) => path.split("/")[1] !== target.name);
        if (stray.length > 0) fail(run, `It ${describeChanges(stray)}, outside its own subfolder.`);
      }),
  },
  {
    id: "state-required",
    level: "effects",
    summary: "With a SOBRE_STATE that it cannot use, the tool applies nothing",
    fix: "Refuse with exit 3 when the state cannot be opened. In any other place, a key would be unknown.",
    tool: async (target) =>
      first(withEffects(target), async (subject) => {
        const usual = mustHaveApplied((await firstApplication(subject)).run);
        if (!usual.changes.some(({ path }) => path.startsWith("state/"))) skip("It stored nothing in SOBRE_STATE.");
        const run = await apply(await exampleToApply(subject), { env: { SOBRE_STATE: "/dev/null/state" } });
        expectRefusal(run, "a SOBRE_STATE that cannot be made", EXIT.precondition);
        expectNoEffect(run, "With no state");
      }),
  },
];
