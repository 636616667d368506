import { follow } from "../../foundations/process/follow.ts";
import type { Confinement } from "../../foundations/sandbox/confine.ts";
import { harmlessVariables } from "../../foundations/sandbox/view.ts";
import type { ProgramContext } from "./errors.ts";

/** Windows programs cannot start without these. */
const ON_WINDOWS = /^(?:PATH|PATHEXT|SYSTEMROOT|COMSPEC|USERPROFILE|APPDATA|LOCALAPPDATA|TMP|TEMP)$/i;

/** Runs a program outside the sandbox, with only the variables that it would have had inside. */
export async function runUnconfined(
  argv: readonly string[],
  options: Confinement,
  ctx: ProgramContext,
): Promise<number> {
  const system = Object.fromEntries(Object.entries(ctx.env).filter(([name]) => ON_WINDOWS.test(name)));
  try {
    return await follow(argv, { ...options, env: { ...system, ...harmlessVariables(ctx.env), ...options.env } });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code !== "ENOENT" || !syscall?.startsWith("spawn")) throw error;
    throw ctx.error("PROGRAM_NOT_FOUND", "{program} is not installed, or is not on the PATH.", {
      values: { program: argv[0] ?? "" },
    });
  }
}
