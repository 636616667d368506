import { flagsOf, STANDARD_FLAGS } from "../../foundations/contract/flags.ts";
import type { ToolSettings } from "../declaration/model.ts";
import { commandsBelow, follow, type Placed, rootOf } from "../declaration/tree.ts";
import { unknownName } from "./usage.ts";

function takesValue({ node }: Placed, word: string): boolean {
  if (node.kind !== "command") return false;
  return flagsOf(node.shape.input).some(({ name, schema, toggle }) => {
    if (schema["x-secret"]) return word === `--${name}-file`;
    const long = [name, ...(schema["x-aliases"] ?? [])].some((spelling) => word === `--${spelling}`);
    return !toggle && (long || (/^-[^-]/.test(word) && word.at(-1) === schema["x-short"]));
  });
}

/** Takes the words that name a command out of a command line. Flags may stand before and between them. */
export async function route(
  tool: ToolSettings,
  argv: readonly string[],
  values: readonly number[] = [],
): Promise<{ place: Placed; rest: string[] }> {
  let place: Placed = rootOf(tool);
  const flags: string[] = [];
  /** Where a command's name stood right after a flag. */
  const doubtful: number[] = [];
  let index = 0;
  for (; index < argv.length && argv[index] !== "--"; index++) {
    const word = argv[index] as string;
    if (place.node.kind === "command" && place.path.length > 0) break;
    const previous = argv[index - 1] ?? "";
    const standard = STANDARD_FLAGS.find((flag) => previous === `--${flag.name}` || previous === `-${flag.short}`);
    const isValue = word.startsWith("-") || standard?.value !== undefined || values.includes(index);
    const afterOwnFlag = !standard && /^-[^=]+$/.test(previous);
    const next = isValue ? undefined : await follow(place, word);
    // Until the command is known, a word after one of its own flags may be that flag's value.
    if (next && afterOwnFlag) doubtful.push(index);
    if (next) place = next;
    else if (isValue || afterOwnFlag) flags.push(word);
    else if (place.node.kind === "command") break;
    else if (word === "help") flags.push("--help");
    else {
      const commands = await commandsBelow(place);
      const listed = commands.length > 20 ? [...commands.slice(0, 20), "…"] : commands;
      throw await unknownName('Unknown command "{name}". The commands are: {commands}.', word, commands, {
        commands: listed.join(", "),
      });
    }
  }
  // In `--profile deploy status`, only the command can tell that "deploy" was the flag's value.
  const value = doubtful.find((at) => takesValue(place, argv[at - 1] as string));
  if (value !== undefined) return route(tool, argv, [...values, value]);
  return { place, rest: [...flags, ...argv.slice(index)] };
}
