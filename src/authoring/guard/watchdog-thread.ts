import type { LastWords } from "../run/host.ts";

/** The places in the memory that the main thread and the watchdog share. */
export const SLOT = { ready: 0, heard: 1, batch: 2, writing: 3, wroteStdout: 4, answered: 5, ending: 6 } as const;

export interface WatchdogData {
  shared: Int32Array;
  slot: typeof SLOT;
  signals: number[];
  deadline: number | undefined;
  /** How long the main thread may ignore interrupts before the process is killed. */
  patienceMs: number;
  lastWords: LastWords;
  /** The supervisor's process id and the descriptor that reaches it. */
  supervisor: { pid: number; fd: number } | undefined;
}

/** Runs in a worker, from its source text, so it may use nothing from outside its own body. */
export function watchdogThread(load: NodeJS.Require): void {
  const { workerData } = load("node:worker_threads") as { workerData: WatchdogData };
  const { shared, slot, signals, deadline, patienceMs, lastWords, supervisor } = workerData;
  const POLL_MS = 20;
  let signal = 0;
  let dueSince = 0;
  let silentSince = 0;
  let batch = { id: 0, polls: 0 };

  // Workers have no public way to hear a signal, and a stuck main thread never runs its own listeners.
  const { Signal } = load("internal/test/binding").internalBinding("signal_wrap");
  for (const number of signals) {
    const listener = new Signal();
    listener.onsignal = (): void => {
      signal ||= number;
    };
    listener.start(number);
  }

  /** The inspector runs code on the main thread even in the middle of a loop or a regular expression. */
  function interrupt(): void {
    const session = new (load("node:inspector").Session)();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: `process[Symbol.for("sobre.interrupt")](${signal})` });
    session.disconnect();
  }

  /** The main thread is inside native code, where nothing reaches it. A worker cannot choose the exit code. */
  function giveUp(): void {
    const { writeSync } = load("node:fs");
    const cause = signal ? "CANCELLED" : "TIMEOUT";
    try {
      if (supervisor) writeSync(supervisor.fd, `${JSON.stringify({ cause })}\n`);
      else if (!shared[slot.writing] && !shared[slot.ending]) {
        writeSync(lastWords.machine ? 1 : 2, (shared[slot.wroteStdout] ? "" : lastWords.opening) + lastWords[cause]);
      }
    } finally {
      process.kill(process.pid, "SIGKILL");
    }
  }

  setInterval(() => {
    const now = Date.now();
    if (supervisor && process.ppid !== supervisor.pid) process.kill(process.pid, "SIGKILL");
    const id = shared[slot.batch] as number;
    batch = { id, polls: id !== 0 && id === batch.id ? batch.polls + 1 : 0 };
    // A deadline waits for a slow reader, who is owed the ending. A signal does not.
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
    } else if (now - silentSince > patienceMs) giveUp();
  }, POLL_MS);
  Atomics.store(shared, slot.ready, 1);
  Atomics.notify(shared, slot.ready);
}
