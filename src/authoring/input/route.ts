// Finds the command that a command line names. Flags may stand before and between its words.
import { existsSync } from "node:fs";
import { findSpelling, type Grammar, grammarOf } from "../../foundations/flags/spellings.ts";
import { readWords } from "../../foundations/flags/words.ts";
import type { ToolSettings } from "../declaration/model.ts";
import { commandsBelow, follow, type Placed, rootOf } from "../declaration/tree.ts";
import { ABOUT_FLAGS } from "./standard-options.ts";
import { unknownName } from "./usage.ts";

export interface Route {
  place: Placed;
  /** The command line without the command's words. */
  rest: string[];
}

const grammarAt = (tool: ToolSettings, { node }: Placed): Grammar =>
  grammarOf(node.kind === "command" ? node.shape : undefined, tool);

/** Whether the word after `flag` is its value. It gives nothing for a flag that the grammar lacks. */
function takesValue(grammar: Grammar, flag: string): boolean | undefined {
  const last = readWords([flag, "value"], grammar).flags.at(-1);
  return last?.spelling && last.values[0]?.index === 1;
}

async function defaultAt(place: Placed): Promise<Placed | undefined> {
  const word = place.node.kind === "group" ? place.node.default : undefined;
  const next = word === undefined ? undefined : await follow(place, word);
  return next?.node.kind === "group" ? defaultAt(next) : next;
}

async function unknownCommand(place: Placed, word: string): Promise<Error> {
  const commands = await commandsBelow(place);
  const listed = commands.length > 20 ? [...commands.slice(0, 20), "…"] : commands;
  return unknownName('Unknown command "{name}". The commands are: {commands}.', word, commands, {
    commands: listed.join(", "),
  });
}

/** Whether a word that names no command is an argument of the default one. A typo must not set off an effect. */
async function isArgument(place: Placed, word: string): Promise<boolean> {
  const node = (await defaultAt(place))?.node;
  if (node?.kind !== "command" || node.shape.positional.length === 0) return false;
  if (node.effect === "read" || existsSync(word)) return true;
  return (await import("./suggest.ts")).nearest(word, await commandsBelow(place)) === undefined;
}

/** `tool --help` asks about the tool, and not about its default command. */
function isAboutGroup(grammar: Grammar, rest: string[]): boolean {
  const { flags, positionals } = readWords(rest, grammar);
  return positionals.length === 0 && flags.some(({ spelling }) => ABOUT_FLAGS.includes(spelling?.flag.name ?? ""));
}

/** `values` are the places of the words that are known to be flags' values. */
export async function route(
  tool: ToolSettings,
  argv: readonly string[],
  values: readonly number[] = [],
): Promise<Route> {
  let place = rootOf(tool);
  const common = grammarOf({ effect: "write", list: true, input: {} }, tool);
  const flags: string[] = [];
  /**
   * Each place where a command's name followed a flag, and so may be that flag's value. `fallback` is the default
   * command there.
   */
  const doubtful: { at: number; fallback: Placed | undefined }[] = [];
  let index = 0;
  for (; index < argv.length && argv[index] !== "--"; index++) {
    const word = argv[index] as string;
    if (place.node.kind === "command" && place.path.length > 0) break;
    const previous = argv[index - 1] ?? "";
    const wantsValue = /^-[^=]+$/.test(previous) && takesValue(common, previous);
    const isValue = word.startsWith("-") || wantsValue === true || values.includes(index);
    const next = isValue ? undefined : await follow(place, word);
    // Until the command is known, a word after one of its own flags may be that flag's value.
    if (next && wantsValue === undefined) doubtful.push({ at: index, fallback: await defaultAt(place) });
    if (next) place = next;
    else if (isValue || wantsValue === undefined) flags.push(word);
    else if (place.node.kind === "command") break;
    else if (word === "help") flags.push("--help");
    else if (await isArgument(place, word)) break;
    else if (await continuesValues(tool, place, argv.slice(0, index + 1))) flags.push(word);
    else throw await unknownCommand(place, word);
  }
  const rest = [...flags, ...argv.slice(index)];
  if (place.node.kind === "group" && !isAboutGroup(common, rest)) place = (await defaultAt(place)) ?? place;

  // In `--profile deploy status`, only the command can tell that "deploy" was the flag's value.
  const value = doubtful.find(({ at, fallback }) => {
    const flag = argv[at - 1] as string;
    const grammar = grammarAt(tool, place);
    // Before the command's name, `--cache build` leaves out a value that is optional.
    if (findSpelling(grammar, flag)?.flag.types.includes("boolean")) return false;
    return takesValue(grammar, flag) ?? (fallback && takesValue(grammarAt(tool, fallback), flag));
  });
  return value ? route(tool, argv, [...values, value.at]) : { place, rest };
}

/** Whether the last word is one of several values after a flag of the default command. */
async function continuesValues(tool: ToolSettings, place: Placed, words: string[]): Promise<boolean> {
  const fallback = await defaultAt(place);
  const last = fallback && readWords(words, grammarAt(tool, fallback)).flags.at(-1);
  return last?.values.at(-1)?.index === words.length - 1;
}
