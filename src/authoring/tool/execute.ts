import type { Json } from "../../foundations/contract/envelope.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { describeCommand, secretVariable } from "../declaration/manifest.ts";
import type { Branch, Call, Command, Invocation, Run } from "../declaration/model.ts";
import { findCommand, loadedNode } from "../declaration/tree.ts";
import { type Input, readInput } from "../input/read.ts";
import { chooseAnswer } from "../output/answer.ts";
import type { Context } from "../run/context.ts";
import { createContext } from "./create-context.ts";
import type { Frame } from "./run.ts";

/** Ties an invocation to its command. From here on its secrets are redacted, whatever else goes wrong. */
export function callOf(invocation: Invocation, path: readonly string[], command: Command): Call {
  noteSecretVariables(invocation, command);
  const manifest = describeCommand(invocation.tool.name, path, command);
  // On Node.js 20, adding keys after a spread makes a new hidden class on every call.
  return Object.assign({}, invocation, { command, manifest, plainInput: {} });
}

function secretVariablesIn(toolName: string, branch: Branch): string[] {
  const node = loadedNode(branch);
  if (node?.kind === "group") return Object.values(node.commands).flatMap((one) => secretVariablesIn(toolName, one));
  const properties = Object.entries(node?.shape.input.properties ?? {});
  return properties.flatMap(([name, schema]) => (schema["x-secret"] ? secretVariable(toolName, name, schema) : []));
}

/** A server asks on every call, and a large tool is slow to walk. */
const secretVariables = new WeakMap<Branch, { toolName: string; names: string[] }>();

/** Redacts the secret variables of every command that is loaded, so that help and typos leak none either. */
export function noteSecretVariables({ tool, host, secrets }: Invocation, branch: Branch): void {
  let known = secretVariables.get(branch);
  if (known?.toolName !== tool.name) {
    known = { toolName: tool.name, names: [...new Set(secretVariablesIn(tool.name, branch))] };
    secretVariables.set(branch, known);
  }
  for (const name of known.names) secrets.add(host.env[name]);
}

/** Gives what `body` does, or a promise of it. */
function inContext<Data>(
  run: Run,
  command: Command,
  read: Input,
  body: (input: unknown, ctx: Context) => Data,
): Data | Promise<Awaited<Data>> {
  const ctx = Object.assign(createContext(run, command, read), { options: read.options });
  const handle = (): Data => {
    run.lifetime.throwIfStopped();
    return body(read.input, ctx);
  };
  return command.middleware.length > 0 ? throughMiddleware(command, ctx, handle) : handle();
}

async function throughMiddleware<Data>(command: Command, ctx: Context, handle: () => Data): Promise<Awaited<Data>> {
  let result: { data: Awaited<Data> } | undefined;
  const enter = async (index: number): Promise<void> => {
    const middleware = command.middleware[index];
    if (!middleware) {
      result = { data: await handle() };
      return;
    }
    await middleware(ctx, (additions) => {
      Object.assign(ctx, additions);
      return enter(index + 1);
    });
  };
  await enter(0);
  if (result) return result.data;
  throw failure("INTERNAL", "A middleware ended without the command's result. It must return next() or throw.");
}

/** The one way from a caller's input to a command's data, whichever interface the caller used. */
export async function execute(asked: Call, frame: Frame, given: Record<string, unknown>): Promise<unknown> {
  const { output, lifetime } = frame;
  const { command, manifest, host } = asked;
  const { behaviour } = command;
  output.describe(asked);
  const timeoutMs = asked.options.timeoutMs ?? manifest.timeoutMs;
  const timer = timeoutMs === undefined ? undefined : lifetime.setDeadline(timeoutMs);
  // `main` notices a handler that can never finish when the event loop empties, so the timer must not keep the loop alive.
  // In a server nothing else would end that handler.
  if (host.overseer) timer?.unref();
  host.overseer?.executing();

  const read = await readInput(asked, { command, manifest, given, ask: (flag) => output.ask(flag) });
  const options = read.dryRun ? { ...asked.options, dryRun: true } : asked.options;
  const call: Call = { ...asked, options, plainInput: read.plain, besideSecrets: read.besideSecrets };
  output.describe(call);
  const whole = chooseAnswer(call);
  const { fields } = options;
  output.expect(call, fields ? (await import("../output/fields.ts")).keepFields(whole, fields, manifest.list) : whole);
  host.overseer?.handling();

  if (!behaviour.holdsStart) output.start();
  for (const { code, message } of read.warnings) {
    const warn = (): void => output.warn({ type: "warning", code, message });
    // A warning sends the `started` event first, and this command does not know that event's fields yet.
    if (behaviour.holdsStart) lifetime.defer(warn);
    else warn();
  }
  const run: Run = { call, sink: output, lifetime };
  return inContext(run, command, read, (input, ctx) => behaviour.run(input, ctx, run));
}

/** Runs `body` with another command's validated input and its middleware's context. */
export async function withinCommand<Data>(
  run: Run,
  path: readonly string[],
  plain: Record<string, Json>,
  body: (command: Command, read: Input, ctx: Context) => Promise<Data>,
): Promise<Data> {
  const { call, sink } = run;
  const { command } = await findCommand(call.tool, path);
  const manifest = describeCommand(call.tool.name, path, command);
  const read = await readInput(call, {
    command,
    manifest,
    given: plain,
    onlySecrets: true,
    ask: (flag) => sink.ask(flag),
  });
  return inContext(run, command, read, (_input, ctx) => body(command, read, ctx));
}
