import { defineCommand } from "../../authoring/declaration/command.ts";
import type { CallerInput, Given, Parsed, Schema } from "../../authoring/declaration/declaration.ts";
import { demand } from "../../authoring/declaration/declaration-checks.ts";
import type { Command, CommandShape } from "../../authoring/declaration/model.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { STEP_ERRORS } from "../operations/error-codes.ts";
import type { AnyMutation, MutationDeclaration } from "./declaration.ts";
import type { MustBePlain, MustGiveData } from "./type-checks.ts";

export type DeclareMutation<Extra = unknown, SharedCode extends string = never> = <
  Output extends Schema,
  Step,
  Input extends Schema | undefined = undefined,
  Outcome = undefined,
  Facts = undefined,
  Code extends string = never,
  StepCode extends string = never,
  Assigned extends string = never,
  Planned = unknown,
>(
  declaration: MutationDeclaration<
    Input,
    Output,
    Step,
    Outcome,
    Facts,
    Code,
    Extra,
    StepCode,
    SharedCode,
    Assigned,
    Planned
  > &
    NoInfer<
      MustBePlain<Step | Outcome | Facts> & MustGiveData<Omit<Given<Output>, "dryRun">, Step, Outcome, Facts, Planned>
    >,
) => Command<CallerInput<Input, Extra>, Parsed<Output> & { dryRun: boolean }>;

function withDryRun<Holder extends { output: JsonSchema }>(holder: Holder): Holder {
  const { output } = holder;
  demand(output.type === "object", "`output` must be an object schema, so that `dryRun` can join it.");
  const properties = { dryRun: { type: "boolean" }, ...output.properties };
  const required = [...new Set(["dryRun", ...(output.required ?? [])])];
  return { ...holder, output: { ...output, properties, required } };
}

/** What `paths` and `contents` list are paths for every purpose, a gateway's roots among them. */
function withPathMarks(input: JsonSchema, { paths, contents = [] }: AnyMutation): JsonSchema {
  const names = [...(Array.isArray(paths) ? paths : []), ...contents];
  const marks = names
    .filter((name) => input.properties?.[name])
    .map((name) => [name, { ...input.properties?.[name], "x-path": input.properties?.[name]?.["x-path"] ?? true }]);
  return marks.length === 0 ? input : { ...input, properties: { ...input.properties, ...Object.fromEntries(marks) } };
}

function describe(declaration: AnyMutation, shape: CommandShape): CommandShape {
  const { plan, step, apply, undo, effect = "write", stepErrors } = declaration;
  demand(!("run" in declaration), "A mutation has no `run`. Give it `step` or `plan`, and `apply`.");
  demand(!plan !== !step, "A mutation needs either `plan` or `step`.");
  demand(typeof apply === "function", "A mutation needs `apply`.");
  demand(undo || !declaration.rollback, "`rollback` needs `undo`.");
  demand(effect === "write" || effect === "destructive", '`effect` must be "write" or "destructive".');
  for (const name of declaration.assigned ?? []) {
    demand(shape.output.properties?.[name], `\`assigned\` names "${name}", which is not a field of the output.`);
  }
  // With no `result`, any field may come from the step's outcome.
  const assigned = declaration.assigned ?? (step && !declaration.result ? shape.output.required : undefined);
  const earlier = shape.earlier && Object.entries(shape.earlier).map(([version, old]) => [version, withDryRun(old)]);
  return {
    ...withDryRun(shape),
    input: withPathMarks(shape.input, declaration),
    errors: { ...stepErrors, ...shape.errors, ...STEP_ERRORS },
    earlier: earlier && Object.fromEntries(earlier),
    undoable: undo ? true : undefined,
    ...(assigned?.length ? { assigned: [...assigned] } : {}),
  };
}

/** Declares a command with effects: it is planned, and then its steps are applied and journalled. */
export const mutation: DeclareMutation = (declaration) =>
  defineCommand(declaration, {
    effect: declaration.effect ?? "write",
    holdsStart: true,
    describe: (shape) => describe(declaration as AnyMutation, shape),
    run: async (input, ctx, run) => (await import("./run-mutation.ts")).runMutation(input, ctx, run),
  });
