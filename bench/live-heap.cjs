// On SIGUSR2, a process that was started with --expose-gc says how much of its heap is still in use.
process.on("SIGUSR2", () => {
  globalThis.gc();
  process.getBuiltinModule("node:fs").writeSync(2, `live-bytes ${process.memoryUsage().heapUsed}\n`);
});
