import { type FileStep, fileSteps } from "../../effects/files/index.ts";
import type { StepHandlers } from "../../index.ts";
import { EXEC_ERRORS, type ExecErrorCode, planChanged } from "./errors.ts";
import { displacedInUse } from "./in-use.ts";
import { keepStage } from "./stages.ts";

type Outcome = Awaited<ReturnType<typeof fileSteps.apply>>;

/** Spread into a `mutation` whose plan comes from `planCommand`. */
export const commandSteps: StepHandlers<FileStep, Outcome, ExecErrorCode> & {
  stepErrors: typeof fileSteps.stepErrors & typeof EXEC_ERRORS;
} = {
  ...fileSteps,
  independent: false,
  stepErrors: { ...fileSteps.stepErrors, ...EXEC_ERRORS },
  stash: keepStage,
  async check(step, ctx) {
    const found = await fileSteps.check(step, ctx);
    const isConflict = typeof found === "object" && found.state === "conflict";
    if (isConflict && step.kind === "merge" && !ctx.attempted) throw planChanged(found.message, ctx);
    const used = found === "pending" && "tree" in step ? displacedInUse(step) : undefined;
    if (!used) return found;
    const message = "{path} is in use by process {pid}, whose later writes to it would be lost.";
    if (step.kind !== "merge" || ctx.attempted) return { state: "conflict", message: ctx.t(message, used) };
    throw ctx.error("UNSAFE_CHANGE", message, { values: used, hint: "Stop that program, and try again." });
  },
};
