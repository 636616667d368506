import { isWithin, pathOf } from "../../foundations/disk/paths.ts";
import type { StepHandlers } from "../mutations/declaration.ts";
import { deduplicate, remove, restore } from "./delete.ts";
import { explain, FILE_ERRORS, type FileErrorCode } from "./errors.ts";
import type { Handler } from "./handler.ts";
import { reversalsOf, reversalsOfBegun } from "./itemise.ts";
import { dueOf } from "./left-out.ts";
import { move } from "./move.ts";
import { Places } from "./places.ts";
import { rearrange } from "./rearrange.ts";
import { requireSpace } from "./space.ts";
import type { FileOutcome, FileStep } from "./steps.ts";
import { erase, write } from "./write.ts";

const HANDLERS = { move, write, erase, delete: remove, deduplicate, restore };

const handlerOf = (step: FileStep): Handler<FileStep> => ("tree" in step ? rearrange : HANDLERS[step.kind]);

function touches(step: FileStep): { changes: string[]; reads?: string[] } {
  if ("tree" in step) {
    const { takes, puts, recipe } = step.tree;
    const path = pathOf("path", step);
    // The lock on a folder covers the pieces inside it.
    const others = [...takes, ...puts].map((piece) => pathOf("path", piece)).filter((other) => !isWithin(other, path));
    const changes = [path, ...others];
    return { changes, reads: recipe && "original" in recipe ? [pathOf("original", recipe)] : [] };
  }
  if (step.kind === "move") return { changes: [...(step.fromVault ? [] : [pathOf("from", step)]), pathOf("to", step)] };
  return { changes: [pathOf("path", step)], reads: "twin" in step ? [pathOf("twin", step)] : [] };
}

/** Spread into a `mutation` whose plan holds the steps that `filePlan` makes. */
export const fileSteps = {
  independent: true,
  autoResume: true,
  stepErrors: FILE_ERRORS,
  async check(step, ctx) {
    try {
      // A link may have changed since the plan, and a plan may have been made for another state folder.
      const places = new Places(ctx);
      if (!("tree" in step)) for (const path of touches(step).changes) places.changeable(path);
      const found = await handlerOf(step).check(step, ctx);
      // Among many small steps, an earlier one may yet make room. A merge, or its undo, stands alone.
      const isMerge = "tree" in step && (step.kind === "merge" || step.tree.divisible);
      if (found === "pending" && isMerge && !ctx.attempted) requireSpace(dueOf(step, ctx), ctx);
      return found;
    } catch (error) {
      throw explain(error, step.kind === "move" ? step.from : step.path, ctx);
    }
  },
  apply: (step, ctx) => handlerOf(step).apply(step, ctx),
  touches,
  stash: (step, ctx) => handlerOf(step).stash?.(step, ctx),
  abandon: (step, ctx) => handlerOf(step).abandon?.(step, ctx),
  checkAbandon: (step, ctx) => handlerOf(step).checkAbandon?.(step, ctx),
  undo: (step, outcome) => handlerOf(step).undo?.(step, outcome) ?? [],
  itemise: (step, ctx) => (step.kind === "revert" ? reversalsOf(dueOf(step, ctx)) : undefined),
  itemiseAbandon: (step, ctx) => ("tree" in step ? reversalsOfBegun(step.tree, ctx) : undefined),
  label(step) {
    if (step.kind !== "move") return `${step.kind} ${step.path}`;
    return step.fromVault ? `restore ${step.to}` : `move ${step.from} to ${step.to}`;
  },
} satisfies StepHandlers<FileStep, FileOutcome, FileErrorCode>;
