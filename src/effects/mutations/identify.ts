import { basename, dirname, isAbsolute, join } from "node:path";
import { demandProperty } from "../../authoring/declaration/declaration-checks.ts";
import type { Command } from "../../authoring/declaration/model.ts";
import type { BesideSecrets } from "../../authoring/declaration/secret-inputs.ts";
import { digestJson } from "../../foundations/codec/digest.ts";
import type { JsonSchema } from "../../foundations/contract/manifest.ts";
import { holdsMark } from "../../foundations/schema/marks.ts";
import type { OperationRequest } from "../operations/header.ts";
import { digestContent, realPath } from "../operations/identity.ts";
import type { Binding } from "./binding.ts";
import { computedDefaults, withoutComputed } from "./computed.ts";

export interface CommandCall {
  path: readonly string[];
  command: Command;
  /** The input as the caller gave it. */
  plainInput: Record<string, unknown>;
  besideSecrets: BesideSecrets;
  /** The input as the schema parsed it. */
  input: unknown;
}

/** A link counts as itself, because the command may be the one that makes or removes it. */
const ownPlace = (path: string): string => join(realPath(dirname(path)), basename(path));

/** The inputs that are marked as paths, unless another input may lead to files in a way that cannot be compared. */
function markedPaths(input: JsonSchema): string[] {
  const properties = Object.entries(input.properties ?? {});
  const isOpaque = (schema: JsonSchema): boolean =>
    !schema["x-path"] && (holdsMark(schema, input, "x-path") || holdsMark(schema, input, "x-command"));
  if (properties.some(([, schema]) => isOpaque(schema))) return [];
  return properties.filter(([, schema]) => schema["x-path"] && !schema["x-secret"]).map(([name]) => name);
}

/** Works out the input that an operation id is bound to, and whether the steps depend on the working folder. */
export async function identify(
  { path, command, plainInput, besideSecrets, input }: CommandCall,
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
  const computed = computedDefaults(command.shape.input, plainInput, values);
  const pathsIn = (name: string): string[] => [values[name]].flat().filter((value) => typeof value === "string");
  const isComputed = (name: string): boolean => name in computed && plainInput[name] === undefined;

  /** The parts of the call's identity when `paths` lists these inputs, and what format 1 had in their place. */
  function partsWith(listed: readonly string[] | undefined, placeOf: (path: string) => string = realPath) {
    const names = [...(listed ?? []), ...contents];
    // Two calls have the same input if one only spells out a default, or reaches the same file by another path.
    const same: Record<string, unknown> = { ...plainInput };
    for (const [name, schema] of Object.entries(command.shape.input.properties ?? {})) {
      if (schema["x-secret"] || isComputed(name)) continue;
      if (names.includes(name) && pathsIn(name).length > 0) same[name] = pathsIn(name).map(placeOf);
      else if (same[name] === undefined) same[name] = schema.default;
    }
    const folder = listed ? undefined : process.cwd();
    // A computed path is left out like any computed value, but may well start from the working folder.
    const tied = names.some(isComputed) ? process.cwd() : folder;
    // Format 1 counted the value that a computed default had.
    const before = { ...same };
    for (const name of Object.keys(computed))
      before[name] ??= names.includes(name) ? pathsIn(name).map(realPath) : values[name];
    return {
      parts: { path, input: same, besideSecrets, digests, folder: tied, target: binding.target },
      inFormat1: { path, input: before, digests, folder },
    };
  }

  const others = (declared ?? []).filter((name) => !contents.includes(name));
  const outputs = [stateFolder, ...others.flatMap(pathsIn)].map(realPath);
  const digests: string[] = [];
  for (const given of contents.flatMap(pathsIn)) digests.push(await digestContent(given, outputs, signal));

  const marked = declared ? [] : markedPaths(command.shape.input).filter((name) => pathsIn(name).length > 0);
  const asDeclared = partsWith(declared);
  const { parts } = marked.length > 0 ? partsWith(marked, ownPlace) : asDeclared;
  // A stored operation may have named what a link leads to, or come from before marks counted, or from format 1.
  const earlier = [
    ...(marked.length > 0 ? [partsWith(marked).parts, asDeclared.parts] : []),
    ...(binding.target === undefined ? [asDeclared.inFormat1] : []),
  ];
  const identities = [digestJson(parts), ...earlier.map((one) => digestJson(one))] as const;
  // Only a command's own list says that its steps use nothing else in the working folder.
  const relative = !declared || [...declared, ...contents].flatMap(pathsIn).some((given) => !isAbsolute(given));
  const request = { parts, identities, steady: withoutComputed(computed) };
  return { request, folder: relative ? process.cwd() : undefined };
}
