import { type FileStep, fileSteps } from "../../effects/files/index.ts";
import type { StepHandlers } from "../../index.ts";
import { EXEC_ERRORS, type ExecErrorCode, planChanged } from "./errors.ts";
import { otherUseOf } from "./in-use.ts";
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
    const use = found === "pending" && "tree" in step ? otherUseOf(step) : undefined;
    if (!use) return found;
    const { message, values, hint } = use;
    if (step.kind === "merge" && !ctx.attempted) throw ctx.error("UNSAFE_CHANGE", message, { values, hint });
    return { state: "conflict", message: ctx.t(message, values) };
  },
};
