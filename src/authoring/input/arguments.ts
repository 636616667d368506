import { type Flag, flagsOf, standardFlagsOf } from "../../foundations/contract/flags.ts";
import type { CommandManifest, JsonSchema } from "../../foundations/contract/manifest.ts";
import type { ToolSettings } from "../declaration/model.ts";
import type { RunOptions } from "../run/options.ts";
import { readOptions } from "./standard-options.ts";
import { unknownName, usageError } from "./usage.ts";
import { looksLikeNumber, readBoolean, readValue } from "./values.ts";

/** The flags that ask about the tool instead of running it. */
export interface About {
  help?: boolean;
  version?: boolean;
  describe?: boolean;
  llms?: boolean;
  completions?: "bash" | "zsh" | "fish";
}

/** A secret that is still in the file that `--NAME-file` named. */
export class SecretFile {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }
}

/** What one spelling on the command line sets. */
interface Target extends Pick<Flag, "toggle" | "repeated" | "types" | "choices"> {
  values: Map<string, unknown>;
  key: string;
  short?: string | undefined;
  negated?: boolean;
  hidden?: boolean | undefined;
  schema?: JsonSchema;
  secret?: Flag | undefined;
}

function targetsOf(
  tool: ToolSettings,
  command: CommandManifest | undefined,
  own: Map<string, unknown>,
  standard: Map<string, unknown>,
): Map<string, Target> {
  const targets = new Map<string, Target>();
  for (const flag of flagsOf(command?.input ?? {})) {
    const { schema, name } = flag;
    const target = { ...flag, values: own, key: flag.property, hidden: schema["x-hidden"] };
    if (schema["x-secret"]) {
      targets.set(name, { ...target, toggle: false, hidden: true, secret: flag });
      targets.set(`${name}-file`, { ...target, toggle: false, repeated: false, types: ["secret file"] });
      continue;
    }
    for (const spelling of [name, ...(schema["x-aliases"] ?? [])]) {
      targets.set(spelling, { ...target, short: spelling === name ? schema["x-short"] : undefined });
      const opposite = `no-${spelling}`;
      if (flag.toggle && !targets.has(opposite)) targets.set(opposite, { ...target, negated: true });
    }
  }
  for (const { name, short, value, choices } of standardFlagsOf(command, tool.config !== undefined)) {
    targets.set(name, {
      values: standard,
      key: name,
      short,
      toggle: !value,
      repeated: false,
      types: ["string"],
      choices,
    });
  }
  return targets;
}

function store({ values, key, repeated }: Target, value: unknown, label: string): void {
  const earlier = values.get(key);
  if (repeated && earlier) (earlier as unknown[]).push(value);
  else if (repeated) values.set(key, [value]);
  else if (earlier === undefined || earlier === value) values.set(key, value);
  // Letting the last one win would let an appended word switch off a safety flag.
  else throw usageError("{flag} is given more than once, with different values.", { flag: label });
}

/** Each value of a tuple has a type of its own. */
function forNextValue(target: Target): Target {
  const taken = (target.values.get(target.key) as unknown[] | undefined)?.length ?? 0;
  const item = (target.schema?.prefixItems as JsonSchema[] | undefined)?.[taken];
  if (typeof item !== "object" || target.types[0] === "secret file") return target;
  const { types, choices } = flagsOf({ properties: { item } })[0] as Flag;
  return { ...target, types, choices };
}

async function readFlag(
  target: Target,
  label: string,
  text: string | undefined,
  inline: boolean | undefined,
): Promise<unknown> {
  if (target.secret) {
    const values = { flag: label, variable: target.secret.schema["x-env"] ?? "" };
    throw usageError(
      "{flag} is a secret, and other users can read a command line.",
      values,
      "Set {variable}, or use {flag}-file.",
    );
  }
  if (target.toggle) {
    if (text !== undefined && target.negated) throw usageError("{flag} takes no value.", { flag: label });
    return text === undefined ? !target.negated : readBoolean(text, label);
  }
  const negativeNumber =
    text && looksLikeNumber(text) && target.types.some((type) => type === "number" || type === "integer");
  if (text === undefined || (!inline && /^-./s.test(text) && !negativeNumber)) {
    throw usageError("{flag} needs a value.", { flag: label }, "If the value starts with a dash, write {flag}=VALUE.");
  }
  if (target.types[0] === "secret file") return new SecretFile(text);
  const choices = target.choices?.map(String);
  if (choices && !choices.includes(text)) {
    throw await unknownName('{flag} cannot be "{name}". It is one of: {choices}.', text, choices, {
      flag: label,
      choices: choices.join(", "),
    });
  }
  return readValue(text, target, label);
}

async function placePositionals(
  command: CommandManifest | undefined,
  words: string[],
  terminatorAt: number,
  own: Map<string, unknown>,
): Promise<void> {
  const flags = flagsOf(command?.input ?? {});
  const open = (command?.positional ?? []).map((name) => flags.find((flag) => flag.property === name) as Flag);
  for (const [index, word] of words.entries()) {
    const last = open.at(-1);
    const isCommandLine = last?.schema["x-command"] && index >= terminatorAt;
    const flag = isCommandLine ? last : (open[index] ?? (last?.repeated ? last : undefined));
    if (!flag) throw usageError('Unexpected argument "{value}".', { value: word }, "See --help.");
    const target = { ...flag, values: own, key: flag.property };
    const label = `<${flag.name}>`;
    store(target, await readFlag(forNextValue(target), label, word, true), label);
  }
}

/** Reads a command line, without the command's own words, into the run's options and the command's input. */
export async function parseArguments(
  tool: ToolSettings,
  command: CommandManifest | undefined,
  args: string[],
): Promise<{ given: Record<string, unknown>; about: About; options: Partial<RunOptions> }> {
  const [own, standard] = [new Map<string, unknown>(), new Map<string, unknown>()];
  const targets = targetsOf(tool, command, own, standard);
  const options = Object.fromEntries(
    [...targets].map(([name, { toggle, short }]) => [
      name,
      { type: toggle ? "boolean" : "string", ...(short && { short }) } as const,
    ]),
  );
  // Strict mode would stop at the first problem with a message of its own; the tokens let us give ours.
  const { tokens } = process.getBuiltinModule("node:util").parseArgs({ args, options, strict: false, tokens: true });
  const positionals: string[] = [];
  let numberAt = -1;
  let terminatorAt = Number.POSITIVE_INFINITY;
  for (const token of tokens) {
    if (token.kind === "option-terminator") terminatorAt = positionals.length;
    if (token.kind === "positional") positionals.push(token.value);
    if (token.kind !== "option" || token.index === numberAt) continue;
    const word = args[token.index] ?? "";
    if (/^-[\d.]/.test(word) && looksLikeNumber(word)) {
      numberAt = token.index;
      positionals.push(word);
      continue;
    }
    const isLong = token.rawName.startsWith("--");
    const target = isLong || options[token.name]?.short ? targets.get(token.name) : undefined;
    if (!target) {
      const known = [...targets].filter(([, { hidden, negated }]) => !hidden && !negated).map(([name]) => `--${name}`);
      throw await unknownName("Unknown flag {name}.", token.rawName, known);
    }
    const next = args[token.index + 1] ?? "";
    // Read as a flag and an argument, `--yes false` would mean the opposite of what it says.
    if (target.toggle && !target.negated && word === token.rawName && word !== "--json" && /^false$/i.test(next)) {
      throw usageError(
        '{flag} takes no separate value, so "{value}" is unclear.',
        { flag: word, value: next },
        "Write {flag}={value}, or put the argument after --.",
      );
    }
    const text = !isLong && token.inlineValue ? token.value?.replace(/^=/, "") : token.value;
    store(target, await readFlag(forNextValue(target), token.rawName, text, token.inlineValue), token.rawName);
  }
  await placePositionals(command, positionals, terminatorAt, own);
  // The standard flag has the spelling that turns off an input called `color`.
  const color = targets.get("color");
  if (color?.toggle && standard.get("no-color")) store(color, false, "--color");

  if (standard.get("json") && (standard.get("format") ?? "json") !== "json") {
    throw usageError("{first} and {second} cannot be used together.", {
      first: "--json",
      second: `--format ${standard.get("format")}`,
    });
  }
  const about = Object.fromEntries(
    ["help", "version", "describe", "llms", "completions"].map((name) => [name, standard.get(name)]),
  );
  return { given: Object.fromEntries(own), about, options: readOptions(standard) };
}
