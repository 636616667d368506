import { isAbsolute } from "node:path";
import { demandProperty } from "../../authoring/declaration/declaration-checks.ts";
import type { Command } from "../../authoring/declaration/model.ts";
import { digestJson } from "../../foundations/codec/digest.ts";
import type { OperationRequest } from "../operations/header.ts";
import { digestContent, realPath } from "../operations/identity.ts";
import type { Binding } from "./binding.ts";
import { computedDefaults, withoutComputed } from "./computed.ts";

export interface CommandCall {
  path: readonly string[];
  command: Command;
  /** As the caller gave it, and as the schema parsed it. */
  plainInput: Record<string, unknown>;
  input: unknown;
}

/** Works out the input that an operation id is bound to, and whether the steps depend on the working folder. */
export async function identify(
  { path, command, plainInput, input }: CommandCall,
  binding: Binding,
  stateFolder: string,
  signal: AbortSignal,
): Promise<{ request: OperationRequest; folder: string | undefined }> {
  const { declaration, values } = binding;
  const { paths, contents = [] } = declaration;
  const declared = (typeof paths === "function" ? paths(input, binding.planContext([])) : paths) as
    | readonly string[]
    | undefined;
  // This cannot be checked at declaration: a scope adds its options later, and `paths` may be a function.
  for (const name of declared ?? []) demandProperty(name, "`paths`", command.shape.input.properties);
  for (const name of contents) demandProperty(name, "`contents`", command.shape.input.properties);
  const pathsIn = (name: string): string[] => [values[name]].flat().filter((value) => typeof value === "string");
  const names = [...(declared ?? []), ...contents];
  const computed = computedDefaults(command.shape.input, plainInput, values);

  // Two calls have the same input if one only spells out a default, or reaches the same file by another path.
  const same: Record<string, unknown> = { ...plainInput };
  for (const [name, schema] of Object.entries(command.shape.input.properties ?? {})) {
    if (schema["x-secret"] || (name in computed && plainInput[name] === undefined)) continue;
    if (names.includes(name) && pathsIn(name).length > 0) same[name] = pathsIn(name).map(realPath);
    else if (same[name] === undefined) same[name] = schema.default;
  }
  const others = names.filter((name) => !contents.includes(name));
  const outputs = [stateFolder, ...others.flatMap(pathsIn)].map(realPath);
  const digests: string[] = [];
  for (const given of contents.flatMap(pathsIn)) digests.push(await digestContent(given, outputs, signal));

  const relative = !declared || names.flatMap(pathsIn).some((given) => !isAbsolute(given));
  // A computed path is left out like any computed value, but may well start from the working folder.
  const computedPaths = names.filter((name) => name in computed && plainInput[name] === undefined);
  const folder = declared ? undefined : process.cwd();
  const tied = computedPaths.length > 0 ? process.cwd() : folder;
  const parts = { path, input: same, digests, folder: tied, target: binding.target };
  // Format 1 counted the value that a computed default had.
  const before = { ...same };
  for (const name of Object.keys(computed))
    before[name] ??= names.includes(name) ? pathsIn(name).map(realPath) : values[name];
  const identities = [digestJson(parts), digestJson({ path, input: before, digests, folder })] as const;
  const request = {
    parts,
    identities: binding.target === undefined ? identities : ([identities[0]] as const),
    steady: withoutComputed(computed),
  };
  return { request, folder: relative ? process.cwd() : undefined };
}
