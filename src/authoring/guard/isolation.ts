import type { AsyncLocalStorage } from "node:async_hooks";
import type { Run } from "../tool/run.ts";

let calls: AsyncLocalStorage<Run> | undefined;

/** From now on each call is followed through its timers and promises, so that a crash can be laid at its door. */
export function startIsolating(): void {
  calls ??= new (process.getBuiltinModule("node:async_hooks").AsyncLocalStorage)();
}

export function isolate<Result>(run: Run, work: () => Result): Result {
  return calls ? calls.run(run, work) : work();
}

export function currentCall(): Run | undefined {
  return calls?.getStore();
}
