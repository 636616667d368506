import { cpSync, existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { EXIT } from "../../../foundations/contract/exit-codes.ts";
import { flagsOf } from "../../../foundations/flags/model.ts";
import { type Given, isFreeText } from "../arguments.ts";
import {
  apply,
  effectsOf,
  firstApplication,
  KEYED,
  mustHaveApplied,
  retriedApplication,
  withApplication,
} from "../effects.ts";
import { within } from "../fixture.ts";
import { expectRefusal } from "../probes.ts";
import type { Rule } from "../rule.ts";
import { gaveData, outcome, type Run } from "../run.ts";
import type { Example, Variation } from "../subject.ts";
import { attempt } from "../tree.ts";
import { fail, first, skip } from "../verdict.ts";
import type { Workspace } from "../workspace.ts";
import { expectNoEffect } from "./plans.ts";

/** The example with one value changed. A path is changed to a copy, so that the new input is as valid as the old. */
function changed(value: Given): Variation | undefined {
  const { text, flag, replaced } = value;
  if (flag?.choices) return { args: replaced(`${flag.choices.find((choice) => `${choice}` !== text) ?? `${text}x`}`) };
  if (!isFreeText(value)) return /^\d+$/.test(text) ? { args: replaced(`${Number(text) + 1}`) } : undefined;
  if (isAbsolute(text) || /^\.*$/.test(basename(text))) return undefined;
  const other = text.includes("/") ? `${dirname(text)}/other-${basename(text)}` : `other-${text}`;
  const prepare = ({ work }: Workspace): void => {
    const [from, to] = [join(work, text), join(work, other)];
    if (within(work, to) && existsSync(from))
      attempt(() => cpSync(from, to, { recursive: true, verbatimSymlinks: true }));
  };
  return { args: replaced(other), prepare };
}

function otherInputs(example: Example): Variation[] {
  const { input: schema } = example.subject.manifest;
  const defaults = Object.fromEntries(flagsOf(schema).map((flag) => [flag.property, flag.schema.default]));
  const inputOf = ({ reading }: Example): object | undefined => reading.input && { ...defaults, ...reading.input };
  const own = inputOf(example);
  const others = example.subject.examples.filter(
    (other) => own && inputOf(other) && !isDeepStrictEqual(inputOf(other), own),
  );
  return [...example.reading.values.flatMap((value) => changed(value) ?? []), ...others.map(({ args }) => ({ args }))];
}

export const retryRules: Rule[] = [
  {
    id: "operation-id-reported",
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
    summary: "A retry returns the stored result, marked as replayed",
    fix: "Answer a finished key with its stored data and exit code, and set meta.replayed to true.",
    async effect(subject) {
      const { original, retry } = await retriedApplication(subject);
      if (retry.exitCode !== original.exitCode) fail(retry, `The retry ${outcome(retry)}.`);
      if (retry.envelope?.meta?.replayed !== true) fail(retry, "The retry does not say meta.replayed: true.");
      if (!isDeepStrictEqual(retry.envelope.data, original.envelope?.data)) fail(retry, "The retry gives other data.");
    },
  },
  {
    id: "key-reuse-refused",
    summary: "A key cannot be used again with another input",
    fix: "Store a digest of the input with each key, and refuse a different one with OPERATION_ID_REUSED.",
    effect: (subject) =>
      withApplication(subject, async (example, workspace) => {
        const others = otherInputs(example);
        if (others.length === 0) skip("Its examples have no input to change.");
        for (const { prepare } of others) prepare?.(workspace);
        mustHaveApplied(await apply(example, { workspace, flags: KEYED }));
        await first(others, async ({ args = [] }) => {
          const run = await apply(example, { workspace, args, flags: KEYED });
          if (!gaveData(run) && run.code !== "OPERATION_ID_REUSED")
            skip("Every changed input was refused for another reason.");
          expectRefusal(run, "the same key with another input", EXIT.precondition, "OPERATION_ID_REUSED");
          expectNoEffect(run, "While refusing the key");
        });
      }),
  },
  {
    id: "race-applies-once",
    summary: "Of callers that race with one key, one applies it",
    fix: "Claim the key atomically before the first step, and tell the others OPERATION_IN_PROGRESS.",
    effect: (subject) =>
      withApplication(subject, async (example, workspace) => {
        const racer = (): Promise<Run> => apply(example, { workspace, flags: KEYED, watch: false, urgent: true });
        const runs = await Promise.all([racer(), racer(), racer()]);
        const [winner, second] = runs.filter((run) => run.exitCode === 0 && !run.envelope?.meta?.replayed);
        if (second) fail(second, "Two of three callers with one key both applied it.");
        if (!winner) skip("None of the callers succeeded.");
      }),
  },
];
