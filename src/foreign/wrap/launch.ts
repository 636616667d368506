// Starts a described program: in the sandbox, or without one where there is none.
import { Failure } from "../../foundations/contract/failure.ts";
import { Excerpt } from "../../foundations/process/excerpt.ts";
import { type Confinement, runConfined } from "../../foundations/sandbox/confine.ts";
import type { ProgramContext } from "./errors.ts";
import type { ProgramEnding } from "./exits.ts";

/** Where a program runs, what it is given and what it may reach. */
export type Setting = Omit<Confinement, "hostEnv" | "hidden" | "signal" | "onOutput">;

export const lacksSandbox = (error: unknown): error is Failure =>
  error instanceof Failure && error.code === "SANDBOX_UNAVAILABLE";

const warned = new WeakSet<ProgramContext>();

function warnUnconfined({ options }: Failure, ctx: ProgramContext): void {
  if (warned.has(ctx)) return;
  warned.add(ctx);
  ctx.warn("UNCONFINED", ctx.t("Nothing holds the program to its declared effect: {reason}", options.values));
}

export async function launch(
  argv: readonly string[],
  setting: Setting,
  ctx: ProgramContext,
  onStdout: (chunk: Buffer) => unknown,
): Promise<ProgramEnding> {
  const stderr = new Excerpt();
  const options: Confinement = {
    ...setting,
    hostEnv: ctx.env,
    hidden: ctx.stateFolders,
    signal: ctx.signal,
    onOutput: (chunk, channel) => (channel === "stdout" ? onStdout(chunk) : stderr.push(chunk)),
  };
  const exitCode = await runConfined(argv, options).catch(async (error) => {
    if (!lacksSandbox(error)) throw error;
    warnUnconfined(error, ctx);
    return (await import("./unconfined.ts")).runUnconfined(argv, options, ctx);
  });
  return { exitCode, stderr: stderr.text(), stderrBytes: stderr.total };
}
