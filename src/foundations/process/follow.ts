import { Child } from "./child.ts";

export interface Following {
  cwd?: string | undefined;
  /** The program's whole environment. */
  env: Readonly<Record<string, string | undefined>>;
  input?: string | Uint8Array | undefined;
  signal?: AbortSignal | undefined;
  onOutput?(chunk: Buffer, channel: "stdout" | "stderr"): unknown;
}

const GRACE_MS = 1000;

/**
 * Runs a program to its end, and gives its exit code. A promise from `onOutput` holds back the next chunk. A throw from
 * it, or the signal, ends the program and rejects.
 */
export async function follow(
  argv: readonly string[],
  { cwd, env, input, signal, onOutput }: Following,
): Promise<number> {
  signal?.throwIfAborted();
  let stopped: { reason: unknown } | undefined;
  let delivery: Promise<unknown> = Promise.resolve();

  function stop(reason: unknown): void {
    stopped ??= { reason };
    void child.end(GRACE_MS);
  }

  function deliver(chunk: Buffer, channel: "stdout" | "stderr"): void {
    if (stopped) return;
    child.pause();
    delivery = delivery
      .then(() => stopped ?? onOutput?.(chunk, channel))
      .then(() => child.resume())
      .catch(stop);
  }

  const child = await Child.start(argv, {
    cwd,
    env,
    input,
    onStdout: (chunk) => deliver(chunk, "stdout"),
    onStderr: (chunk) => deliver(chunk, "stderr"),
  });
  const cancel = (): void => stop(signal?.reason);
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  const { exitCode } = await child.done;
  if (!stopped) await delivery;
  signal?.removeEventListener("abort", cancel);
  if (stopped) throw stopped.reason;
  return exitCode;
}
