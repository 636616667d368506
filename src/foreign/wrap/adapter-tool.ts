import { REACH } from "../../foundations/contract/reach.ts";
import { type Command, type Tool, tool } from "../../index.ts";
import type { Description } from "../description/read.ts";
import type { Adapter, AdapterCommand } from "./adapter.ts";
import { Place } from "./place.ts";
import { Program } from "./program.ts";
import { readOf } from "./reads.ts";

/** The keys that only one kind of command has a use for. */
const KEYS = {
  read: ["parse", "select", "gather", "item", "output"],
  previewed: ["root", "omit"],
  planned: ["plan", "writes"],
} as const;

function requireFittingKeys(command: AdapterCommand, place: Place): void {
  const kind = (command.effect ?? "read") === "read" ? "read" : command.plan ? "planned" : "previewed";
  const others = Object.entries(KEYS).flatMap(([name, keys]) => (name === kind ? [] : keys));
  const key = others.find((other) => other in command);
  if (key && kind === "read") {
    throw place.at(key).mistake("{place}: {key} needs effect: write or destructive.", { key });
  }
  if (key) throw place.at(key).mistake("{place}: this kind of effect takes no {key}.", { key });
  if (command.item && (command.output ?? command.gather)) {
    throw place.at("item").mistake("{place}: give item for a list or output for one document, and not both.");
  }
}

async function commandOf(adapter: Adapter, name: string, root: Place): Promise<Command> {
  const command = adapter.commands[name] as AdapterCommand;
  requireFittingKeys(command, root.at("commands", name));
  const program = new Program(adapter, name, root);
  if ((command.effect ?? "read") === "read") return readOf(program);
  if (command.plan) return (await import("./planned.ts")).plannedOf(program, command.plan);
  return (await import("./previewed.ts")).previewedOf(program);
}

/** A client passes on only the variables that a manifest names. */
function variablesOf(adapter: Adapter): string[] {
  const parts = [adapter, ...Object.values(adapter.commands)];
  const fromGateway = parts.some(({ reach }) => reach) ? [REACH.hidden, REACH.roots] : [REACH.hidden];
  return [...new Set([...parts.flatMap(({ pass = [] }) => pass), ...fromGateway])];
}

/** A command is compiled when it is first used. */
export function adapterTool(description: Description & { value: Adapter }): Promise<Tool> {
  const adapter = description.value;
  const root = new Place(description);
  const commands = Object.keys(adapter.commands).map((name) => {
    let command: Promise<Command> | undefined;
    return [name, () => (command ??= root.naming(() => commandOf(adapter, name, root)))];
  });
  const { name, summary } = adapter;
  const identity = { name, summary, version: root.at("version").text(adapter.version), env: variablesOf(adapter) };
  return root.naming(() =>
    root.at("commands").attempt(() => tool({ ...identity, commands: Object.fromEntries(commands) })),
  );
}
