import { failure } from "../../foundations/contract/failure.ts";
import { demand } from "./declaration-checks.ts";
import type { Branch, Command, Commands, Group, LoadedBranch, ToolSettings, TreeNode } from "./model.ts";

// Compiling `\p{L}` would cost every run half a millisecond, and a literal is expanded even when it is not used.
const UNICODE_NAME = "^[\\p{L}\\d][\\p{L}\\d_:-]*$";
const isCommandName = (word: string): boolean =>
  /^[a-z\d][\w:-]*$/i.test(word) || new RegExp(UNICODE_NAME, "u").test(word);

/** Puts commands under one word, with a summary for help. A plain object of commands does the same without one. */
export function group<Below extends Commands>(
  declaration: Omit<Group, "kind" | "commands"> & { commands: Below },
): Omit<Group, "commands"> & { readonly commands: Below } {
  const taken = Object.keys(declaration.commands);
  const fallback = declaration.default;
  demand(
    fallback === undefined || taken.includes(fallback),
    `\`default\` names "${fallback}", which is not a command.`,
  );
  for (const [word, branch] of Object.entries(declaration.commands)) {
    demand(isCommandName(word), `The command name "${word}" may hold only letters, digits, "-", "_" and ":".`);
    const declared =
      typeof branch === "function" ||
      (typeof branch === "object" && branch && typeof (branch as Group).summary !== "string");
    demand(
      declared || (branch as Group)?.kind,
      `"${word}" is not a command. Declare it with \`query\`, \`list\` or \`mutation\`.`,
    );
    for (const alias of (branch as Command).shape?.aliases ?? []) {
      demand(
        alias === word || !taken.includes(alias),
        `The alias "${alias}" of "${word}" already names another command.`,
      );
      taken.push(alias);
    }
  }
  return { kind: "group", ...declaration };
}

async function load(branch: Branch): Promise<TreeNode> {
  if (typeof branch !== "function") return loadedNode(branch) as TreeNode;
  const loaded = await branch();
  // A group has a `default` too, which names a command and is not a module's export.
  const isModule = "default" in loaded && (loaded as Group).kind !== "group";
  return load(isModule ? (loaded.default as LoadedBranch) : (loaded as LoadedBranch));
}

/** Gives nothing for a branch that is loaded lazily. */
export function loadedNode(branch: Branch): TreeNode | undefined {
  if (typeof branch === "function") return undefined;
  if (typeof (branch as TreeNode).kind === "string") return branch as TreeNode;
  return "root" in branch &&
    typeof (branch as Commands).main === "function" &&
    typeof (branch as Commands).name === "string"
    ? (branch.root as TreeNode)
    : group({ commands: branch as Commands });
}

export interface Placed {
  path: string[];
  node: TreeNode;
  /** At the root: the commands that the tool gains if it has effects. */
  operations?: Branch;
}

export function rootOf({ root, extensions }: ToolSettings): Placed {
  return { path: [], node: root, operations: extensions.operations };
}

async function declaredBelow({ path, node }: Placed): Promise<Placed[]> {
  if (node.kind === "command") return [{ path, node }];
  const below = Object.entries(node.commands).map(async ([word, branch]) =>
    declaredBelow({ path: [...path, word], node: await load(branch) }),
  );
  return [{ path, node }, ...(await Promise.all(below)).flat()];
}

/** Loads everything at and below a place. A tool with effects gains the `operations` commands at its root. */
export async function everythingBelow(place: Placed): Promise<Placed[]> {
  const all = await declaredBelow(place);
  const hasEffects = all.some(({ node }) => node.kind === "command" && node.effect !== "read");
  if (!place.operations || !hasEffects || all.some(({ path }) => path[0] === "operations")) return all;
  const node = await load(place.operations);
  return [...all, ...(await declaredBelow({ path: ["operations"], node }))];
}

/** Follows one word. Other commands are loaded only when the word is not a declared name. */
export async function follow(place: Placed, word: string): Promise<Placed | undefined> {
  const { path, node } = place;
  if (node.kind === "group" && Object.hasOwn(node.commands, word)) {
    return { path: [...path, word], node: await load(node.commands[word] as Branch) };
  }
  if (node.kind === "command" && (path.length > 0 || word !== "operations")) return undefined;
  return (await everythingBelow(place)).find(
    (other) =>
      other.path.length === path.length + 1 &&
      (other.path.at(-1) === word || (other.node.kind === "command" && other.node.shape.aliases?.includes(word))),
  );
}

export interface FoundCommand {
  path: string[];
  command: Command;
}

export async function findCommand(tool: ToolSettings, path: readonly string[]): Promise<FoundCommand> {
  let place: Placed | undefined = rootOf(tool);
  for (const word of path) place = place && (await follow(place, word));
  if (place?.node.kind === "command") return { path: place.path, command: place.node };
  throw failure("INVALID_ARGUMENTS", 'Unknown command "{name}".', { values: { name: path.join(" ") } });
}

export async function commandsBelow(place: Placed): Promise<string[]> {
  const children = (await everythingBelow(place)).filter(({ path }) => path.length === place.path.length + 1);
  return children
    .filter(({ node }) => node.kind === "group" || !node.shape.hidden)
    .map(({ path }) => path.at(-1) as string);
}
