import { afterExitListeners, ON_NODE } from "./node-internals.ts";

/** Well above the memory that a small run uses, so small runs skip the work below. */
const GROWN_BYTES = 16 * 1024 * 1024;

/**
 * `process.exit` waits for V8's compiler threads. One that finds the heap at its limit waits in turn for this thread to
 * collect garbage, and the process never ends. Collecting first leaves them room. Node.js 20 has not shown this.
 */
function avoidDeadlock(): void {
  if (!ON_NODE || process.versions.node.startsWith("20.")) return;
  const { heapUsed, external } = process.memoryUsage();
  if (heapUsed + external < GROWN_BYTES) return;
  process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  process.getBuiltinModule("node:vm").runInNewContext("globalThis.gc?.()");
}

/** Ends the process with `code`. Exit listeners may print, or set a code of their own, so `last` runs after them. */
export function exitWith(code: number, alreadyExiting: boolean, last: () => void): void {
  afterExitListeners(code, () => {
    last();
    avoidDeadlock();
  });
  process.exitCode = code;
  // Called from an exit listener, a second exit would skip the listeners that follow.
  if (!alreadyExiting) process.exit(code);
}
