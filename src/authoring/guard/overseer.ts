import { closeSync } from "node:fs";
import { failure } from "../../foundations/contract/failure.ts";
import { leaveSignalsAlone } from "../../foundations/process/signals.ts";
import type { Surroundings } from "../../foundations/process/waiter.ts";
import { cancellation } from "../run/failures.ts";
import type { Overseen, Overseer } from "../run/host.ts";
import { redirectStdoutPaths } from "./capture.ts";
import { guardChildren } from "./children.ts";
import { writeFully } from "./descriptors.ts";
import { claimOutput } from "./early-output.ts";
import { catchEndings, catchSignals, confineExits } from "./endings.ts";
import { exitWith } from "./exit.ts";
import { currentCall, startIsolating } from "./isolation.ts";
import { shared } from "./shared-state.ts";
import { emptyDescriptorZero, withholdStdin } from "./stdin.ts";
import { StrayOutput } from "./stray-output.ts";
import { type Lines, REPEAT_MS, type Stance, type SupervisorReport } from "./supervision.ts";
import { Watchdog } from "./watchdog.ts";

export interface OverseerSettings {
  /** Start the watchdog before the author's code runs, and not only when that first waits for something. */
  eager: boolean;
  /** Present under a supervisor. */
  lines: Lines | undefined;
  /** An argument says that stdin is to be read. */
  stdinRequested: boolean;
}

/** Owns the process for one run: its output, its signals, its children and its exit code. */
export class ProcessOverseer implements Overseer {
  readonly #settings: OverseerSettings;
  readonly #watchdog = new Watchdog({
    interrupted: (signal) => this.#interrupted(signal),
    // With no watchdog or supervisor, our listeners would keep a signal from ending a stuck process.
    deaf: () => void (this.#settings.lines || leaveSignalsAlone()),
  });
  #run!: Overseen;
  #stray!: StrayOutput;
  #endChildren: () => void = () => {};
  #stage: "starting" | "executing" | "watched" | "ending" = "starting";
  #stdinWithheld = false;
  #interrupting = false;
  #exiting = false;
  #onFirstSignal: (() => void) | undefined;
  #batches = 0;
  #firstWait: NodeJS.Immediate | undefined;

  constructor(settings: OverseerSettings) {
    this.#settings = settings;
  }

  /** Every byte that leaves the process passes here. A failed write to stderr has nowhere to be reported. */
  readonly write = (fd: number, chunk: string | Uint8Array): void => {
    if (chunk.length === 0) return;
    this.watch();
    if (this.#stage === "watched") this.#watchdog.waitUntilListening();
    this.#declare("writing", 1);
    try {
      if (fd !== 2 && !this.#watchdog.isSet("wroteStdout")) this.#declare("wroteStdout", 1);
      writeFully(fd, chunk);
    } catch (error) {
      if (fd !== 2) throw error;
    } finally {
      this.#declare("writing", 0);
    }
  };

  #report(report: () => SupervisorReport): void {
    const { lines } = this.#settings;
    try {
      if (lines) writeFully(lines.reportFd, `${JSON.stringify(report())}\n`);
    } catch {
      // The supervisor has been killed, and this process is about to be.
    }
  }

  /** Tells the watchdog and the supervisor, either of which may have to end the run. */
  #declare(stance: Stance, value: number): void {
    this.#watchdog.set(stance, value);
    this.#report(() => ({ [stance]: value }));
  }

  begin(run: Overseen): void {
    this.#run = run;
    this.#stray = new StrayOutput(run, (chunk) => this.write(2, chunk));
    claimOutput((_, chunk) => this.#stray.receive(chunk));
    redirectStdoutPaths();
    catchEndings(run, () => {
      this.#exiting = true;
    });
    this.#report(() => ({ lastWords: run.output.lastWords() }));
    this.#endChildren = guardChildren({
      withholdsStdin: () => this.#stdinWithheld,
      filter: () => (this.#stray.filters ? this.#stray.receive : undefined),
      blocking: () => {
        run.output.flush();
        return run.lifetime.deadline && !run.lifetime.stopped
          ? Math.min(Math.max(1, run.lifetime.deadline - Date.now() + 2), 2 ** 31 - 1)
          : undefined;
      },
      unblocked: () => run.lifetime.cancelIfLate(),
    });
    if (run.options.format === "text" || this.#settings.stdinRequested) return;
    this.#withholdStdin();
    emptyDescriptorZero();
  }

  #withholdStdin(): void {
    this.#stdinWithheld = true;
    withholdStdin(() =>
      (currentCall() ?? this.#run).lifetime.cancel(
        failure(
          "INTERNAL",
          "The command tried to prompt or to read stdin, which in machine mode needs an argument of -.",
        ),
      ),
    );
  }

  executing(): void {
    this.#stage = "executing";
    const { deadline } = this.#run.lifetime;
    this.#report(() => ({ lastWords: this.#run.output.lastWords(), deadline }));
    if (this.#settings.eager || deadline !== undefined) this.watch();
    else this.#firstWait = setImmediate(() => this.watch());
  }

  handling(): void {
    this.#stray.release();
  }

  serving({ onSignal }: { onSignal?: (() => void) | undefined } = {}): void {
    this.#onFirstSignal = onSignal;
    if (onSignal) this.#declare("sparesFirstSignal", 1);
    startIsolating();
    confineExits(this.#run);
    this.#withholdStdin();
    if (this.#stage === "starting") this.executing();
    this.handling();
  }

  watch(): void {
    if (this.#stage !== "executing") return;
    this.#stage = "watched";
    const { lifetime, output } = this.#run;
    const { deadline } = lifetime;
    const heard = (): void => this.#watchdog.set("heard", 1);
    catchSignals(this.#run, {
      ignores: (name) => name === "SIGINT" && this.#watchdog.isSet("handedOver"),
      takesFirst: () => {
        this.#onFirstSignal?.();
        return this.#onFirstSignal !== undefined;
      },
      cancelling: heard,
    });
    if (deadline !== undefined) lifetime.after(deadline - Date.now(), heard).unref();
    this.#watchdog.start({ deadline, lastWords: this.#settings.lines ? undefined : output.lastWords() });
  }

  /** Gives false if the signal could not be handled. If that goes on, the watchdog kills the process. */
  #interrupted(signal: number): boolean {
    const run = this.#run;
    if (shared.writing || this.#stage === "ending" || this.#interrupting) return signal === 0;
    this.#interrupting = true;
    run.output.flush();
    if (signal) run.lifetime.cancel(cancellation(128 + signal));
    else run.lifetime.cancelIfLate();
    run.lifetime.finishIfOverdue();
    this.#interrupting = false;
    return true;
  }

  async handOver(argv: readonly string[], surroundings: Surroundings): Promise<number> {
    const { handOver } = await import("./hand-over.ts");
    this.#declare("handedOver", 1);
    try {
      return await handOver(argv, surroundings, this.#settings.lines?.stdoutFd ?? 1, this.#run.lifetime.signal);
    } finally {
      // A Ctrl-C that ended the program may not have been heard here yet.
      await new Promise((resolve) => setTimeout(resolve, REPEAT_MS));
      this.#declare("handedOver", 0);
    }
  }

  eventsWaiting(waiting: boolean): void {
    this.#watchdog.set("batch", waiting ? ++this.#batches : 0);
  }

  settled(): Promise<void> {
    clearImmediate(this.#firstWait);
    return new Promise((resolve) => setImmediate(resolve));
  }

  ending(): void {
    this.#stage = "ending";
    this.#declare("ending", 1);
    this.#stray.drain();
    if (this.#run.lifetime.stopReason) this.#endChildren();
  }

  ended(exitCode: number): void {
    this.#report(() => ({ exitCode }));
    exitWith(exitCode, this.#exiting, () => {
      this.#stray.drain();
      // Node.js would announce that it waits for the debugger, which is only the watchdog's interrupt.
      if (this.#interrupting) closeSync(2);
    });
  }
}
