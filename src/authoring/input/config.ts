import { existsSync } from "node:fs";
import type { Json } from "../../foundations/contract/envelope.ts";
import { flagName, flagsOf } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { describeTool } from "../declaration/manifest.ts";
import type { Invocation } from "../declaration/model.ts";
import { follow, type Placed, rootOf } from "../declaration/tree.ts";
import { isObject, readObject } from "./documents.ts";
import { unknownName } from "./usage.ts";

/** A key for some other command is fine, but one that no command has is a typo that would silently do nothing. */
async function checkKey(call: Invocation, place: Placed, key: string, file: string): Promise<void> {
  if (await follow(place, key)) return;
  const { commands } = await describeTool(call.tool, place);
  const inputs = commands.flatMap(({ input }) => Object.keys(input.properties ?? {}));
  if (inputs.some((property) => flagName(property) === flagName(key))) return;
  const words = commands.flatMap(({ path }) => path[place.path.length] ?? []);
  throw await unknownName(
    '{file} sets "{name}", which is neither an input nor a command.',
    key,
    [...inputs, ...words],
    { file },
  );
}

/** The config file's values for a command. A key applies to every command below it, and the deepest one wins. */
export async function readConfig(call: Invocation, command: CommandManifest): Promise<Record<string, Json>> {
  const file = call.options.config ?? (call.tool.config as string);
  if (call.options.config === undefined && !existsSync(file)) return {};
  const flags = flagsOf(command.input);
  const values = new Map<string, Json>();
  let section: Json | undefined = await readObject(call, file, file);
  let place: Placed | undefined = rootOf(call.tool);
  while (place && isObject(section)) {
    const word: string | undefined = command.path[place.path.length];
    for (const [key, value] of Object.entries(section)) {
      if (key === "$schema" || (key === word && isObject(value))) continue;
      const flag = flags.find(({ name }) => name === flagName(key));
      // Another command's section may share its name with one of this command's inputs.
      if (flag && isObject(value) && !flag.types.includes("object") && (await follow(place, key))) continue;
      if (flag) values.set(flag.property, flag.repeated && !Array.isArray(value) ? [value] : value);
      else await checkKey(call, place, key, file);
    }
    section = word === undefined ? undefined : section[word];
    place = word === undefined ? undefined : await follow(place, word);
  }
  return Object.fromEntries(values);
}
