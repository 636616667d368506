import { unlinkSync } from "node:fs";
import { encodePath } from "../../foundations/disk/paths.ts";
import type { StashContext } from "../mutations/declaration.ts";
import type { StepState } from "../operations/steps.ts";
import { about, explain } from "./errors.ts";
import { syncFolderOf } from "./folders.ts";
import type { FileContext } from "./stage.ts";
import type { FileOutcome, FileStep } from "./steps.ts";

export type FileState = StepState<FileOutcome>;
export type Conflict = { state: "conflict"; message: string };

/** How one kind of file step is carried out. */
export interface Handler<Step> {
  check(step: Step, ctx: FileContext): FileState | Promise<FileState>;
  /** Finishes whatever `check` calls pending. If it throws a declared error, it has changed nothing. */
  apply(step: Step, ctx: FileContext): Promise<FileOutcome>;
  /** Moves the content of an approved step to the vault, before the step is journalled. */
  stash?(step: Step, ctx: StashContext): void;
  /** Clears what an attempt that will not be finished left behind. */
  abandon?(step: Step, ctx: FileContext): void | Promise<void>;
  /** Says why `abandon` could not put everything back, if that is so. */
  checkAbandon?(step: Step, ctx: FileContext): string | undefined;
  /** Absent from the steps that only undo makes. */
  undo?(step: Step, outcome: FileOutcome): FileStep;
}

export const taken = (path: string, ctx: FileContext): Conflict => ({
  state: "conflict",
  message: ctx.t("{path} already exists.", about(path).values),
});

export const changed = (path: string, ctx: FileContext): Conflict => ({
  state: "conflict",
  message: ctx.t("{path} has been changed or removed.", about(path).values),
});

export const changedError = (path: string, ctx: FileContext): Error =>
  ctx.error("FILE_CHANGED", "{path} has been changed or removed.", about(path));

export function removeFile(path: string, ctx: FileContext): void {
  try {
    unlinkSync(encodePath(path));
  } catch (error) {
    throw explain(error, path, ctx);
  }
  ctx.boundary("removed");
  syncFolderOf(path);
}
