// What a program's exit codes mean.
import { BUILT_IN_ERRORS, type ErrorDeclaration } from "../../foundations/contract/exit-codes.ts";
import type { FailureOptions } from "../../foundations/contract/failure.ts";
import type { ExitRule, Exits } from "./adapter.ts";
import type { ProgramContext } from "./errors.ts";
import type { Place } from "./place.ts";

export interface ProgramEnding {
  exitCode: number;
  stderr: string;
  /** How much the program wrote, of which `stderr` may hold only the start and the end. */
  stderrBytes?: number;
  /** Some programs explain a failure here. */
  stdout?: string | undefined;
}

export interface EndingRule {
  exitCode: number;
  stderr: RegExp | undefined;
  /** Absent for a success. */
  error: (ErrorDeclaration & { code: string }) | undefined;
}

const MOST_SAID = 1000;

function spelledOut(given: string | ExitRule): ExitRule {
  if (given === "retryable") return { retryable: true };
  return typeof given === "string" ? { error: given } : given;
}

function ruleOf(exitCode: number, given: string | ExitRule, place: Place): EndingRule {
  const { stderr: pattern, retryable = false, summary, ...rule } = spelledOut(given);
  const stderr = pattern === undefined ? undefined : place.at("stderr").attempt(() => new RegExp(pattern, "m"));
  const code = rule.error ?? (retryable ? "TEMPORARY_FAILURE" : "COMMAND_FAILED");
  if (code === "ok") return { exitCode, stderr, error: undefined };
  const exit = rule.exit ?? (code === "INVALID_ARGUMENTS" ? 2 : 4);
  return { exitCode, stderr, error: { code, exit, retryable, ...(summary && { summary }) } };
}

export function rulesOf(exits: Exits | undefined, place: Place): EndingRule[] {
  return Object.entries(exits ?? {}).flatMap(([code, given]) =>
    Array.isArray(given)
      ? given.map((rule, index) => ruleOf(Number(code), rule, place.at(code, index)))
      : ruleOf(Number(code), given, place.at(code)),
  );
}

export function errorsOf(rules: readonly EndingRule[]): Record<string, ErrorDeclaration> {
  const errors = rules.flatMap(({ error }) => error ?? []).filter(({ code }) => !Object.hasOwn(BUILT_IN_ERRORS, code));
  // Reversed, so that the first rule with a code is the one that declares it.
  return Object.fromEntries(errors.reverse().map(({ code, ...declaration }) => [code, declaration]));
}

/** The error that an ending stands for, if it is not a success. */
export function errorOf(rules: readonly EndingRule[], { exitCode, stderr }: ProgramEnding): EndingRule["error"] {
  const rule = rules.find((one) => one.exitCode === exitCode && (one.stderr?.test(stderr) ?? true));
  if (rule) return rule.error;
  return exitCode === 0 ? undefined : { code: "COMMAND_FAILED", exit: 4, retryable: false };
}

/** The start and end of a program's message, with the working folder removed from its paths. */
export function saidBy({ stderr, stderrBytes, stdout = "" }: ProgramEnding): string {
  const said = stderr.trim() || stdout.trim();
  const text = process.cwd() === "/" ? said : said.replaceAll(`${process.cwd()}/`, "");
  if (text.length <= MOST_SAID) return text;
  const total = stderrBytes ? ` (${stderrBytes} B)` : "";
  return `${text.slice(0, MOST_SAID / 2)} … ${text.slice(-MOST_SAID / 2)}${total}`.toWellFormed();
}

export function exitFailure(
  code: string,
  [program = ""]: readonly string[],
  ending: ProgramEnding,
  ctx: ProgramContext,
  more: Pick<FailureOptions, "data" | "hint" | "uncertain"> = {},
): Error {
  const values = { program, exitCode: ending.exitCode, said: saidBy(ending) };
  if (ending.exitCode === 127 && /^sobre: .*not found/m.test(ending.stderr)) {
    return ctx.error("PROGRAM_NOT_FOUND", "{program} is not installed, or is not on the PATH.", { values });
  }
  const message = values.said ? "{program} exited with {exitCode}: {said}" : "{program} exited with {exitCode}.";
  return ctx.error(code, message, { values, details: { exitCode: ending.exitCode }, ...more });
}
