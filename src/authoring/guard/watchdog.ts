import { readFileSync } from "node:fs";
import type { Worker } from "node:worker_threads";
import { SIGNAL_EXIT } from "../../foundations/contract/exit-codes.ts";
import { SIGNALS } from "../../foundations/process/signals.ts";
import { HEARING_FLAGS, hearSignalsInWorker, ON_NODE } from "./node-internals.ts";
import { PATIENCE_MS, REPEAT_MS } from "./supervision.ts";
import { SLOT, type WatchdogData, watchdogThread } from "./watchdog-thread.ts";

/**
 * A thread that is refused address space takes the whole process down, so it is not tried with less than this. It
 * reserves about 20 MB on Node.js 20 and 330 MB on 26, and the C library may take another 128 MB for it.
 */
const ROOM_BYTES = (process.versions.node.startsWith("20.") ? 160 : 640) * 1024 * 1024;

/** A thread starts in about 30 ms, but can take seconds on an overloaded machine. */
const START_MS = 5000;

/** Whether `ulimit -v` leaves room for another thread. Only Linux enforces it. */
function hasRoom(): boolean {
  if (process.platform !== "linux") return true;
  const read = (name: string): string => readFileSync(`/proc/self/${name}`, "utf8");
  try {
    const limit = /^Max address space +(\d+)/m.exec(read("limits"))?.[1];
    return !limit || Number(limit) - 1024 * Number(/^VmSize:\s*(\d+)/m.exec(read("status"))?.[1]) > ROOM_BYTES;
  } catch {
    return true;
  }
}

function startThread(workerData: WatchdogData): Worker | undefined {
  const threads = process.getBuiltinModule("node:worker_threads");
  // A flag that Node.js no longer knows is refused, and the thread is still of use for the deadline.
  for (const flags of [HEARING_FLAGS, []]) {
    try {
      return new threads.Worker(`(${watchdogThread})(require, ${hearSignalsInWorker})`, {
        eval: true,
        workerData,
        // Its own streams and an empty environment keep it from touching ours and from loading NODE_OPTIONS' modules.
        stdout: true,
        stderr: true,
        env: {},
        execArgv: [...flags, "--no-warnings"],
        // By default a thread reserves hundreds of megabytes of address space for compiled code.
        resourceLimits: { codeRangeSizeMb: 8 },
      });
    } catch {
      // The permission model forbids threads, or the system has none left.
    }
  }
  return undefined;
}

export interface WatchdogHooks {
  /** Runs on the main thread, between any two of its statements, with the signal's number or 0. */
  interrupted(signal: number): boolean;
  /** The watchdog will not hear signals. It may be called more than once, and from an interrupt. */
  deaf(): void;
}

/** A thread that hears signals and the deadline while the main thread is busy, and interrupts it. */
export class Watchdog {
  readonly #shared = new Int32Array(new SharedArrayBuffer(4 * Object.keys(SLOT).length));
  readonly #hooks: WatchdogHooks;
  #starting = false;

  constructor(hooks: WatchdogHooks) {
    this.#hooks = hooks;
  }

  set(name: keyof typeof SLOT, value: number): void {
    this.#shared[SLOT[name]] = value;
  }

  isSet(name: keyof typeof SLOT): boolean {
    return this.#shared[SLOT[name]] !== 0;
  }

  start(data: Pick<WatchdogData, "deadline" | "lastWords">): void {
    const deaf = (): void => {
      this.#starting = false;
      this.#hooks.deaf();
    };
    if (!ON_NODE || !hasRoom()) return void deaf();
    Object.defineProperty(process, Symbol.for("sobre.interrupt"), {
      value: (signal: number) => {
        if (this.#shared[SLOT.hearing] === -1) deaf();
        this.set("answered", Number(this.#hooks.interrupted(signal)));
      },
    });
    const signals = SIGNALS.map((name) => SIGNAL_EXIT[name] - 128);
    const times = { patienceMs: PATIENCE_MS, repeatMs: REPEAT_MS };
    const workerData: WatchdogData = { ...data, ...times, signals, shared: this.#shared, slot: SLOT };
    const worker = startThread(workerData);
    if (!worker) return void deaf();
    worker.on("message", deaf).on("error", deaf).on("exit", deaf).unref();
    this.#starting = true;
    // With no inspector, the thread could not tell a busy run that it has failed.
    if (!process.features.inspector) this.waitUntilListening();
  }

  /** A caller may send a signal as soon as it sees output. The signal is lost unless the thread is listening. */
  waitUntilListening(): void {
    if (!this.#starting) return;
    this.#starting = false;
    Atomics.wait(this.#shared, SLOT.hearing, 0, START_MS);
    if (this.#shared[SLOT.hearing] !== 1) this.#hooks.deaf();
  }
}
