// Finds out what the tool is, and which of its command lines can be run.
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { flagName, type ToolFlags } from "../../foundations/contract/flags.ts";
import type { CommandManifest, Manifest } from "../../foundations/contract/manifest.ts";
import { flagsOf } from "../../foundations/flags/model.ts";
import { grammarOf } from "../../foundations/flags/spellings.ts";
import { readWords, withLongStandardFlags } from "../../foundations/flags/words.ts";
import { nameOf } from "./arguments.ts";
import { SECRET_NAME } from "./environment.ts";
import type { Lab } from "./lab.ts";
import { type Fields, isObject, type Run } from "./run.ts";
import { type Example, type Setting, Subject, shared } from "./subject.ts";
import { attempt } from "./tree.ts";
import { skip, some } from "./verdict.ts";

export const NO_SUCCESS = "No example succeeded.";

export interface Target {
  setting: Setting;
  name: string;
  /** As the tool or the caller's file gave it, valid or not. */
  manifest: Fields | undefined;
  subjects: Subject[];
  /** The answer to `--describe`. */
  described(): Promise<Run>;
  /** Runs the tool with no command. */
  bare(flags: string[]): Promise<Run>;
}

const strings = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((word) => typeof word === "string");

/** The manifest in an answer, even a misshapen one: a tool that has commands must never be run as if it only read. */
export function manifestIn(document: unknown): Fields | undefined {
  const candidates = [isObject(document) ? document.data : undefined, document].filter(isObject);
  const command = candidates.find((value) => "effect" in value && "path" in value);
  const manifest = candidates.find((value) => "commands" in value && ("contract" in value || "name" in value));
  return manifest ?? (command && { commands: [command] });
}

/** The commands that can be run, with gaps filled in. An unknown effect counts as an effect. */
function usableCommands({ name, commands }: Fields): CommandManifest[] {
  return (Array.isArray(commands) ? commands : []).filter(isObject).flatMap((command) => {
    const { path, operation, input, positional, output, errors, examples } = command;
    if (!strings(path)) return [];
    return {
      ...command,
      operation: typeof operation === "string" ? operation : [name, ...path].join("."),
      input: isObject(input) && attempt(() => flagsOf(input)) ? input : {},
      positional: strings(positional) ? positional : [],
      output: isObject(output) ? output : {},
      errors: isObject(errors) ? errors : {},
      examples: (Array.isArray(examples) ? examples : []).filter((example) => strings(example?.args)),
    } as CommandManifest;
  });
}

/** If the caller's line already names a command, takes that part off and gives it back. */
function takeCommandWords(lab: Lab, name: string, commands: CommandManifest[]): string[] {
  const { words } = lab.settings.commandLine;
  const program = words.findIndex((word) => basename(word).replace(/\.\w+$/, "") === name);
  const start = words.findIndex((word, index) => {
    const starts = ({ path }: CommandManifest): boolean => path[0] === word;
    // In `uv run tool`, `run` is not the tool's.
    return index > Math.max(program, 0) && commands.some(starts) && (program >= 0 || commands.every(starts));
  });
  if (start < 0) return [];
  return words.splice(start);
}

/** Whether an example would do something else than run, or could turn a dry run off where no flag shows it. */
function unusable(args: string[], command: CommandManifest, { lab, effects }: Setting): boolean {
  const flags = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (flags.some((word) => /^--(?:help|describe|version|mcp)$/.test(word))) return true;
  if (effects || command.effect === "read") return false;
  return flags.some((word, index) => {
    if (nameOf(word) !== "input") return false;
    const file = word.includes("=") ? word.slice("--input=".length) : (flags[index + 1] ?? "");
    const text = attempt(() =>
      JSON.stringify(JSON.parse(readFileSync(resolve(lab.settings.fixture?.root ?? "", file), "utf8"))),
    );
    return text === undefined || /dry.?run/i.test(text);
  });
}

/** `x-env` is optional, so without it the usual names are tried. */
function secretVariables(name: string, commands: CommandManifest[]): string[] {
  const upper = (text: string): string => flagName(text).replace(/\W/g, "_").toUpperCase();
  return commands
    .flatMap((command) => flagsOf(command.input))
    .filter(({ schema }) => schema["x-secret"])
    .flatMap(({ property, schema }) => schema["x-env"] ?? [upper(property), upper(`${name}-${property}`)]);
}

export async function discover(setting: Setting, supplied: Manifest | undefined): Promise<Target> {
  const { lab, jsonFlag } = setting;
  let name = supplied?.name ?? lab.settings.commandLine.name;
  let commands = supplied ? usableCommands({ ...supplied }) : [];
  let typed = takeCommandWords(lab, name, commands);

  const bare = (flags: string[]): Promise<Run> => {
    const hasEffects = commands.some(({ path, effect }) => path.length === 0 && effect !== "read");
    return lab.run(name, "json", [...(hasEffects ? ["--dry-run"] : []), ...flags, ...jsonFlag], {
      watch: true,
      hasEffects,
    });
  };
  const describe = shared(() => bare(["--describe"]));
  const described = (): Promise<Run> => describe(lab);
  const manifest = supplied ? { ...supplied } : manifestIn((await described()).document);

  if (!manifest) {
    const { operation } = (await described()).envelope ?? {};
    if (typeof operation === "string") name = operation.split(".")[0] ?? name;
    return { setting, name, manifest, subjects: [new Subject(setting, name, undefined, [[]])], described, bare };
  }
  if (!supplied) {
    if (typeof manifest.name === "string") name = manifest.name;
    commands = usableCommands(manifest);
    typed = takeCommandWords(lab, name, commands);
  }

  const declared = strings(manifest.env) ? manifest.env.filter((variable) => SECRET_NAME.test(variable)) : [];
  lab.secretVariables = [...secretVariables(name, commands), ...declared];

  const subjects = commands
    .filter(({ path }) => path.every((word, index) => index >= typed.length || typed[index] === word))
    .map((command) => {
      const own = typed.slice(command.path.length);
      const examples = own.length > 0 ? [own] : command.examples.map(({ args }) => args);
      // The checker takes out flags such as --yes by their long names.
      const grammar = grammarOf(command, manifest as ToolFlags);
      const spelled = examples.map((args) => withLongStandardFlags(args, readWords(args, grammar)));
      const usable = spelled.filter((args) => !unusable(args, command, setting));
      return new Subject(setting, command.operation, command, usable);
    });
  return { setting, name, manifest, subjects, described, bare };
}

export const manifestOf = (target: Target): Fields => target.manifest ?? skip("The tool has no manifest.");

/** Every command's successful examples, those of read commands first, and slow ones last. */
async function successesOf({ subjects }: Target): Promise<[Example, ...Example[]]> {
  const sorted = subjects.toSorted((a, b) => Number(a.hasEffects) - Number(b.hasEffects));
  const successes = await Promise.all(sorted.map((subject) => subject.successes().catch(() => [])));
  const examples = successes.flat();
  const runs = await Promise.all(examples.map((example) => example.plain()));
  const ms = runs.map((run) => run.ms);
  const isSlow = (example: Example): number =>
    Number((ms[examples.indexOf(example)] ?? 0) > 1000 + 3 * Math.min(...ms));
  return some(
    examples.toSorted((a, b) => isSlow(a) - isSlow(b)),
    NO_SUCCESS,
  );
}

/** The same, for a rule about flags that only a tool with a manifest promises. */
export function contractSuccessesOf(target: Target): Promise<[Example, ...Example[]]> {
  manifestOf(target);
  return successesOf(target);
}

/** The successful example for which `measure` gives the largest number. */
export async function exampleWithMost(
  target: Target,
  measure: (example: Example) => Promise<number>,
): Promise<Example> {
  const examples = await successesOf(target);
  const amounts = await Promise.all(examples.map(measure));
  return examples[amounts.indexOf(Math.max(...amounts))] ?? examples[0];
}
