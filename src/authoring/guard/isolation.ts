import type { AsyncLocalStorage } from "node:async_hooks";
import type { Overseen } from "../run/host.ts";

let calls: AsyncLocalStorage<Overseen> | undefined;

/**
 * From now on each call is followed through its timers and promises, so that a crash fails only the call that caused
 * it.
 */
export function startIsolating(): void {
  calls ??= new (process.getBuiltinModule("node:async_hooks").AsyncLocalStorage)();
}

export function isolate<Result>(run: Overseen, work: () => Result): Result {
  return calls ? calls.run(run, work) : work();
}

export function currentCall(): Overseen | undefined {
  return calls?.getStore();
}
