import type { FileErrorCode } from "../../effects/files/index.ts";
import { Failure } from "../../foundations/contract/failure.ts";
import { SANDBOX_ERRORS, stagesFolder } from "../../foundations/sandbox/index.ts";
import type { PlanContext } from "../../index.ts";

export const EXEC_ERRORS: Readonly<
  Record<OwnCode, { exit: 3 | 4; retryable: boolean; summary: string; report?: boolean }>
> = {
  ...SANDBOX_ERRORS,
  COMMAND_FAILED: { exit: 4, retryable: false, report: true, summary: "The command failed, so nothing was changed" },
  UNSAFE_CHANGE: { exit: 3, retryable: false, summary: "The command made a change that is never applied" },
};

type OwnCode = keyof typeof SANDBOX_ERRORS | "COMMAND_FAILED" | "UNSAFE_CHANGE";
export type ExecErrorCode = OwnCode | FileErrorCode;
export type ExecContext = PlanContext<ExecErrorCode>;

export function planChanged(reason: string, ctx: Pick<ExecContext, "error">): Error {
  return ctx.error("PLAN_CHANGED", "The plan is no longer the one that was reviewed: {reason}", {
    values: { reason },
    hint: "Review it again with --dry-run, and pass the new digest to --expect-plan.",
  });
}

/** Turns an error of the system into a declared one, and has every failure to stage say where that happens. */
export function explainStaging(error: unknown, ctx: ExecContext): unknown {
  const stages = stagesFolder(ctx.env);
  if (error instanceof Failure && error.code === "STAGE_FAILED") {
    const { values, hint } = error.options;
    const options = { ...error.options, values: { ...values, stages }, hint: `Files are staged in {stages}. ${hint}` };
    return new Failure(error.code, error, error.template, options);
  }
  const { syscall, code = "", path = "" } = error as NodeJS.ErrnoException;
  if (!syscall) return error;
  return ctx.error("STAGE_FAILED", "The command's writes could not be staged: {code} at {path}.", {
    values: { code, path, stages },
    hint: "Files are staged in {stages}. Make that writable, or move the cache folder with XDG_CACHE_HOME.",
    cause: error,
  });
}
