import { existsSync } from "node:fs";
import type { Json } from "../../foundations/contract/envelope.ts";
import { flagName, flagsOf } from "../../foundations/contract/flags.ts";
import type { CommandManifest } from "../../foundations/contract/manifest.ts";
import { describeTool } from "../tool/manifest.ts";
import type { Run } from "../tool/run.ts";
import { follow, type Placed } from "../tool/tree.ts";
import { isObject, readObject } from "./documents.ts";
import { unknownName } from "./usage.ts";

/** A key for some other command is fine, but one that no command has is a typo that would silently do nothing. */
async function checkKey(run: Run, place: Placed, key: string, file: string): Promise<void> {
  if (await follow(place, key)) return;
  const { commands } = await describeTool(run.tool, place);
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
export async function readConfig(run: Run, command: CommandManifest): Promise<Record<string, Json>> {
  const file = run.options.config ?? (run.tool.config as string);
  if (run.options.config === undefined && !existsSync(file)) return {};
  const flags = flagsOf(command.input);
  const values = new Map<string, Json>();
  let section: Json | undefined = await readObject(run, file, file);
  let place: Placed | undefined = { path: [], node: run.tool.root };
  while (place && isObject(section)) {
    const word: string | undefined = command.path[place.path.length];
    for (const [key, value] of Object.entries(section)) {
      if (key === "$schema" || (key === word && isObject(value))) continue;
      const flag = flags.find(({ name }) => name === flagName(key));
      // Another command's section may share its name with one of this command's inputs.
      if (flag && isObject(value) && !flag.types.includes("object") && (await follow(place, key))) continue;
      if (flag) values.set(flag.property, flag.repeated && !Array.isArray(value) ? [value] : value);
      else await checkKey(run, place, key, file);
    }
    section = word === undefined ? undefined : section[word];
    place = word === undefined ? undefined : await follow(place, word);
  }
  return Object.fromEntries(values);
}
