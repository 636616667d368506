// What an author says about steps. Steps, facts and outcomes are plain JSON data, because they are journalled.

/** `done` may bring back the outcome that `apply` would have given; `conflict` may say what changed. */
export type StepState<Outcome = unknown> =
  "pending" | "done" | "conflict" | { state: "done"; outcome: Outcome } | { state: "conflict"; message: string };

/** A nested array is a group: none of it starts if one member is in conflict, and a failure skips the rest of it. */
export type Steps<Step> = readonly (Step | readonly Step[])[];

export interface Plan<Step, Facts = undefined> {
  steps: Steps<Step>;
  /** Whatever else the plan rests on or `result` needs. It is part of the plan's digest. */
  facts?: Facts;
  /** `false` lets this run of a `destructive` command go ahead unconfirmed. */
  destructive?: boolean;
  /** What only a reviewer needs, such as diffs. `result` gets it in a dry run. It is not journalled or digested. */
  preview?: unknown;
  /** Called in a dry run, once the plan has its digest. */
  previewed?(digest: string): unknown;
}

/** The files and folders that a step changes, and those that it only relies on. */
export interface Touched {
  changes?: readonly string[];
  reads?: readonly string[];
}

/** What `result` builds the data from. */
export interface Report<Step, Outcome = unknown, Facts = undefined> {
  dryRun: boolean;
  facts: Facts;
  /** The plan's `preview`, in a dry run. */
  preview?: unknown;
  /** Every planned step, with groups opened. */
  steps: readonly Step[];
  /** The steps that took effect. A dry run lists those that would, without outcomes. */
  done: readonly { step: Step; outcome: Outcome | undefined }[];
  failed: readonly { step: Step; code: string; message: string }[];
}
