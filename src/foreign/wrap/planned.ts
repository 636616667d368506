// An effect whose plan is the program's own dry run. The program is asked again before every attempt.
import { createHash } from "node:crypto";
import { createReadStream, existsSync, mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { movedTo } from "../../foundations/schema/tree.ts";
import {
  type Command,
  type JsonSchema,
  jsonSchema,
  mutation,
  type PlanContext,
  type Report,
  type StepContext,
  type StepState,
} from "../../index.ts";
import type { AdapterCommand } from "./adapter.ts";
import { sample } from "./errors.ts";
import type { Setting } from "./launch.ts";
import type { Program } from "./program.ts";
import { type Reader, readAll, readerOf } from "./reader.ts";
import { itemOf } from "./reads.ts";
import { applyRun, labelOfRun, type RunOutcome, type RunStep, runStepOf, settingOfStep } from "./run-step.ts";
import { filledEach, type Values } from "./template.ts";

interface PlannedStep extends RunStep {
  dryRun: string[];
  changes: unknown[];
  writes: string[];
  saved?: { file: string; sha256: string };
}

function outputOf(change: JsonSchema): JsonSchema {
  const { $defs, ...items } = movedTo("#/properties/changes/items", change);
  const properties = {
    changes: { type: "array", items, description: "What the program's dry run said that it would do" },
    exitCode: { type: "integer" },
    stdout: { type: "string", description: "The start and the end, if there is more than 64 KiB" },
    stderr: { type: "string" },
  };
  return { type: "object", properties, required: ["changes"], ...($defs && { $defs }) };
}

async function digestOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  if (existsSync(file)) await pipeline(createReadStream(file), hash);
  return hash.digest("hex");
}

/** The first of `changes` that `approved` does not cover. Each approved change covers one. */
function firstBeyond(approved: readonly unknown[], changes: readonly unknown[]): string | undefined {
  const left = new Map<string, number>();
  for (const key of approved.map((change) => JSON.stringify(change))) left.set(key, (left.get(key) ?? 0) + 1);
  for (const key of changes.map((change) => JSON.stringify(change))) {
    const count = left.get(key) ?? 0;
    if (count === 0) return key;
    left.set(key, count - 1);
  }
  return undefined;
}

/**
 * Repeats the dry run. Before the first attempt it must list exactly the approved changes. After an interrupted one it
 * may list fewer.
 */
async function recheck(
  reader: Reader,
  step: PlannedStep,
  setting: Setting,
  ctx: StepContext<string>,
): Promise<StepState> {
  const changed = (change: string): Error =>
    ctx.error("PLAN_CHANGED", "The program's plan is no longer the one that was approved. This differs: {change}", {
      values: { change: sample(change) },
      hint: "Review it again with --dry-run, and use a new --operation-id.",
      uncertain: ctx.attempted,
    });
  if (step.saved) {
    if ((await digestOf(step.saved.file)) !== step.saved.sha256) throw changed(step.saved.file);
    return "pending";
  }
  const left = await readAll(reader, step.dryRun, setting, ctx);
  const difference = firstBeyond(step.changes, left) ?? (ctx.attempted ? undefined : firstBeyond(left, step.changes));
  if (difference !== undefined) throw changed(difference);
  return left.length === 0 ? "done" : "pending";
}

export async function plannedOf(program: Program, plan: NonNullable<AdapterCommand["plan"]>): Promise<Command> {
  const { command, place } = program;
  const at = place.at("plan");
  const { parse = "lines" } = plan;
  const item = itemOf(plan, parse, at);
  const reader = { ...(await readerOf({ ...plan, parse }, item, program.rulesOf(plan.exit, at), at)), strict: true };
  const dryRun = program.lineOf(plan.run, at.at("run"));
  const saved = plan.saved === undefined ? undefined : program.templateOf(plan.saved, at.at("saved"));
  const writes = (command.writes ?? ["."]).map((folder, index) =>
    program.templateOf(folder, place.at("writes", index)),
  );
  const foldersOf = (values: Values): string[] =>
    writes.flatMap((template) => filledEach(template, values)).map((folder) => resolve(folder));

  async function planStep(input: Values, ctx: PlanContext<string>): Promise<PlannedStep[]> {
    const values = await program.valuesOf(input, ctx);
    const [file] = saved ? filledEach(saved, values) : [];
    // The file is read first, so that a change to it while the program looks is found by the next check.
    const held = file === undefined ? {} : { saved: { file: resolve(file), sha256: await digestOf(file) } };
    const step = { ...runStepOf(program, values), ...held, dryRun: dryRun.expand(values), writes: foldersOf(values) };
    const changes = await readAll(reader, step.dryRun, program.settingOf(values, ctx), ctx);
    return changes.length === 0 ? [] : [{ ...step, changes }];
  }

  return place.attempt(() =>
    mutation({
      ...program.declaration(),
      effect: command.effect,
      output: jsonSchema(outputOf(item)),
      lock: (input: Values) => foldersOf(input).map((path) => ({ path })),
      plan: planStep,
      check: (step: PlannedStep, ctx: StepContext<string>) =>
        recheck(reader, step, settingOfStep(program, step, ctx), ctx),
      apply(step: PlannedStep, ctx: StepContext<string>) {
        for (const folder of step.writes) if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
        return applyRun(program, step, { ...settingOfStep(program, step, ctx), writable: step.writes }, ctx);
      },
      touches: (step: PlannedStep) => ({ changes: step.writes }),
      // A saved plan looks the same after it has been partly applied, so nothing shows whether it is safe to apply again.
      atMostOnce: saved !== undefined,
      label: labelOfRun,
      result: ({ steps, done }: Report<PlannedStep, RunOutcome>) => ({
        changes: steps[0]?.changes ?? [],
        ...done[0]?.outcome,
      }),
    } as never),
  );
}
