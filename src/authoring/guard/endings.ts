import { SIGNAL_EXIT } from "../../foundations/contract/exit-codes.ts";
import { type Failure, failure } from "../../foundations/contract/failure.ts";
import { visible } from "../../foundations/display/visible.ts";
import { listenFor, SIGNALS, type StopSignal } from "../../foundations/process/signals.ts";
import { cancellation, toFailure } from "../run/failures.ts";
import type { Overseen } from "../run/host.ts";
import { currentCall } from "./isolation.ts";
import { REPEAT_MS } from "./supervision.ts";

const exitedEarly = (): Failure => failure("INTERNAL", "The command ended the process before it had a result.");

/** Turns each way that a process can end by itself into an ending of the run. */
export function catchEndings(run: Overseen, onExit: () => void): void {
  const crash = (thrown: unknown): void => {
    const culprit = currentCall() ?? run;
    const reason = toFailure(thrown, culprit.secrets.redact);
    // A server outlives a crash that no call can be blamed for.
    if (culprit === run && run.output.takenOver)
      run.host.stderr.write(`error: ${reason.code}: ${visible(reason.message)}\n`);
    else culprit.lifetime.cancel(reason);
  };
  process.on("uncaughtException", crash).on("unhandledRejection", crash);

  process.on("beforeExit", () => {
    // A handler that waits on `ctx.signal` is waiting for the deadline.
    if (run.lifetime.deadline !== undefined && run.lifetime.listening)
      return void run.lifetime.after(run.lifetime.deadline - Date.now() + 1, () => {});
    run.lifetime.cancel(failure("INTERNAL", "The command is waiting for something that can never happen."));
    run.lifetime.settle({ data: undefined });
  });
  process.prependListener("exit", () => {
    onExit();
    run.lifetime.cancel(exitedEarly());
    run.lifetime.finishNow();
  });
}

/** In a server, `process.exit` ends the call that made it. */
export function confineExits(server: Overseen): void {
  const { exit } = process;
  process.exit = (code): never => {
    const call = currentCall();
    if (!call || server.lifetime.finished) return exit(code);
    const reason = exitedEarly();
    call.lifetime.cancel(reason);
    throw reason;
  };
}

export interface SignalPolicy {
  /** The signal is meant for another program. */
  ignores(name: StopSignal): boolean;
  /** Offered the first signal. If it takes it, the count starts with the next. */
  takesFirst(): boolean;
  cancelling(): void;
}

/** The first signal cancels the run, and a second one ends the grace period. */
export function catchSignals(run: Overseen, policy: SignalPolicy): void {
  let lastAt: number | undefined;
  let cancelled = false;
  function onSignal(name: StopSignal): void {
    if (policy.ignores(name) || (lastAt !== undefined && Date.now() - lastAt <= REPEAT_MS)) return;
    const spared = lastAt === undefined && policy.takesFirst();
    lastAt = Date.now();
    if (spared) return;
    policy.cancelling();
    run.lifetime.cancel(cancellation(SIGNAL_EXIT[name]));
    if (cancelled) run.lifetime.finishNow();
    cancelled = true;
  }
  // Deno does not tell a listener which signal it has heard.
  for (const name of SIGNALS) listenFor(name, () => onSignal(name));
}
