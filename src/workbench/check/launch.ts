import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../foundations/contract/limits.ts";
import type { Environment } from "../../foundations/disk/user-folders.ts";
import { Chunks, Tail } from "../../foundations/process/bytes.ts";
import { Child } from "../../foundations/process/child.ts";
import { runningProcesses } from "../../foundations/process/table.ts";
import { signalGroup } from "../../foundations/process/tree.ts";
import type { Observed } from "./run.ts";

/** A running tool, for the probes that interfere with one. */
export interface Live {
  readonly child: Child;
  /** Resolves at the first byte of stdout, or at the end. */
  readonly output: Promise<unknown>;
  /** Waits at most this long, and tells whether the tool has ended. */
  endsWithin(ms: number): Promise<boolean>;
  /** Signals the tool's whole group, as Ctrl-C does, and tells whether it was there. */
  signal(name: NodeJS.Signals): boolean;
  stop(): void;
}

export interface Launch {
  cwd: string;
  env: Environment;
  stdin: string | null | undefined;
  limitMs: number;
  signal: AbortSignal;
  during?: ((live: Live) => Promise<void>) | undefined;
  /** The command line starts a sandbox, which writes a NUL to stderr once it is there. */
  confined?: boolean;
}

export type Captured = Pick<Observed, "exitCode" | "bytes" | "stderr" | "stopped" | "times"> & { began: boolean };

/** A sandbox has a process group of its own. The launcher's group would die of a signal and take the tool with it. */
function sandboxGroup(launcher: number): number | undefined {
  const table = runningProcesses();
  const outside = new Set(table.filter(({ group }) => group === launcher).map(({ pid }) => pid));
  return table.find(({ parent, group }) => outside.has(parent) && group !== launcher)?.group;
}

/** Runs a program to its end, within a time and a size. */
export async function launch(
  argv: readonly string[],
  { cwd, env, stdin, limitMs, signal, during, confined }: Launch,
): Promise<Captured> {
  const stdout = new Chunks();
  const stderr = new Tail(1024 * 1024);
  const times: Observed["times"] = { start: performance.now(), firstOutput: undefined, lastOutput: undefined, end: 0 };
  let stopped: Observed["stopped"];
  let began = !confined;
  let sawOutput: (value?: unknown) => void = () => {};
  const output = new Promise((resolve) => {
    sawOutput = resolve;
  });

  const child = await Child.start(argv, {
    cwd,
    env,
    input: stdin,
    onStderr(chunk) {
      const mark = began ? -1 : chunk.indexOf(0);
      began ||= mark >= 0;
      stderr.push(chunk.subarray(mark + 1));
    },
    onStdout(chunk) {
      times.lastOutput = performance.now();
      times.firstOutput ??= times.lastOutput;
      sawOutput();
      if (stdout.length > LIMITS.outputBytes) stop("size");
      else stdout.push(chunk);
    },
  });

  function stop(reason: Observed["stopped"]): void {
    if (child.running || reason === "size") stopped ??= reason;
    void child.end(0);
  }
  child.process.once("exit", () => {
    times.end = performance.now();
  });

  const timer = setTimeout(stop, Math.min(limitMs, 2 ** 31 - 1), "time");
  const live: Live = {
    child,
    output: Promise.race([output, child.done]),
    endsWithin: (ms) => Promise.race([child.done, sleep(ms, 0, { ref: false })]).then(() => !child.running),
    signal(name) {
      const pid = Number(child.process.pid);
      const group = confined ? sandboxGroup(pid) : pid;
      return child.running && group !== undefined && signalGroup(group, name);
    },
    stop: () => stop("probe"),
  };
  signal.addEventListener("abort", live.stop);
  try {
    signal.throwIfAborted();
    const [{ exitCode }] = await Promise.all([child.done, during?.(live)]);
    return { exitCode, bytes: stdout.take(), stderr: stderr.text(), stopped, times, began };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", live.stop);
    await child.end(0);
  }
}
