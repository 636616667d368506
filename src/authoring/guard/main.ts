import type { GuardLevel, Host } from "../run/host.ts";
import { claimOutput } from "./early-output.ts";
import { ProcessOverseer, SUPERVISED } from "./overseer.ts";
import { processHost } from "./process-host.ts";

const SUPERVISOR_VARIABLE = "SOBRE_SUPERVISOR";

export function takeOverProcess(
  guard: GuardLevel,
  argv: readonly string[],
  run: (host: Host) => Promise<unknown>,
): Promise<never> {
  const supervisorPid = process.env[SUPERVISOR_VARIABLE] === String(process.ppid) ? process.ppid : undefined;
  delete process.env[SUPERVISOR_VARIABLE];
  if (guard === "supervisor" && !supervisorPid) {
    // The child imports the same modules, and prints their banners again.
    claimOutput(() => {});
    return import("./supervisor.ts").then(({ supervise }) => supervise(SUPERVISOR_VARIABLE));
  }
  const stdinRequested = argv.some((word) => /^(?:--?[\w-]+=)?(?:-|\/dev\/stdin|\/dev\/fd\/0)$/.test(word));
  const overseer = new ProcessOverseer({ eager: guard !== "light", supervisorPid, stdinRequested });
  const host = Object.assign(processHost(supervisorPid ? SUPERVISED.stdoutFd : 1, overseer.write), { overseer });
  // The overseer ends the process as soon as the run has ended.
  return run(host) as Promise<never>;
}
