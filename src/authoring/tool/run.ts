import { fill } from "../../foundations/contract/failure.ts";
import { Secrets } from "../../foundations/secrets/secrets.ts";
import type { Invocation, ToolSettings } from "../declaration/model.ts";
import type { Outcome } from "../output/outcome.ts";
import { Output } from "../output/output.ts";
import { watchExitCode } from "../run/exit-code.ts";
import { cancellation, toFailure } from "../run/failures.ts";
import type { Host, Overseen } from "../run/host.ts";
import { type Ending, Lifetime } from "../run/lifetime.ts";
import type { RunOptions } from "../run/options.ts";

/** The two parts of a run that exist before anything is known of its command. */
export interface Frame {
  readonly output: Output;
  readonly lifetime: Lifetime;
}

export interface OpenRun extends Overseen {
  /** Does the run's work. Whatever it returns or throws becomes the ending, unless another came first. */
  perform(work: (invocation: Invocation, frame: Frame) => Promise<unknown>): Promise<Outcome>;
}

/** Makes the parts of one execution and joins them, so that it ends exactly once. */
export function openRun(tool: ToolSettings, host: Host, options: RunOptions): OpenRun {
  const secrets = new Secrets();
  let stdinClaims = 0;
  const claimStdin = (): boolean => ++stdinClaims === 1;
  const invocation: Invocation = { tool, host, options, translate: fill, secrets, claimStdin };

  let deliver: (outcome: Outcome) => void;
  const delivered = new Promise<Outcome>((resolve) => {
    deliver = resolve;
  });
  const failureByExitCode = watchExitCode(host.overseer !== undefined);
  const lifetime: Lifetime = new Lifetime({
    finish(ending) {
      host.signal?.removeEventListener("abort", cancel);
      host.overseer?.ending();
      const failure = failureByExitCode();
      const outcome = output.finish(failure && !ending.failure ? { failure } : ending);
      host.overseer?.ended(outcome.exit);
      deliver(outcome);
    },
    cleanUpFailed: (thrown) =>
      output.warn({ type: "warning", code: "CLEANUP_FAILED", message: toFailure(thrown, secrets.redact).message }),
  });
  const output = new Output(invocation, lifetime);
  const cancel = (): void => lifetime.cancel(cancellation());
  if (host.signal?.aborted) cancel();
  else host.signal?.addEventListener("abort", cancel);

  async function settle(work: Promise<unknown>): Promise<void> {
    let ending: Ending;
    try {
      ending = { data: await work };
    } catch (thrown) {
      ending = { failure: toFailure(thrown, secrets.redact) };
    }
    await (host.overseer?.settled() ?? (host.exclusive && new Promise((next) => setImmediate(next))));
    if (!ending.failure) lifetime.cancelIfLate();
    lifetime.settle(ending);
  }

  const perform: OpenRun["perform"] = (work) => {
    void settle(work(invocation, { output, lifetime }));
    return delivered;
  };
  return { host, options, secrets, output, lifetime, perform };
}
