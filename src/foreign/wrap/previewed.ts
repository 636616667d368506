// An effect with no plan of its own. It is previewed and undone as `sobre exec` does, where there is a sandbox.
import * as v from "valibot";
import { described } from "../../foundations/codec/described.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { runConfined } from "../../foundations/sandbox/confine.ts";
import { type Command, mutation, type PlanContext, type Report, type StepHandlers, type View } from "../../index.ts";
import { commandOutput, commandResult, commandSteps, commandText, planCommand } from "../exec/index.ts";
import { errorOf, exitFailure, type ProgramEnding } from "./exits.ts";
import { lacksSandbox } from "./launch.ts";
import type { Program } from "./program.ts";
import { applyRun, labelOfRun, type RunOutcome, type RunStep, runStepOf, settingOfStep } from "./run-step.ts";
import { filledEach, type Values } from "./template.ts";

type FileStep = Parameters<typeof commandSteps.apply>[0];
type Step = FileStep | RunStep;
type Staged = v.InferOutput<typeof commandOutput>;
type Data = Partial<Staged> & { commandLine?: string[] | undefined; dryRun: boolean };

const ONLY_A_COMMAND_LINE =
  "This plan is only a command line. There is no sandbox here to preview or undo what it does.";

const output = v.object({
  ...v.partial(commandOutput as unknown as v.ObjectSchema<v.ObjectEntries, undefined>).entries,
  commandLine: v.optional(
    described(v.array(v.string()), "In place of changes, where there is no sandbox to find them"),
  ),
});

async function hasSandbox(ctx: PlanContext<string>): Promise<boolean> {
  try {
    await runConfined(["true"], { hostEnv: ctx.env, signal: ctx.signal });
    return true;
  } catch (error) {
    if (lacksSandbox(error)) return false;
    throw error;
  }
}

async function stagedPlan(
  program: Program,
  values: Values,
  { root, omit }: { root: string | undefined; omit: RegExp | undefined },
  ctx: PlanContext<string>,
) {
  const command = program.line.expand(values);
  const isOk = (exitCode: number): boolean =>
    exitCode === 0 || program.rules.some((rule) => rule.exitCode === exitCode && !rule.error);
  function requireSuccess(ending: ProgramEnding, hint?: string): void {
    const error = errorOf(program.rules, ending);
    if (!error) return;
    // Nothing is applied after a failure, so no result is partial.
    const code = error.exit === 5 ? "COMMAND_FAILED" : error.code;
    throw exitFailure(code, command, ending, ctx, { hint, data: { ...ending, changes: [] } });
  }
  const request = { ...program.settingOf(values, ctx), root, command, omit, succeeded: isOk };
  const plan = await planCommand(request, ctx).catch((error) => {
    if (error instanceof Failure && error.code === "COMMAND_FAILED") {
      requireSuccess(error.options.data as ProgramEnding, error.options.hint);
    }
    throw error;
  });
  requireSuccess(plan.facts as ProgramEnding);
  return { ...plan, destructive: plan.destructive && program.command.effect === "destructive" };
}

function result(report: Report<Step, unknown, never>): object {
  const [step] = report.steps;
  if (step?.kind !== "run") return commandResult(report);
  return { commandLine: step.command, ...(report.done[0]?.outcome as RunOutcome | undefined) };
}

function text(data: Data, view: View): string {
  const { commandLine: command, stdout = "", stderr = "", dryRun } = data;
  if (!command) return commandText(data as Staged & Data, view);
  const title = `${view.t(dryRun ? "Would run:" : "Ran:")} ${labelOfRun({ command })}`;
  return [view.bold(title), ...view.lines(stdout + stderr)].join("\n");
}

export function previewedOf(program: Program): Command {
  const { command, place } = program;
  const rootTemplate = program.templateOf(command.root ?? ".", place.at("root"));
  const omit = command.omit ? place.at("omit").attempt(() => new RegExp(command.omit as string, "gm")) : undefined;
  const declaration = program.declaration();
  return place.attempt(() =>
    mutation({
      ...commandSteps,
      ...declaration,
      errors: { ...declaration.errors, COMMAND_FAILED: commandSteps.stepErrors.COMMAND_FAILED },
      effect: command.effect,
      output,
      async plan(input: Values, ctx: PlanContext<string>) {
        const values = await program.valuesOf(input, ctx);
        if (await hasSandbox(ctx)) {
          return stagedPlan(program, values, { root: filledEach(rootTemplate, values)[0], omit }, ctx);
        }
        ctx.warn("NOT_PREVIEWED", ctx.t(ONLY_A_COMMAND_LINE));
        return [runStepOf(program, values)];
      },
      lock: (input: Values) => ({ path: filledEach(rootTemplate, input)[0] ?? "." }),
      ...stepsOf(program),
      result,
      text,
    } as never),
  );
}

/** Handles the file steps of `sobre/exec`, and the `run` step that takes their place where there is no sandbox. */
function stepsOf(program: Program): StepHandlers<Step, unknown, string> {
  const files = commandSteps as StepHandlers<FileStep, unknown, string>;
  return {
    apply: (step, ctx) =>
      step.kind === "run" ? applyRun(program, step, settingOfStep(program, step, ctx), ctx) : files.apply(step, ctx),
    check: (step, ctx) => (step.kind === "run" ? "pending" : (files.check?.(step, ctx) ?? "pending")),
    atMostOnce: (step) => step.kind === "run",
    undo(step, outcome, ctx) {
      if (step.kind !== "run") return files.undo?.(step, outcome, ctx) ?? [];
      throw ctx.error("SANDBOX_UNAVAILABLE", "This ran without a sandbox, so it cannot be undone.");
    },
    abandon: (step, ctx) => step.kind === "run" || files.abandon?.(step, ctx),
    checkAbandon: (step, ctx) => (step.kind === "run" ? undefined : files.checkAbandon?.(step, ctx)),
    itemise: (step, ctx) => (step.kind === "run" ? undefined : files.itemise?.(step, ctx)),
    itemiseAbandon: (step, ctx) => (step.kind === "run" ? undefined : files.itemiseAbandon?.(step, ctx)),
    stash: (step, ctx) => step.kind === "run" || files.stash?.(step, ctx),
    touches: (step) => (step.kind === "run" ? {} : (files.touches?.(step) ?? {})),
    label: (step) => (step.kind === "run" ? labelOfRun(step) : (files.label?.(step) ?? step.kind)),
  };
}
