import type { StepHandlers } from "../mutations/declaration.ts";
import { deduplicate, remove, restore } from "./delete.ts";
import { explain, FILE_ERRORS, type FileErrorCode } from "./errors.ts";
import type { Handler } from "./handler.ts";
import { move } from "./move.ts";
import type { FileOutcome, FileStep } from "./steps.ts";
import { erase, write } from "./write.ts";

const HANDLERS = { move, write, erase, delete: remove, deduplicate, restore };

const handlerOf = (step: FileStep): Handler<FileStep> => HANDLERS[step.kind];

/** Spread into a `mutation` whose plan holds the steps that `filePlan` makes. */
export const fileSteps = {
  independent: true,
  autoResume: true,
  stepErrors: FILE_ERRORS,
  async check(step, ctx) {
    try {
      return await handlerOf(step).check(step, ctx);
    } catch (error) {
      throw explain(error, step.kind === "move" ? step.from : step.path, ctx);
    }
  },
  apply: (step, ctx) => handlerOf(step).apply(step, ctx),
  abandon: (step, ctx) => handlerOf(step).abandon?.(step, ctx),
  undo: (step, outcome) => handlerOf(step).undo?.(step, outcome) ?? [],
  label(step) {
    if (step.kind !== "move") return `${step.kind} ${step.path}`;
    return step.fromVault ? `restore ${step.to}` : `move ${step.from} to ${step.to}`;
  },
} satisfies StepHandlers<FileStep, FileOutcome, FileErrorCode>;
