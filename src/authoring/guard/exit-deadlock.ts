/** Well above what a small run uses, so that it pays nothing. */
const GROWN_BYTES = 16 * 1024 * 1024;

/**
 * `process.exit` waits for V8's compiler threads. One that finds the heap at its limit waits in turn for this thread to
 * collect garbage, and the process never ends. Collecting first leaves them room. Node.js 20 has not shown this.
 */
export function avoidExitDeadlock(): void {
  if (process.versions.node.startsWith("20.")) return;
  const { heapUsed, external } = process.memoryUsage();
  if (heapUsed + external < GROWN_BYTES) return;
  process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  process.getBuiltinModule("node:vm").runInNewContext("globalThis.gc?.()");
}
