import { Failure, type FailureOptions, failure } from "../../foundations/contract/failure.ts";
import { STEP_ERRORS } from "./error-codes.ts";

export function stepFailure(code: keyof typeof STEP_ERRORS, template: string, options?: FailureOptions): Failure {
  return new Failure(code, STEP_ERRORS[code], template, options);
}

/** The command line that acts on an operation. An id that looks like a flag is put after `--`. */
export function commandFor(toolName: string, verb: string, id: string): string[] {
  return [toolName, "operations", verb, ...(id.startsWith("-") ? ["--"] : []), id];
}

export function inProgress(id: string): Failure {
  return failure("OPERATION_IN_PROGRESS", "Another process is running operation {id}.", {
    values: { id },
    hint: "Try again when it has ended.",
  });
}

export function resourceInUse(resource: string): Failure {
  return failure("OPERATION_IN_PROGRESS", "Another operation is using {resource}.", {
    values: { resource },
    hint: "Try again when it has ended.",
  });
}

export function wasUndone(id: string): Failure {
  return failure("OPERATION_UNDONE", "Operation {id} was undone.", {
    values: { id },
    hint: "Use a new --operation-id to do the work again.",
  });
}

export const isStateLost = (error: unknown): boolean => error instanceof Failure && error.code === "STATE_LOST";

export function stateLost(reason: string, cause: unknown): Failure {
  return stepFailure("STATE_LOST", "The run stopped because its journal could not be written: {reason}", {
    values: { reason },
    hint: "Run the command again with the same --operation-id to resume.",
    cause,
  });
}
