import { SIGNAL_EXIT } from "../../foundations/contract/exit-codes.ts";
import { GRACE_MS } from "../run/lifetime.ts";
import { SLOT, type WatchdogData, watchdogThread } from "./watchdog-thread.ts";

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A thread that hears signals and the deadline while the main thread is busy, and interrupts it. */
export class Watchdog {
  readonly #shared = new Int32Array(new SharedArrayBuffer(4 * Object.keys(SLOT).length));
  #starting = false;

  set(name: keyof typeof SLOT, value: number): void {
    this.#shared[SLOT[name]] = value;
  }

  /** `onInterrupt` runs on the main thread, between any two of its statements, with the signal's number or 0. */
  start(
    data: Pick<WatchdogData, "deadline" | "lastWords" | "supervisor">,
    onInterrupt: (signal: number) => boolean,
  ): void {
    Object.defineProperty(process, Symbol.for("sobre.interrupt"), {
      value: (signal: number) => this.set("answered", Number(onInterrupt(signal))),
    });
    const signals = SIGNALS.map((name) => SIGNAL_EXIT[name] - 128);
    const workerData: WatchdogData = { ...data, signals, shared: this.#shared, slot: SLOT, patienceMs: GRACE_MS + 250 };
    const { Worker } = process.getBuiltinModule("node:worker_threads");
    // Its own streams and an empty environment keep it from touching ours and from loading NODE_OPTIONS' modules.
    const options = {
      eval: true,
      workerData,
      stdout: true,
      stderr: true,
      env: {},
      execArgv: ["--expose-internals", "--no-warnings"],
    };
    new Worker(`(${watchdogThread})(require)`, options).on("error", () => {}).unref();
    this.#starting = true;
  }

  /** Whoever sees output may answer it with a signal, which would be lost if the thread were not yet listening. */
  waitUntilListening(): void {
    if (this.#starting) Atomics.wait(this.#shared, SLOT.ready, 0, 1000);
    this.#starting = false;
  }
}
