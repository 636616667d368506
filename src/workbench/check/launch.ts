import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { Chunks, Tail } from "../../foundations/process/bytes.ts";
import { Child } from "../../foundations/process/child.ts";
import type { Environment } from "./environment.ts";
import type { Observed } from "./run.ts";

/** A running tool, for the probes that interfere with one. */
export interface Live {
  readonly child: Child;
  /** Resolves at the first byte of stdout, or at the end. */
  readonly output: Promise<unknown>;
  /** Waits at most this long, and tells whether the tool has ended. */
  endsWithin(ms: number): Promise<boolean>;
  stop(): void;
}

export interface Launch {
  cwd: string;
  env: Environment;
  stdin: string | null | undefined;
  limitMs: number;
  signal: AbortSignal;
  during: ((live: Live) => Promise<void>) | undefined;
}

type Captured = Pick<Observed, "exitCode" | "bytes" | "stderr" | "stopped" | "times">;

/** Runs a program to its end, within a time and a size. */
export async function launch(
  argv: readonly string[],
  { cwd, env, stdin, limitMs, signal, during }: Launch,
): Promise<Captured> {
  const [stdout, stderr] = [new Chunks(), new Tail(1024 * 1024)];
  const times: Observed["times"] = { start: performance.now(), firstOutput: undefined, lastOutput: undefined, end: 0 };
  let stopped: Observed["stopped"];
  let sawOutput: (value?: unknown) => void = () => {};
  const output = new Promise((resolve) => {
    sawOutput = resolve;
  });

  const child = await Child.start(argv, {
    cwd,
    env,
    input: stdin,
    onStderr: (chunk) => stderr.push(chunk),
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
    stop: () => stop("probe"),
  };
  signal.addEventListener("abort", live.stop);
  try {
    signal.throwIfAborted();
    const [{ exitCode }] = await Promise.all([child.done, during?.(live)]);
    return { exitCode, bytes: stdout.take(), stderr: stderr.text(), stopped, times };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", live.stop);
    await child.end(0);
  }
}
