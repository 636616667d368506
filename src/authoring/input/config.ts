// What config files say to one command. A key applies to the commands below it, and the deepest one wins.
import { dirname, isAbsolute, join } from "node:path";
import type { Json } from "../../foundations/contract/envelope.ts";
import { type Flag, flagName } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { flagsOf } from "../../foundations/flags/model.ts";
import { isObject } from "../../foundations/schema/keywords.ts";
import type { Command, Invocation } from "../declaration/model.ts";
import { everythingBelow, findCommand, follow, type Placed, rootOf } from "../declaration/tree.ts";
import { type ConfigFile, configFiles } from "./config-files.ts";
import { readObject } from "./documents.ts";
import type { Layer } from "./layers.ts";
import { mapPaths } from "./paths.ts";
import { givenTwice, unknownName, usageError } from "./usage.ts";

export interface ConfigLayer extends Layer {
  /** Warnings about keys that were not applied, because a command with effects reads only its own section. */
  ignored: { property: string; code: string; message: string }[];
}

/** A key is an input's name or its flag, in camel case or with dashes. */
function flagForKey({ shape }: Command, key: string): Flag | undefined {
  const flags = flagsOf(shape.input);
  const wanted = flagName(key);
  return (
    flags.find(({ property }) => flagName(property) === wanted) ?? flags.find(({ name }) => flagName(name) === wanted)
  );
}

/** A value that was meant for one command must never become the target of another's effect. */
const inherits = (command: Command, { property }: Flag): boolean =>
  command.effect === "read" || (command.options?.properties.includes(property) ?? false);

async function commandsAt(place: Placed): Promise<Command[]> {
  return (await everythingBelow(place)).flatMap(({ node }) => (node.kind === "command" ? node : []));
}

const sectionsAt = ({ node }: Placed): string[] => (node.kind === "group" ? Object.keys(node.commands) : []);

/** A key for some other command is fine, but one that no command has is a typo that would silently do nothing. */
async function checkKey(place: Placed, key: string, file: string): Promise<void> {
  const commands = await commandsAt(place);
  if (commands.some((command) => flagForKey(command, key))) return;
  const inputs = commands.flatMap(({ shape }) => Object.keys(shape.input.properties ?? {}));
  const names = [...inputs, ...sectionsAt(place)].filter((name) => name !== key);
  throw await unknownName('{file} sets "{name}", which is neither an input nor a command.', key, names, { file });
}

async function isInheritedByAny(place: Placed, key: string): Promise<boolean> {
  return (await commandsAt(place)).some((command) => {
    const flag = flagForKey(command, key);
    return flag && inherits(command, flag);
  });
}

/** A relative path starts at its file's folder, so that it means the same from any working folder. */
function readSetting(value: Json, flag: Flag, file: string): unknown {
  const whole = flag.repeated && value !== null && !Array.isArray(value) ? [value] : value;
  const folder = dirname(file);
  const isFixed = (path: string): boolean =>
    folder === "." || isAbsolute(path) || /^(?:~|-?$|[a-z][\w+.-]+:)/i.test(path);
  return mapPaths(whole, flag, (path) => (isFixed(path) ? path : join(folder, path)));
}

async function readConfig(call: Invocation, path: string[], { path: file, isFound }: ConfigFile): Promise<ConfigLayer> {
  const { command } = await findCommand(call.tool, path);
  const values = new Map<string, unknown>();
  const ignored: ConfigLayer["ignored"] = [];
  let section: unknown = await readObject(call, file, file);
  let place: Placed | undefined = rootOf(call.tool);
  while (place && isObject(section)) {
    const word: string | undefined = path[place.path.length];
    const seen = new Set<Flag>();
    for (const [key, value] of Object.entries(section)) {
      const isSection =
        isObject(value) && (sectionsAt(place).includes(key) || (key === "operations" && place.operations));
      if (key === "$schema" || isSection) continue;
      const flag = flagForKey(command, key);
      if (!flag) await checkKey(place, key, file);
      else if (seen.has(flag)) throw givenTwice(`${file}: ${flag.property}`);
      else if (word === undefined || inherits(command, flag))
        values.set(flag.property, readSetting(value as Json, flag, file));
      else {
        const message =
          '{file} sets "{name}" outside the section of "{command}", where a command with effects does not look.';
        const names = { file, name: key, command: path.join(" ") };
        if (!(await isInheritedByAny(place, key))) throw usageError(message, names, "Move the key into that section.");
        ignored.push({ property: flag.property, code: "CONFIG_IGNORED", message: call.translate(message, names) });
      }
      if (flag) seen.add(flag);
    }
    section = word === undefined ? undefined : section[word];
    place = word === undefined ? undefined : await follow(place, word);
  }
  const origin = ({ property }: Flag): string => `${file}: ${property}`;
  const source = isFound ? "folder" : "config";
  return { values: Object.fromEntries(values), source, origin, foundFile: isFound ? file : undefined, ignored };
}

/** One layer for each file, the strongest first. */
export async function readConfigs(call: Invocation, command: CommandManifest): Promise<ConfigLayer[]> {
  const layers: ConfigLayer[] = [];
  for (const file of configFiles(call)) layers.push(await readConfig(call, command.path, file));
  return layers;
}
