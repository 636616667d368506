import { failure } from "../../foundations/contract/failure.ts";
import { cancellation } from "../run/failures.ts";
import type { Overseen, Overseer } from "../run/host.ts";
import { redirectStdoutPaths } from "./capture.ts";
import { guardChildren } from "./children.ts";
import { writeFully, writingOwnOutput } from "./descriptors.ts";
import { claimOutput } from "./early-output.ts";
import { catchEndings, catchSignals, confineExits } from "./endings.ts";
import { avoidExitDeadlock } from "./exit-deadlock.ts";
import { currentCall, startIsolating } from "./isolation.ts";
import { emptyDescriptorZero, withholdStdin } from "./stdin.ts";
import { StrayOutput } from "./stray-output.ts";
import type { Report } from "./supervisor.ts";
import { Watchdog } from "./watchdog.ts";

export const SUPERVISED = { stdoutFd: 3, reportFd: 4 } as const;

export interface OverseerSettings {
  /** Start the watchdog before the author's code runs, and not only when that first waits for something. */
  eager: boolean;
  supervisorPid: number | undefined;
  /** An argument says that stdin is to be read. */
  stdinRequested: boolean;
}

/** Owns the process for one run: its output, its signals, its children and its exit code. */
export class ProcessOverseer implements Overseer {
  readonly #settings: OverseerSettings;
  readonly #watchdog = new Watchdog();
  #run!: Overseen;
  #stray!: StrayOutput;
  #endChildren: () => void = () => {};
  #stage: "starting" | "executing" | "watched" | "ending" = "starting";
  #stdinWithheld = false;
  #wroteStdout = false;
  #interrupting = false;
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
    this.#watchdog.set("writing", 1);
    try {
      writeFully(fd, chunk);
    } catch (error) {
      if (fd !== 2) throw error;
    } finally {
      this.#watchdog.set("writing", 0);
    }
    if (fd === 2 || this.#wroteStdout) return;
    this.#wroteStdout = true;
    this.#watchdog.set("wroteStdout", 1);
    this.#report(() => ({ wroteStdout: true }));
  };

  #report(report: () => Report): void {
    if (this.#settings.supervisorPid) writeFully(SUPERVISED.reportFd, `${JSON.stringify(report())}\n`);
  }

  begin(run: Overseen): void {
    this.#run = run;
    this.#stray = new StrayOutput(run, (chunk) => this.write(2, chunk));
    claimOutput((_, chunk) => this.#stray.receive(chunk));
    redirectStdoutPaths();
    catchEndings(run);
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
      unblocked: () => {
        if (run.lifetime.deadline && Date.now() >= run.lifetime.deadline) run.lifetime.cancel(run.lifetime.timedOut());
      },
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
    this.#report(() => ({ lastWords: this.#run.output.lastWords() }));
    if (this.#settings.eager || this.#run.lifetime.deadline !== undefined) this.watch();
    else this.#firstWait = setImmediate(() => this.watch());
  }

  handling(): void {
    this.#stray.release();
  }

  serving(): void {
    startIsolating();
    confineExits(this.#run);
    this.#withholdStdin();
    if (this.#stage === "starting") this.executing();
    this.handling();
  }

  /** Listeners and the watchdog come together: a listener alone would stop a signal from ending a stuck process. */
  watch(): void {
    if (this.#stage !== "executing") return;
    this.#stage = "watched";
    const run = this.#run;
    const { supervisorPid: pid } = this.#settings;
    catchSignals(run, () => this.#watchdog.set("heard", 1));
    if (run.lifetime.deadline !== undefined)
      run.lifetime.after(run.lifetime.deadline - Date.now(), () => this.#watchdog.set("heard", 1)).unref();
    if (process.permission?.has("worker") === false) return;
    const supervisor = pid === undefined ? undefined : { pid, fd: SUPERVISED.reportFd };
    this.#watchdog.start({ deadline: run.lifetime.deadline, lastWords: run.output.lastWords(), supervisor }, (signal) =>
      this.#interrupted(signal),
    );
  }

  /** Gives false if it could do nothing for a signal, so that the watchdog knows to lose patience. */
  #interrupted(signal: number): boolean {
    const run = this.#run;
    if (writingOwnOutput || this.#stage === "ending" || this.#interrupting) return signal === 0;
    this.#interrupting = true;
    run.output.flush();
    if (signal) run.lifetime.cancel(cancellation(128 + signal));
    else if (run.lifetime.deadline && Date.now() >= run.lifetime.deadline) run.lifetime.cancel(run.lifetime.timedOut());
    run.lifetime.finishIfOverdue();
    this.#interrupting = false;
    return true;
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
    this.#watchdog.set("ending", 1);
    this.#stray.drain();
    if (this.#run.lifetime.stopReason) this.#endChildren();
  }

  ended(exitCode: number): void {
    this.#report(() => ({ exitCode }));
    // Exit listeners may print, or set a code of their own. This is the step that Node.js takes after them.
    const node = process as unknown as { reallyExit(code: number): never; _exiting: boolean };
    const { reallyExit } = node;
    node.reallyExit = (): never => {
      this.#stray.drain();
      // Node.js would announce that it waits for the debugger, which is only the watchdog's interrupt.
      if (this.#interrupting) process.getBuiltinModule("node:fs").closeSync(2);
      avoidExitDeadlock();
      return reallyExit.call(process, exitCode);
    };
    // Called from an exit listener, a second exit would skip the listeners that follow.
    if (!node._exiting) process.exit(exitCode);
  }
}
