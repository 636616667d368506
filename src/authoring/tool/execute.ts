import type { Json } from "../../foundations/contract/envelope.ts";
import { failure } from "../../foundations/contract/failure.ts";
import { gatherInput } from "../input/gather.ts";
import { type Validated, validateInput } from "../input/validate.ts";
import { prepareResult } from "../output/answer.ts";
import type { Command } from "./command.ts";
import type { Context } from "./context.ts";
import { createContext } from "./create-context.ts";
import { describeCommand, secretVariable } from "./manifest.ts";
import type { Run } from "./run.ts";
import { type Entry, follow, loadedNode, type Placed } from "./tree.ts";

export type Body = (command: Command, input: unknown, ctx: Context) => unknown;

export interface Found {
  path: string[];
  command: Command;
}

export async function findCommand(run: Run, path: readonly string[]): Promise<Found> {
  let place: Placed | undefined = { path: [], node: run.tool.root };
  for (const word of path) place = place && (await follow(place, word));
  if (place?.node.kind === "command") return { path: place.path, command: place.node };
  throw failure("INVALID_ARGUMENTS", 'Unknown command "{name}".', { values: { name: path.join(" ") } });
}

/** Ties a run to its command. From here on its secrets are redacted, whatever else goes wrong. */
export function adopt(run: Run, path: readonly string[], command: Command): void {
  run.path = path;
  run.command = command;
  run.schemaVersion = command.shape.schemaVersion;
  noteSecretVariables(run, command);
}

/** Redacts the secret variables of every command that is loaded, so that help and typos leak none either. */
export function noteSecretVariables(run: Run, entry: Entry): void {
  const node = loadedNode(entry);
  if (node?.kind === "group") for (const inner of Object.values(node.commands)) noteSecretVariables(run, inner);
  if (node?.kind !== "command") return;
  for (const [property, schema] of Object.entries(node.shape.input.properties ?? {})) {
    if (schema["x-secret"]) run.secrets.add(run.host.env[secretVariable(run.toolName, property, schema)]);
  }
}

async function throughMiddleware(
  run: Run,
  command: Command,
  { input, options }: Validated,
  body: Body,
): Promise<unknown> {
  const ctx = Object.assign(createContext(run, command), { options });
  let result: { data: unknown } | undefined;
  const enter = async (index: number): Promise<void> => {
    const middleware = command.middleware[index];
    if (!middleware) {
      run.throwIfStopped();
      result = { data: await body(command, input, ctx) };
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
export async function execute(run: Run, command: Command, given: Record<string, unknown>): Promise<unknown> {
  const { shape, behaviour } = command;
  const timeoutMs = run.options.timeoutMs ?? shape.timeoutMs;
  if (timeoutMs !== undefined) run.setDeadline(timeoutMs);
  run.host.overseer?.executing();

  const manifest = describeCommand(run.toolName, run.path, command);
  const gathered = await gatherInput(run, manifest, given);
  run.plainInput = gathered.plain;
  const validated = await validateInput(run, command, gathered);
  run.result = await prepareResult(run, command);
  run.host.overseer?.handling();

  if (!behaviour.holdsStart) run.start();
  const warnings = gathered.deprecations.map(
    (message) => () => run.warn({ type: "warning", code: "DEPRECATED", message }),
  );
  // A warning would send `started` before its fields are known.
  for (const warn of warnings) behaviour.holdsStart ? run.lifetime.defer(warn) : warn();
  return throughMiddleware(run, command, validated, (_, input, ctx) => behaviour.run(input, ctx, run));
}

export async function withinCommand(
  run: Run,
  path: readonly string[],
  plain: Record<string, Json>,
  body: Body,
): Promise<unknown> {
  const { command } = await findCommand(run, path);
  const gathered = await gatherInput(run, describeCommand(run.toolName, path, command), plain, { onlySecrets: true });
  return throughMiddleware(run, command, await validateInput(run, command, gathered), body);
}
