import type { Command } from "./command.ts";
import { demand } from "./declaration-checks.ts";

/** A command, several under one word, another tool, or a function that loads one of them when it is needed. */
export type Entry = Loaded | (() => Promise<Loaded | { default: Loaded }>);
type Loaded = Command | Group | Commands | { readonly root: Command | Group };

export interface Commands {
  readonly [word: string]: Entry;
}

export interface Group {
  readonly kind: "group";
  readonly summary?: string;
  readonly commands: Commands;
}

export type TreeNode = Command | Group;

// Compiling `\p{L}` would cost every run half a millisecond, and a literal is expanded even when it is not used.
const UNICODE_NAME = "^[\\p{L}\\d][\\p{L}\\d_:-]*$";
const isCommandName = (word: string): boolean =>
  /^[a-z\d][\w:-]*$/i.test(word) || new RegExp(UNICODE_NAME, "u").test(word);

/** Puts commands under one word, with a summary for help. A plain object of commands does the same without one. */
export function group(declaration: { summary?: string; commands: Commands }): Group {
  const taken = Object.keys(declaration.commands);
  for (const [word, entry] of Object.entries(declaration.commands)) {
    demand(isCommandName(word), `The command name "${word}" may hold only letters, digits, "-", "_" and ":".`);
    const declared =
      typeof entry === "function" ||
      (typeof entry === "object" && entry && typeof (entry as Group).summary !== "string");
    demand(
      declared || (entry as Group)?.kind,
      `"${word}" is not a command. Declare it with \`query\`, \`list\` or \`mutation\`.`,
    );
    for (const alias of (entry as Command).shape?.aliases ?? []) {
      demand(
        alias === word || !taken.includes(alias),
        `The alias "${alias}" of "${word}" already names another command.`,
      );
      taken.push(alias);
    }
  }
  return { kind: "group", ...declaration };
}

async function load(entry: Entry): Promise<TreeNode> {
  if (typeof entry !== "function") return loadedNode(entry) as TreeNode;
  const loaded = await entry();
  return load("default" in loaded ? (loaded.default as Loaded) : loaded);
}

/** Gives nothing for an entry that is loaded lazily. */
export function loadedNode(entry: Entry): TreeNode | undefined {
  if (typeof entry === "function") return undefined;
  if (typeof (entry as TreeNode).kind === "string") return entry as TreeNode;
  return "root" in entry &&
    typeof (entry as Commands).main === "function" &&
    typeof (entry as Commands).name === "string"
    ? (entry.root as TreeNode)
    : group({ commands: entry as Commands });
}

export interface Placed {
  path: string[];
  node: TreeNode;
}

async function declaredBelow({ path, node }: Placed): Promise<Placed[]> {
  if (node.kind === "command") return [{ path, node }];
  const below = Object.entries(node.commands).map(async ([word, entry]) =>
    declaredBelow({ path: [...path, word], node: await load(entry) }),
  );
  return [{ path, node }, ...(await Promise.all(below)).flat()];
}

/** Loads everything at and below a place. A tool with effects gains the `operations` commands at its root. */
export async function everythingBelow(place: Placed): Promise<Placed[]> {
  const all = await declaredBelow(place);
  const hasEffects = all.some(({ node }) => node.kind === "command" && node.effect !== "read");
  if (place.path.length > 0 || !hasEffects || all.some(({ path }) => path[0] === "operations")) return all;
  const node = await load(() => import("../../effects/mutations/operations-commands.ts"));
  return [...all, ...(await declaredBelow({ path: ["operations"], node }))];
}

/** Follows one word. Other commands are loaded only when the word is not a declared name. */
export async function follow(place: Placed, word: string): Promise<Placed | undefined> {
  const { path, node } = place;
  if (node.kind === "group" && Object.hasOwn(node.commands, word)) {
    return { path: [...path, word], node: await load(node.commands[word] as Entry) };
  }
  if (node.kind === "command" && (path.length > 0 || word !== "operations")) return undefined;
  return (await everythingBelow(place)).find(
    (other) =>
      other.path.length === path.length + 1 &&
      (other.path.at(-1) === word || (other.node.kind === "command" && other.node.shape.aliases?.includes(word))),
  );
}
