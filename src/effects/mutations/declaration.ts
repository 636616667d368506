import type { Awaitable, Declaration, Given, Parsed } from "../../authoring/declaration/declaration.ts";
import type { Context } from "../../authoring/run/context.ts";
import type { View } from "../../authoring/text/view.ts";
import type { ErrorDeclaration } from "../../foundations/contract/exit-codes.ts";
import type { Plan, Report, StepState, Steps, Touched } from "../operations/steps.ts";
import type { WithAssigned } from "./type-checks.ts";

export interface PlanContext<Code extends string = never>
  extends Omit<Context<Code | "PLAN_CHANGED">, "start" | "emit"> {
  /** The real paths of this run's state folder and of the folder where all tools have theirs. Never write in them. */
  readonly stateFolders: readonly string[];
  /** The digest that the caller gave with `--expect-plan`. */
  readonly expectPlan: string | undefined;
}

/** What `apply` and `check` are given besides the step. */
export interface StepContext<Code extends string = never, Secret extends string = string> extends PlanContext<Code> {
  /** A unique name for this step of this operation, the same on every attempt. It has only `0-9`, `a-f` and `-`. */
  readonly key: string;
  /** An earlier attempt may have begun this step. */
  readonly attempted: boolean;
  /** An undo has `--skip-conflicts`, so a step that makes many changes may leave out those that are in conflict. */
  readonly skipConflicts: boolean;
  /** The outcomes of the earlier steps, in the plan's order, with each step of a group counted. They survive a resume. */
  // biome-ignore lint/suspicious/noExplicitAny: their type is inferred from `apply`, so it cannot also be given to it
  readonly outcomes: readonly any[];
  /** The secret inputs, by property. */
  readonly secrets: Readonly<Record<Secret, string | undefined>>;
  /** A folder for what undo will need. Make it when needed; it lasts until the operation is pruned. */
  readonly vault: string;
  /** Names a point inside a step at which `sobre/testing` should also crash. */
  boundary(name: string): void;
}

export interface StashContext extends Pick<StepContext, "vault"> {
  /** The journal takes secrets out of a step, but nothing takes them out of the vault. */
  holdsSecret(text: string): boolean;
}

/** How steps of one kind are carried out. Ready-made ones are spread into a mutation. */
export interface StepHandlers<
  Step,
  Outcome = unknown,
  Code extends string = never,
  Extra = unknown,
  Secret extends string = string,
> {
  /**
   * Makes the change, and may return an outcome. A declared error says that the step took no effect, unless it exits
   * 5: then the step is done, with the error's `data` as its outcome. Any other throw leaves the step to be checked.
   */
  apply(step: Step, ctx: StepContext<Code, Secret> & Extra): Awaitable<Outcome>;
  /** Finds out whether the step is done, before every `apply`, and changes nothing. A half-made step is pending. */
  check?(step: Step, ctx: StepContext<Code, Secret> & Extra): Awaitable<StepState<NoInfer<Outcome>>>;
  /** Plans the steps that reverse a done one. They go through the same `check` and `apply`. */
  undo?(step: Step, outcome: NoInfer<Outcome>, ctx: PlanContext<Code> & Extra): Awaitable<Step | readonly Step[]>;
  /** Clears away what an interrupted `apply` left, when the step will not be finished: on undo, or on a conflict. */
  abandon?(step: Step, ctx: StepContext<Code, Secret> & Extra): unknown;
  /** Names the later work, if any, that keeps `abandon` from putting everything back. Undo then refuses. */
  checkAbandon?(step: Step, ctx: StepContext<Code, Secret> & Extra): Awaitable<string | undefined>;
  /** The files and folders that a step changes or relies on. They are locked from the first step to the last. */
  touches?(step: Step): Touched;
  /** Called for each step of an approved plan before it is journalled, to move content from it to the vault. */
  stash?(step: Step, ctx: StashContext): unknown;
  /** A run with no key resumes an interrupted operation that had the same input, instead of planning around it. */
  autoResume?: boolean;
  /** `destructive` makes `operations undo` ask for confirmation. */
  undoEffect?: "write" | "destructive";
  /** Applying a step twice does no harm, so one that cannot be checked is never in doubt. */
  repeatable?: boolean;
  /**
   * For steps such as requests, which may still arrive after `check` has found nothing. A step that was in flight at a
   * crash is then never applied again: it is either found done, or left in doubt.
   */
  atMostOnce?: boolean | ((step: Step) => boolean);
  /** No step or group needs another, so a failed one gives a warning and the rest go on. By default the run stops. */
  independent?: boolean;
  /** One line that names a step in messages. The default is its JSON. */
  label?(step: Step): string;
  /** One line for each change of a reverse step that makes many. `operations undo` lists them in place of its label. */
  itemise?(step: Step, ctx: StepContext<Code, Secret> & Extra): readonly string[] | undefined;
  /** One line for each change that `abandon` would make. If there is any, `operations undo` counts the step as undone. */
  itemiseAbandon?(step: Step, ctx: StepContext<Code, Secret> & Extra): readonly string[] | undefined;
  /** The errors of ready-made steps, which join the command's own. */
  stepErrors?: Record<string, ErrorDeclaration>;
}

/** A name, or a file or folder however it is spelled. */
export type Resource = string | { path: string };

/** An input of the command, or an option of its scope. */
type Property<Input, Extra> = (
  | keyof Given<Input>
  | (Extra extends { options: infer Options } ? keyof Options : never)
) &
  string;

export interface MutationDeclaration<
  Input,
  Output,
  Step,
  Outcome,
  Facts,
  Code extends string,
  Extra = unknown,
  StepCode extends string = never,
  SharedCode extends string = never,
  Assigned extends string = never,
  Planned = unknown,
> extends Declaration<Input, Given<Output>, never, Code>,
    StepHandlers<Step, Outcome, NoInfer<Code | StepCode | SharedCode>, Extra, NoInfer<Property<Input, Extra>>> {
  stepErrors?: Record<StepCode, ErrorDeclaration>;
  /** An object schema. `dryRun` is added to it. */
  output: Output;
  /** The strongest effect that a run can have. The default is `write`. */
  effect?: "write" | "destructive";
  /**
   * The inputs and scope options that are paths. A key may be repeated only if they lead to the same places. The default
   * is those that are marked as paths. If there are none, a key may be repeated only in the same working folder.
   */
  paths?: NoInfer<
    | readonly Property<Input, Extra>[]
    | ((
        input: Parsed<Input>,
        ctx: PlanContext<Code | StepCode | SharedCode> & Extra,
      ) => readonly Property<Input, Extra>[])
  >;
  /** The inputs that name files or folders whose content must also be the same when a key is repeated. */
  contents?: NoInfer<readonly Property<Input, Extra>[]>;
  /** What no other operation may use from the start of planning to the last step. */
  lock?(
    input: Parsed<Input>,
    ctx: PlanContext<NoInfer<Code | StepCode | SharedCode>> & Extra,
  ): Resource | readonly Resource[];
  /** Finds the secrets that no schema marks, in the input or in a step's outcome, to keep them out of the journal. */
  secretsIn?(value: unknown): readonly string[];
  /** A failure undoes the steps that are done. It needs `undo`. */
  rollback?: boolean;
  /** Works out the steps without changing anything, and throws what would stop the run. Its warnings are replayed. */
  plan?(
    input: Parsed<Input>,
    ctx: PlanContext<NoInfer<Code | StepCode | SharedCode>> & Extra,
  ): Planned & Awaitable<Steps<Step> | Plan<Step, Facts>>;
  /** In place of `plan`, for a command of one step. */
  step?(input: Parsed<Input>, ctx: PlanContext<NoInfer<Code | StepCode | SharedCode>> & Extra): Awaitable<Step>;
  /**
   * Makes the command's data from the report alone. By default the data has the fields of the facts. With `step`, it has
   * the fields of the step and of its outcome.
   */
  result?(report: Report<Step, Outcome, Facts>): NoInfer<WithAssigned<Omit<Given<Output>, "dryRun">, Assigned>>;
  /** The fields of the data that only a real run can know, such as an id that a service assigns. */
  assigned?: readonly (Assigned & NoInfer<keyof Given<Output>>)[];
  run?: "a mutation has no run: give it step or plan, and apply";
  /** The counts of the `completed` event, where they are not those of the steps, as for one step that imports rows. */
  counts?(data: NoInfer<Given<Output>>): { completed: number; failed?: number };
  text?(data: Parsed<Output> & { dryRun: boolean }, view: View): string;
}

// biome-ignore lint/suspicious/noExplicitAny: the engine treats every author's types alike
export type AnyMutation = MutationDeclaration<any, any, any, any, any, string, unknown, never, never, any>;
