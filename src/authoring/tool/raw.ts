import type { Envelope, Format } from "../../foundations/contract/envelope.ts";
import type { ToolEvent } from "../../foundations/contract/events.ts";
import { defineCommand } from "../declaration/command.ts";
import type { Awaitable, Declaration, Given, Parsed, Schema } from "../declaration/declaration.ts";
import type { Command, Run } from "../declaration/model.ts";
import type { Context } from "../run/context.ts";
import type { Stdio } from "../run/host.ts";
import type { View } from "../text/view.ts";

interface TakeOverOptions {
  /** Takes the first signal, so that a server can finish its work. The next one cancels the run as usual. */
  onSignal?(): void;
}

/** What a `raw` command can do besides returning data. */
export interface RawContext<Code extends string = never> extends Omit<Context<Code>, "start" | "emit"> {
  readonly format: Format;
  /** `--max-output`, if it was given. */
  readonly maxOutput: number | undefined;
  /** When the run must end, as `Date.now()` counts. */
  readonly deadline: number | undefined;
  /** stdout and stderr are one pipe, so what stdout says need not be logged too. */
  readonly oneReader: boolean;
  /** Reads all of stdin, up to the limit on input. */
  readStdin(): Promise<Buffer>;
  /** In `ndjson`, sends another tool's event as it is. Its `started` stands for this run's, and so do its counts. */
  forward(event: ToolEvent): void;
  /** Ends with another tool's envelope and exit code, if the handler then returns. */
  relay(envelope: Envelope, exitCode: number): void;
  /** Says what another tool may have done, for a failure to report. With `data`, a failure exits 5. */
  mayHaveApplied(what: { operationId?: string | undefined; data?: unknown }): void;
  /** Hands over stdin and stdout, for a protocol or a script. Only a failure is reported after this, on stderr. */
  takeOver(options?: TakeOverOptions): Stdio;
}

export interface RawDeclaration<Input, Output, Code extends string> extends Declaration<Input, never, never, Code> {
  output: Output;
  /** Describes the items that `ctx.forward` sends. */
  item?: Schema;
  /** Returns its own data, or nothing after `ctx.relay` or `ctx.takeOver`. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a handler that relays returns nothing
  run(input: Parsed<Input>, ctx: RawContext<NoInfer<Code>>): Awaitable<NoInfer<Given<Output>> | void>;
  text?(data: NonNullable<Parsed<Output>>, view: View): string;
}

function rawParts({ call, sink, lifetime }: Run): Omit<RawContext, keyof Context> {
  const { host, options } = call;
  return {
    format: options.format,
    maxOutput: options.maxOutput,
    deadline: lifetime.deadline,
    oneReader: host.oneReader === true,
    readStdin: async () => (await import("../input/documents.ts")).readSource(call, "-", "stdin"),
    forward: (event) => sink.forward(event),
    relay: (envelope, exitCode) => sink.relay(envelope, exitCode),
    mayHaveApplied({ operationId, data }) {
      sink.announce({ operationId });
      if (data !== undefined && data !== null) sink.applied(() => data);
    },
    takeOver({ onSignal } = {}) {
      if (onSignal) host.overseer?.serving({ onSignal });
      // No data will be written, so the output schema does not apply.
      sink.loosen(() => ({}));
      const stdout = { write: sink.takeOver() };
      return { stdin: () => host.stdin(), stdout, stderr: host.stderr, signal: lifetime.signal };
    },
  };
}

/** Declares a command that passes on another tool's answer, or speaks a protocol of its own on stdout. */
export function raw<Output extends Schema, Input extends Schema | undefined = undefined, Code extends string = never>(
  declaration: RawDeclaration<Input, Output, Code>,
): Command {
  return defineCommand(declaration, {
    effect: "read",
    holdsStart: true,
    run: async (input, ctx, run) =>
      (await declaration.run(input as never, Object.assign(ctx, rawParts(run)) as never)) ?? null,
  });
}
