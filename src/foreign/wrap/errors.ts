import type { Failure } from "../../foundations/contract/failure.ts";
import type { Context } from "../../index.ts";

export const PROGRAM_ERRORS = {
  PROGRAM_NOT_FOUND: { exit: 3, retryable: false, summary: "The program is not installed" },
  COMMAND_FAILED: { exit: 4, retryable: false, summary: "The program failed" },
  UNPARSED_OUTPUT: { exit: 4, retryable: false, summary: "The program's output is not what its adapter describes" },
} as const;

/** The parts of a handler's context that are needed to run a program. */
export type ProgramContext = Pick<Context<string>, "signal" | "env" | "error" | "warn" | "fail" | "t"> & {
  readonly stateFolders?: readonly string[];
};

/** An error's message in the caller's language, for a warning. */
export const messageOf = (error: Error, ctx: ProgramContext): string =>
  ctx.t((error as Failure).template, (error as Failure).options.values);

/** The start of a text, for a message. It says how much is left out. */
export function sample(text: string, most = 200): string {
  return text.length <= most ? text : `${text.slice(0, most).toWellFormed()}… (${most}/${text.length})`;
}
