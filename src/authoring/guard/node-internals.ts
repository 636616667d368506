// Every part of Node.js that Sobre uses and Node.js does not promise. Any of them may be missing: each function here
// then says so or does nothing, and the guard does without.

interface Internals {
  binding(name: string): unknown;
  reallyExit(code: number): never;
  moduleLoadList?: string[];
}

const internals = process as unknown as Internals;

/** Bun and Deno imitate some of these parts, but do not run on them. */
export const ON_NODE: boolean = !process.versions.bun && !process.versions.deno;

/**
 * The native layer under `fs` and `child_process`. A change there reaches references that were taken before Sobre was
 * imported, and loads no module. It is absent under the permission model.
 */
export function nativeLayer<Layer = Record<string, (...args: unknown[]) => unknown>>(name: string): Layer | undefined {
  if (!ON_NODE) return undefined;
  const { noDeprecation } = process;
  try {
    if (!noDeprecation) process.noDeprecation = true;
    return internals.binding(name) as Layer;
  } catch {
    return undefined;
  } finally {
    if (!noDeprecation) process.noDeprecation = false;
  }
}

/** False only when `process.stdout` and `process.stderr` have surely not been created. */
export function streamsMayExist(): boolean {
  const isStream = (module: string): boolean => module === "NativeModule net" || module.endsWith("sync_write_stream");
  return !ON_NODE || (internals.moduleLoadList?.some(isStream) ?? true);
}

/** Asking `worker_threads` would cost milliseconds, and only a worker has a `chdir` that is disabled. */
export const inWorker = (): boolean =>
  ON_NODE ? "disabled" in process.chdir : !process.getBuiltinModule("node:worker_threads").isMainThread;

/** Runs `last` after every `exit` listener, and exits with `code` whatever they ask for. */
export function afterExitListeners(code: number, last: () => void): void {
  const { reallyExit } = internals;
  internals.reallyExit = (): never => {
    last();
    return reallyExit.call(process, code);
  };
}

/** What a worker must be started with for `hearSignalsInWorker`. */
export const HEARING_FLAGS: readonly string[] = ["--expose-internals"];

/** Workers have no public way to hear a signal. This runs in one, from its source text, and throws if it cannot. */
export function hearSignalsInWorker(load: NodeJS.Require, signals: number[], heard: (signal: number) => void): void {
  const { Signal } = load("internal/test/binding").internalBinding("signal_wrap");
  for (const signal of signals) {
    const listener = new Signal();
    listener.onsignal = (): void => heard(signal);
    if (listener.start(signal) !== 0) throw new Error("The signal cannot be heard.");
  }
}
