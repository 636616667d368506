import { failure } from "../../foundations/contract/failure.ts";
import type { CallResult, ToolSettings } from "../declaration/model.ts";
import { type FoundCommand, findCommand } from "../declaration/tree.ts";
import { isolate } from "../guard/isolation.ts";
import { checkOptions } from "../input/standard-options.ts";
import { envelopeOf } from "../output/outcome.ts";
import type { Host } from "../run/host.ts";
import type { CallOptions } from "../run/options.ts";
import { callOf, execute } from "./execute.ts";
import { openRun } from "./run.ts";

const nowhere = { write(): void {} };

const AS_A_CALL = { format: "json", quiet: true, debug: false, input: undefined, config: undefined } as const;

/** A server calls the same commands many times, and walking the tree checks each group again. */
const found = new WeakMap<ToolSettings, Map<string, FoundCommand>>();

function noStdin(): never {
  throw failure("INVALID_ARGUMENTS", "A call has no stdin.");
}

export async function callCommand(
  tool: ToolSettings,
  words: readonly string[],
  input: Record<string, unknown>,
  options: CallOptions,
): Promise<CallResult> {
  const host: Host = {
    stdout: nowhere,
    stderr: nowhere,
    env: process.env,
    stdin: noStdin,
    interactive: false,
    signal: options.signal,
  };
  // On Node.js 20, adding keys after a spread makes a new hidden class on every call.
  const run = openRun(tool, host, Object.assign({}, options, AS_A_CALL));
  const known = found.get(tool) ?? new Map<string, FoundCommand>();
  found.set(tool, known);
  const key = JSON.stringify(words);
  const outcome = await isolate(run, () =>
    run.perform(async (invocation, frame) => {
      const { path, command } = known.get(key) ?? (await findCommand(tool, words));
      if (!known.has(key)) known.set(key, { path, command });
      const call = callOf(invocation, path, command);
      frame.output.describe(call);
      checkOptions(call.options);
      return execute(call, frame, input);
    }),
  );
  return { envelope: envelopeOf(outcome), exitCode: outcome.exit };
}
