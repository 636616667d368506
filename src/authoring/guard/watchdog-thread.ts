import type { LastWords } from "../run/host.ts";
import type { hearSignalsInWorker } from "./node-internals.ts";

/** The places in the memory that the main thread and the watchdog share. */
export const SLOT = {
  /** 0 while the thread starts, then 1 if it hears signals and -1 if it cannot. */
  hearing: 0,
  heard: 1,
  batch: 2,
  writing: 3,
  wroteStdout: 4,
  answered: 5,
  ending: 6,
  sparesFirstSignal: 7,
  /** Another program has the terminal, and Ctrl-C with it. */
  handedOver: 8,
} as const;

export interface WatchdogData {
  shared: Int32Array;
  slot: typeof SLOT;
  signals: number[];
  deadline: number | undefined;
  /** How long the main thread may ignore interrupts before the process is killed. */
  patienceMs: number;
  repeatMs: number;
  /** What to write before killing the process. Absent when a supervisor does both. */
  lastWords: LastWords | undefined;
}

/** Runs in a worker, from its source text, so it may use nothing from outside its own body. */
export function watchdogThread(load: NodeJS.Require, hearSignals: typeof hearSignalsInWorker): void {
  const { workerData, parentPort } = load("node:worker_threads") as typeof import("node:worker_threads");
  const { shared, slot, signals, deadline, patienceMs, repeatMs, lastWords } = workerData as WatchdogData;
  const POLL_MS = 20;
  const SIGINT = 2;
  let signal = 0;
  let firstSignalAt = 0;
  let dueSince = 0;
  let silentSince = 0;
  let batch = { id: 0, polls: 0 };

  /** The inspector runs code on the main thread even in the middle of a loop or a regular expression. */
  function interrupt(): void {
    try {
      const session = new (load("node:inspector").Session)();
      session.connectToMainThread();
      session.post("Runtime.evaluate", { expression: `process[Symbol.for("sobre.interrupt")](${signal})` });
      session.disconnect();
    } catch {
      // Without an inspector the main thread never answers, as if it were in native code.
    }
  }

  /** For when the main thread does not answer. A worker cannot choose the exit code, so it kills the process. */
  function giveUp(words: LastWords): void {
    try {
      if (shared[slot.writing] || shared[slot.ending]) return;
      const ending = words[signal ? "CANCELLED" : "TIMEOUT"];
      load("node:fs").writeSync(words.machine ? 1 : 2, (shared[slot.wroteStdout] ? "" : words.opening) + ending);
    } finally {
      process.kill(process.pid, "SIGKILL");
    }
  }

  function poll(): void {
    const now = Date.now();
    const id = shared[slot.batch] as number;
    batch = { id, polls: id !== 0 && id === batch.id ? batch.polls + 1 : 0 };
    // A run that is blocked by a slow reader may pass its deadline, so that the reader gets the ending. A signal still
    // ends it.
    const late = deadline !== undefined && now > deadline && !shared[slot.writing] && !shared[slot.ending];
    if (!signal && !late) {
      dueSince = silentSince = 0;
      if (batch.polls === 3 && !shared[slot.writing]) interrupt();
      return;
    }
    dueSince ||= now;
    // A healthy main thread gets the first chance, and then its whole grace period.
    if (now - dueSince < (shared[slot.heard] ? patienceMs : 5 * POLL_MS)) return;
    const answered = Atomics.exchange(shared, slot.answered, 0) === 1;
    if (answered || !silentSince) {
      silentSince = now;
      interrupt();
    } else if (lastWords && now - silentSince > patienceMs) giveUp(lastWords);
  }

  try {
    hearSignals(load, signals, (number) => {
      if (shared[slot.handedOver] && number === SIGINT) return;
      firstSignalAt ||= Date.now();
      if (!shared[slot.sparesFirstSignal] || Date.now() - firstSignalAt > repeatMs) signal ||= number;
    });
    Atomics.store(shared, slot.hearing, 1);
  } catch {
    Atomics.store(shared, slot.hearing, -1);
  }
  Atomics.notify(shared, slot.hearing);
  if (shared[slot.hearing] === -1) {
    // The main thread must learn of this whether it is waiting or busy.
    parentPort?.postMessage("deaf");
    interrupt();
  }
  setInterval(poll, POLL_MS);
}
