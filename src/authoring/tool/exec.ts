import { failure } from "../../foundations/contract/failure.ts";
import { LIMITS } from "../../foundations/contract/limits.ts";
import { Chunks, Tail } from "../../foundations/process/bytes.ts";
import { Child } from "../../foundations/process/child.ts";
import { LineSplitter, logLines, textLines } from "../../foundations/process/lines.ts";
import type { ExecOptions, ExecResult } from "../run/context.ts";

/** Shorter than a client's grace for the whole tool, which must still write its envelope afterwards. */
const GRACE_MS = 1000;

type Channel = "stdout" | "stderr";

/**
 * Runs a program for `ctx.exec`. Kept stdout, or one stdout line given to `onLine`, may take 64 MiB; more ends the
 * program and rejects with `OUTPUT_TOO_LARGE`. A stderr line is cut at 64 KiB.
 */
export async function exec(
  argv: readonly string[],
  options: ExecOptions,
  signal: AbortSignal,
  env: Readonly<Record<string, string | undefined>>,
): Promise<ExecResult> {
  signal.throwIfAborted();
  const { onLine } = options;
  const kept = new Chunks();
  const tail = new Tail();
  const splitters = {
    stdout: new LineSplitter(LIMITS.outputBytes, "stop"),
    stderr: logLines(),
  };
  let stopped: { reason: unknown } | undefined;
  let delivery = Promise.resolve();
  let wake = (): void => {};
  const interrupted = new Promise<void>((resolve) => {
    wake = resolve;
  });

  function stop(reason: unknown): void {
    stopped ??= { reason };
    void child.end(GRACE_MS).then(wake);
  }

  function deliver(blocks: Buffer[], channel: Channel): void {
    if (blocks.length === 0) return;
    child.pause();
    const turn = delivery.then(async () => {
      for (const line of blocks.flatMap(textLines)) {
        const held = stopped ? undefined : onLine?.(line, channel);
        if (held) await held;
      }
      child.resume();
    });
    delivery = turn.catch(stop);
  }

  const child = await Child.start(argv, {
    cwd: options.cwd,
    env: { ...env, ...options.env },
    input: options.input,
    onStdout(chunk) {
      if (stopped) return;
      if (onLine) deliver(splitters.stdout.push(chunk), "stdout");
      else kept.push(chunk);
      if (splitters.stdout.overflowed || kept.length > LIMITS.outputBytes) {
        const values = { program: argv[0] ?? "", limit: LIMITS.outputBytes };
        stop(failure("OUTPUT_TOO_LARGE", "{program} wrote more than {limit} bytes in one piece.", { values }));
      }
    },
    onStderr(chunk) {
      tail.push(chunk);
      if (onLine && !stopped) deliver(splitters.stderr.push(chunk), "stderr");
    },
  });

  async function finish(): Promise<number> {
    const { exitCode } = await child.done;
    for (const channel of ["stdout", "stderr"] as const) deliver([splitters[channel].rest()], channel);
    await delivery;
    return exitCode;
  }

  const cancel = (): void => stop(signal.reason);
  if (signal.aborted) cancel();
  signal.addEventListener("abort", cancel);
  // A cancelled run does not wait for an `onLine` that never returns.
  const exitCode = await Promise.race([finish(), interrupted]);
  signal.removeEventListener("abort", cancel);
  if (stopped || exitCode === undefined) {
    await child.end(GRACE_MS);
    throw stopped?.reason;
  }
  return { exitCode, stdout: kept.take().toString(), stderr: tail.text() };
}
