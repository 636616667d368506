import { Failure } from "../../foundations/contract/failure.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import { declaredVariables, type Environment, minimalEnvironment } from "../client/environment.ts";
import { readManifest } from "../client/manifest.ts";
import { workerLine } from "../client/worker.ts";
import type { ToolSettings } from "./backend.ts";
import { callablePart } from "./below-full.ts";
import { asking, lacksInput } from "./level-probes.ts";

export const DESCRIBE_FAILED = { exit: 3, retryable: false, summary: "The tool did not answer --describe" } as const;

export interface CommandLineSettings extends Pick<ToolSettings, "cwd" | "timeoutMs" | "log"> {
  /** Names and globs of variables to pass on, besides those that the tool declares. */
  variables?: readonly string[] | undefined;
  /** Variables that no tool gets, whatever it declares. */
  withheld?: readonly string[] | undefined;
  signal?: AbortSignal | undefined;
}

export function environmentOf({ variables = [], withheld = [] }: Omit<CommandLineSettings, "log">): Environment {
  return minimalEnvironment(variables, Object.fromEntries(withheld.map((name) => [name, undefined])));
}

async function manifestOf(argv: readonly string[], given: CommandLineSettings, env: Environment): Promise<Manifest> {
  const { cwd, log, signal } = given;
  const described = await readManifest(argv, { cwd, env, signal, retries: 0, onStderr: log });
  signal?.throwIfAborted();
  if (described.ok) return described.data;
  const values = { program: argv[0] as string, message: described.error.message };
  throw new Failure("DESCRIBE_FAILED", DESCRIBE_FAILED, "{program} did not describe itself: {message}", { values });
}

/** Asks a command line what it is, and gives what a backend for it needs. */
export async function describeCommandLine(argv: readonly string[], given: CommandLineSettings): Promise<ToolSettings> {
  const { cwd, timeoutMs, log, signal } = given;
  const env = environmentOf(given);
  const first = await manifestOf(argv, given, env);
  // A tool's commands may depend on its variables, which are known only now.
  const whole = minimalEnvironment(declaredVariables(first), env);
  const manifest = Object.keys(whole).length > Object.keys(env).length ? await manifestOf(argv, given, whole) : first;
  const way = manifest.worker ? { argv: [manifest.name], worker: workerLine(argv) } : { argv };
  const ask = asking(argv, { cwd, env: whole, signal });
  const isBelowFull = await lacksInput(manifest, ask);
  const served = isBelowFull ? await callablePart(manifest, ask, log) : manifest;
  signal?.throwIfAborted();
  return { ...way, manifest: served, isBelowFull, cwd, env, timeoutMs, log };
}
