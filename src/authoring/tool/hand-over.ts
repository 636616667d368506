import type { Run } from "../declaration/model.ts";
import type { HandOverOptions } from "../run/context.ts";
import { exec } from "./exec.ts";

/** Runs a program for `ctx.handOver`. */
export async function handOver(
  { call, sink, lifetime }: Run,
  argv: readonly string[],
  { cwd, env }: HandOverOptions,
): Promise<{ exitCode: number }> {
  const { host, options } = call;
  const text = options.format === "text";
  lifetime.throwIfStopped();
  let exitCode: number;
  if (text && host.overseer?.handOver) {
    sink.yieldTerminal();
    exitCode = await host.overseer.handOver(argv, { cwd, env: { ...host.env, ...env } });
  } else {
    // In machine mode stdout is the envelope's, and a test has no terminal to give.
    const onLine = (line: string, channel: string): void | Promise<void> =>
      text && channel === "stdout" ? sink.bytes(Buffer.from(`${line}\n`)) : sink.log(line);
    ({ exitCode } = await exec(argv, { cwd, env, onLine }, lifetime.signal, host.env));
  }
  if (text) sink.exitAs(exitCode);
  return { exitCode };
}
