import type { GuardLevel, Host } from "../run/host.ts";
import { claimOutput } from "./early-output.ts";
import { ON_NODE } from "./node-internals.ts";
import { machineOutput } from "./on-import.ts";
import { ProcessOverseer } from "./overseer.ts";
import { processHost } from "./process-host.ts";
import { shared } from "./shared-state.ts";
import { isSupervised, LINES, type Lines, SUPERVISOR_VARIABLE } from "./supervision.ts";

export async function takeOverProcess(
  guard: GuardLevel,
  argv: readonly string[],
  run: (host: Host) => Promise<unknown>,
): Promise<never> {
  const otherRuntime = ON_NODE ? undefined : await import("./bun-and-deno.ts");
  let lines: Lines | undefined;
  if (isSupervised()) {
    delete process.env[SUPERVISOR_VARIABLE];
    lines = otherRuntime?.adoptLines() ?? LINES;
    // In text mode the supervisor held nothing back, so the same banners have been printed once already.
    if (!machineOutput()) shared.held.length = 0;
  } else if (guard === "supervisor" || otherRuntime) {
    const args = [...process.execArgv, ...process.argv.slice(1)];
    const restart = otherRuntime ? otherRuntime.restart() : { args, stdoutFd: 1 };
    if (restart) {
      // The child imports the same modules, and prints their banners again.
      claimOutput(() => {});
      return (await import("./supervisor.ts")).supervise(restart);
    }
  }
  const stdinRequested = argv.some((word) => /^(?:--?[\w-]+=)?(?:-|\/dev\/stdin|\/dev\/fd\/0)$/.test(word));
  const overseer = new ProcessOverseer({ eager: guard !== "light" || !ON_NODE, lines, stdinRequested });
  // The overseer ends the process as soon as the run has ended.
  return run(Object.assign(processHost(lines?.stdoutFd ?? 1, overseer.write), { overseer })) as Promise<never>;
}
