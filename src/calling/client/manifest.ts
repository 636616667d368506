import type { Failure } from "../../foundations/contract/failure.ts";
import { isList } from "../../foundations/contract/list.ts";
import { CONTRACT_VERSION, type Manifest } from "../../foundations/contract/manifest.ts";
import { withFlags } from "./argv.ts";
import { describedPart } from "./command-line.ts";
import { readDocument } from "./document.ts";
import { refusal } from "./errors.ts";
import { type Launcher, startProcess } from "./launch.ts";
import { checkArgv } from "./options.ts";
import { makeRequest } from "./request.ts";
import { excerpt, printable, refused } from "./results.ts";
import { withRetries } from "./retry.ts";
import { manifestShape } from "./shapes.ts";
import type { Result, Settings } from "./types.ts";

/** Says what keeps a value from being a manifest, naming the field, or gives undefined for a sound one. */
export function manifestProblem(value: unknown): string | undefined {
  const contract = (value as Partial<Manifest> | null)?.contract;
  if (typeof contract === "string" && contract !== CONTRACT_VERSION) {
    return `contract is ${excerpt(contract)}, and only "${CONTRACT_VERSION}" is known`;
  }
  const problem = manifestShape(value);
  if (problem) return printable(problem);
  const seen = new Set<string>();
  for (const [index, { path }] of (value as Manifest).commands.entries()) {
    const flag = path.find((word) => word.startsWith("-"));
    if (flag) return `commands[${index}].path ${excerpt(flag)} would be read as a flag`;
    const key = JSON.stringify(path);
    if (seen.has(key)) return `commands[${index}].path ${excerpt(path.join(" "))} is declared twice`;
    seen.add(key);
  }
  return undefined;
}

function objectionTo(data: unknown, argv: readonly string[]): Failure | undefined {
  const problem = manifestProblem(data);
  if (problem) return refusal("INVALID_MANIFEST", "The manifest is malformed: {problem}", { values: { problem } });
  const part = describedPart(argv, data as Manifest);
  if (part === undefined) return undefined;
  return refusal("INVALID_ARGUMENTS", "Give the tool's command line without its command {command}.", {
    values: { command: excerpt(part) },
  });
}

/** Asks a tool to describe itself. */
export async function readManifest(
  argv: readonly string[],
  settings: Settings = {},
  launch: Launcher = startProcess,
): Promise<Result<Manifest>> {
  checkArgv(argv);
  const request = makeRequest(withFlags(argv, { describe: true }), settings);
  // The envelope of a tool that is a single command carries that command's version. `contract` versions the manifest.
  const result = await withRetries({ ...request, launch, schemaVersion: undefined }, readDocument);
  const failure = result.ok ? objectionTo(result.data, argv) : undefined;
  // Whoever offers these commands to a model pages the ones that say `list`.
  if (result.ok && !failure) {
    for (const command of (result.data as Manifest).commands.filter(isList)) command.list = true;
  }
  return failure ? refused(failure, result.operation, { stderr: result.stderr }) : (result as Result<Manifest>);
}
