// Finds a manifest's commands in a command line whose first words may be an interpreter, its flags and a script.
import type { CommandManifest, Manifest } from "../../foundations/contract/manifest.ts";
import { beforeDoubleDash } from "./argv.ts";

/** The command that `argv` selects. A word that follows a flag may be its value, so any other word counts first. */
export function commandIn(argv: readonly string[], { commands }: Manifest): CommandManifest | undefined {
  const words = beforeDoubleDash(argv);
  const startsAt = ({ path, aliases = [] }: CommandManifest, at: number): boolean =>
    path.length > 0 &&
    path.every((word, index) => {
      const given = words[at + index] ?? "";
      return given === word || (index === path.length - 1 && aliases.includes(given));
    });
  const longestFirst = commands.toSorted((a, b) => b.path.length - a.path.length);
  const places = [...words.keys()].slice(1);
  const followsFlag = (at: number): number => Number(/^-[^=]*$/.test(words[at - 1] ?? ""));
  for (const at of places.sort((a, b) => followsFlag(a) - followsFlag(b))) {
    const command = longestFirst.find((one) => startsAt(one, at));
    if (command) return command;
  }
  // A default command runs when the last word of its path is left out.
  const shortened = (one: CommandManifest): CommandManifest => ({ ...one, path: one.path.slice(0, -1), aliases: [] });
  const isImplied = (one: CommandManifest): boolean =>
    one.path.length === 1 || places.some((at) => startsAt(shortened(one), at));
  return longestFirst.find((one) => one.path.length === 0 || (one.default && isImplied(one)));
}

/** After a command's name, `--describe` gives only that part of the manifest. This is the name, if `argv` has it. */
export function describedPart(argv: readonly string[], { name, commands }: Manifest): string | undefined {
  const word = commands[0]?.path[0];
  // In `npx backup` and `python3 -m backup`, the word names the tool.
  if (word === undefined || word === name || commands.some(({ path }) => path[0] !== word)) return undefined;
  const at = argv.indexOf(word, 1);
  return at > 0 && !argv[at - 1]?.startsWith("-") ? word : undefined;
}
