// The step that runs a command line for real, where `sobre/exec` cannot stage it.
import { Excerpt } from "../../foundations/process/excerpt.ts";
import type { StepContext } from "../../index.ts";
import type { ProgramContext } from "./errors.ts";
import { errorOf, exitFailure } from "./exits.ts";
import { launch, type Setting } from "./launch.ts";
import type { Program } from "./program.ts";
import type { Values } from "./template.ts";

export interface RunStep {
  kind: "run";
  command: string[];
  cwd: string;
  /** What `env` and `stdin` are filled from. Secrets are left out, because steps are journalled. */
  values: Values;
}

export interface RunOutcome {
  exitCode: number;
  stdout: string;
  stderr: string;
}

export function runStepOf(program: Program, values: Values): RunStep {
  const open = Object.entries(values).filter(([name]) => !program.inputs[name]?.["x-secret"]);
  return { kind: "run", command: program.line.expand(values), cwd: process.cwd(), values: Object.fromEntries(open) };
}

export function settingOfStep(program: Program, { values, cwd }: RunStep, ctx: StepContext<string>): Setting {
  return { ...program.settingOf({ ...values, ...ctx.secrets }, ctx), cwd };
}

export async function applyRun(
  program: Program,
  step: RunStep,
  setting: Setting,
  ctx: ProgramContext,
): Promise<RunOutcome> {
  const stdout = new Excerpt();
  const ending = await launch(step.command, setting, ctx, (chunk) => stdout.push(chunk));
  const outcome = { exitCode: ending.exitCode, stdout: stdout.text(), stderr: ending.stderr };
  const error = errorOf(program.rules, outcome);
  if (!error) return outcome;
  // Exits 2 and 3 promise that nothing happened, and 5 reports what did. After exit 4, nobody knows.
  const more = error.exit === 5 ? { data: outcome } : { uncertain: error.exit === 4 };
  throw exitFailure(error.code, step.command, { ...ending, ...outcome }, ctx, more);
}

export const labelOfRun = ({ command }: Pick<RunStep, "command">): string =>
  command.map((word) => (/^[\w%+,./:=@-]+$/.test(word) ? word : JSON.stringify(word))).join(" ");
