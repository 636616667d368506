import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { SIGNAL_EXIT } from "../../foundations/contract/exit-codes.ts";
import { exitOf, spawner } from "../../foundations/process/child.ts";
import { descendantsOf, signalEach } from "../../foundations/process/table.ts";
import { type Surroundings, underWaiter } from "../../foundations/process/waiter.ts";
import { shared } from "./shared-state.ts";

const GRACE_MS = 1000;

/** Runs a program in our own process group with the real stdin, stdout and stderr, until it ends or `stop` aborts. */
export async function handOver(
  argv: readonly string[],
  { cwd, env }: Surroundings,
  stdoutFd: number,
  stop: AbortSignal,
): Promise<number> {
  const launch = await spawner();
  stop.throwIfAborted();
  const [program = "", ...args] = underWaiter(argv, { cwd, env });
  let child: ChildProcess;
  // Its output counts as Sobre's own, and so is not redirected.
  shared.writing = true;
  try {
    child = launch(program, args, { cwd, env, stdio: [0, stdoutFd, 2] });
  } finally {
    shared.writing = false;
  }
  const tree = (): number[] => (child.pid ? [child.pid, ...descendantsOf([child.pid])] : []);
  let timer: NodeJS.Timeout | undefined;
  const end = (): void => {
    signalEach(tree(), stop.reason?.exit === SIGNAL_EXIT.SIGHUP ? "SIGHUP" : "SIGTERM");
    timer = setTimeout(() => signalEach(tree(), "SIGKILL"), GRACE_MS);
  };
  // The terminal sends Ctrl-\ to the whole group, and it is meant for the program.
  const ignore = (): void => {};
  process.on("SIGQUIT", ignore);
  stop.addEventListener("abort", end);
  try {
    const [code, signal] = await once(child, "exit");
    return exitOf(code, signal).exitCode;
  } finally {
    clearTimeout(timer);
    stop.removeEventListener("abort", end);
    process.off("SIGQUIT", ignore);
  }
}
