// How a tool below the level `full` is served: its reads alone, and with none of the standard flags that it lacks.
import { failure } from "../../foundations/contract/failure.ts";
import type { CommandManifest, Manifest } from "../../foundations/contract/manifest.ts";
import { flagsOf } from "../../foundations/flags/model.ts";
import { refusal } from "../client/errors.ts";
import { excerpt, printable } from "../client/results.ts";
import type { Send } from "../client/send.ts";
import { obstacleTo } from "./input-words.ts";
import { type Ask, rereadsWords } from "./level-probes.ts";

function whyNotServed(command: CommandManifest): string | undefined {
  const operation = printable(command.operation);
  if (command.effect !== "read") return `${operation} has effects, which need the level effects`;
  for (const flag of flagsOf(command.input).filter(({ required }) => required)) {
    const obstacle = obstacleTo(flag, command);
    if (obstacle) return `${operation} needs ${excerpt(flag.property)}, which no command line can give: ${obstacle}`;
  }
  return undefined;
}

/** The manifest with only the commands that can be called. Throws if there are none. */
export async function callablePart(manifest: Manifest, ask: Ask, log: (line: string) => void): Promise<Manifest> {
  const unservable = (cause: string): Error =>
    failure("INVALID_ARGUMENTS", "The tool {name} has no --input, and cannot be served: {cause}.", {
      values: { name: excerpt(manifest.name), cause },
    });
  const reasons = manifest.commands.map(whyNotServed);
  const commands = manifest.commands.filter((_, at) => reasons[at] === undefined);
  if (!commands[0]) throw unservable(reasons.join("; "));
  if (await rereadsWords(commands[0], ask)) {
    throw unservable("its command line passes through a shell, which would act on a caller's values");
  }
  for (const reason of reasons) if (reason) log(`warning: NOT_SERVED: ${reason}. Its tool has no --input.`);
  return { ...manifest, commands };
}

export function withoutLackingFlags(send: Send, { commands }: Manifest): Send {
  return async (path, input, options, sink) => {
    const command = commands.find((one) => one.path.join(" ") === path.join(" "));
    if (options.fields) throw refusal("INVALID_ARGUMENTS", "This tool cannot narrow its answer, so leave out fields.");
    const isUsual = `${options.schemaVersion}` === command?.schemaVersion;
    const plain = { ...options, schemaVersion: isUsual ? undefined : options.schemaVersion };
    // Only a command with items is sure to have events.
    return command?.item ? send(path, input, plain, sink) : send(path, input, { ...plain, onProgress: undefined });
  };
}
