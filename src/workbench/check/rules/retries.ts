import { isDeepStrictEqual } from "node:util";
import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import {
  apply,
  effectsOf,
  firstApplication,
  KEYED,
  mustHaveApplied,
  retriedApplication,
  withApplication,
} from "../effects.ts";
import { isUnder, leavesOf } from "../fields.ts";
import { otherInputs } from "../other-inputs.ts";
import { expectRefusal } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { gaveData, outcome, type Run } from "../run.ts";
import { fail, first, skip } from "../verdict.ts";
import { expectNoEffect } from "./plans.ts";

export const retryRules: Rule[] = [
  {
    id: "operation-id-reported",
    level: "effects",
    summary: "A real run with no key reports the id that it was given",
    fix: "Assign an id when the caller names none, and report it in meta.operationId.",
    async effect(subject) {
      const { run } = await firstApplication(subject);
      if (mustHaveApplied(run).envelope?.meta?.operationId) return;
      if (effectsOf(run).length === 0) skip("The real run changed nothing that could be seen.");
      fail(run, "The result has no meta.operationId.");
    },
  },
  {
    id: "retry-changes-nothing",
    level: "effects",
    summary: "A retry under the same key repeats no effect",
    fix: "Record each key with its result before answering, and look the key up before doing anything.",
    async effect(subject) {
      const { original, retry } = await retriedApplication(subject);
      expectNoEffect(retry, "On a retry with the same --operation-id");
      if (effectsOf(original).length === 0) skip("The real run changed nothing that could be seen.");
    },
  },
  {
    id: "retry-replays",
    level: "effects",
    summary: "A retry returns the stored result, marked as replayed",
    fix: "Answer a finished key with its stored data and exit code, and set meta.replayed to true.",
    async effect(subject) {
      const { original, retry } = await retriedApplication(subject);
      if (retry.exitCode !== original.exitCode) fail(retry, `The retry ${outcome(retry)}.`);
      if (retry.envelope?.meta?.replayed !== true) fail(retry, "The retry does not say meta.replayed: true.");
      // A revealed secret is given only once.
      const stored = (run: Run): object =>
        new Map(
          [...leavesOf(run.envelope?.data, "data")].filter(
            ([path]) => !isUnder(path, original.envelope?.meta?.revealed),
          ),
        );
      if (!isDeepStrictEqual(stored(retry), stored(original))) fail(retry, "The retry gives other data.");
    },
  },
  {
    id: "key-reuse-refused",
    level: "effects",
    summary: "A key cannot be used again with another input",
    fix: "Store a digest of the input with each key, and refuse a different one with OPERATION_ID_REUSED.",
    effect: (subject) =>
      withApplication(subject, async (example, workspace) => {
        const others = otherInputs(example);
        if (others.length === 0) skip("Its examples have no input to change.");
        for (const { setup } of others) if (setup) await subject.setting.lab.prepare(workspace, setup);
        mustHaveApplied(await apply(example, { workspace, flags: KEYED }));
        await first(others, async ({ args = [] }) => {
          const run = await apply(example, { workspace, args, flags: KEYED });
          if (!gaveData(run) && run.code !== "OPERATION_ID_REUSED") {
            skip("Every changed input was refused for another reason.");
          }
          expectRefusal(run, "the same key with another input", EXIT.precondition, "OPERATION_ID_REUSED");
          expectNoEffect(run, "While refusing the key");
        });
      }),
  },
  {
    id: "race-applies-once",
    level: "effects",
    summary: "Of callers that race with one key, one applies it",
    fix: "Claim the key atomically before the first step, and tell the others OPERATION_IN_PROGRESS.",
    effect: (subject) =>
      withApplication(subject, async (example, workspace) => {
        const racer = (): Promise<Run> => apply(example, { workspace, flags: KEYED, watch: false, urgent: true });
        const runs = await Promise.all([racer(), racer(), racer()]);
        const [winner, second] = runs.filter((run) => run.exitCode === 0 && !run.envelope?.meta?.replayed);
        // A caller that should have been turned away can also trip over the winner's work.
        const intruder = second ?? runs.find((run) => run.envelope?.error?.code === "INTERNAL");
        if (intruder) {
          const { line: single, command } = intruder;
          const line = `${single.slice(0, single.indexOf(command))}${`${command} & `.repeat(3)}wait`;
          const message = second
            ? "Two of three callers with one key both applied it."
            : "One of three callers with one key crashed.";
          fail({ ...intruder, line }, message);
        }
        if (!winner) skip("None of the callers succeeded.");
      }),
  },
];
