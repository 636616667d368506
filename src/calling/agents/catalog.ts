import { createHash } from "node:crypto";
import { failure } from "../../foundations/contract/failure.ts";
import type { CommandManifest, JsonSchema, Manifest } from "../../foundations/contract/manifest.ts";
import { holdsMark } from "../../foundations/schema/marks.ts";
import { inputSchemaOf, type ObjectSchema, outputSchemaOf } from "./schemas.ts";
import { authored, named, sentence } from "./text.ts";

/** One tool, as a model's host is told of it. */
export interface Definition {
  name: string;
  description: string;
  inputSchema: ObjectSchema;
  outputSchema?: JsonSchema & { type: "object" };
  annotations: { readOnlyHint: boolean; destructiveHint?: boolean; idempotentHint?: boolean; openWorldHint?: boolean };
}

/** A command that a model may call. */
export interface Entry {
  name: string;
  command: CommandManifest;
  inputSchema: ObjectSchema;
  /** The operator has approved its plans in advance. */
  allowed: boolean;
}

/** The strictest hosts take at most 64 letters, digits, underscores and hyphens. */
export function toolName(words: string, taken: { has(name: string): boolean } = new Set()): string {
  const name = words.replace(/[^\w-]/g, "_");
  if (name.length <= 64 && !taken.has(name)) return name;
  return `${name.slice(0, 55)}_${createHash("sha256").update(words).digest("hex").slice(0, 8)}`;
}

/** A command that takes a command line would let a model run anything, so it is left out with the hidden ones. */
const isOffered = ({ hidden, input }: CommandManifest): boolean => !hidden && !holdsMark(input, input, "x-command");

export function entriesOf(manifest: Manifest, allow: readonly string[]): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  const commands = manifest.commands.filter(isOffered);
  for (const command of commands) {
    const name = toolName(command.operation, entries);
    entries.set(name, {
      name,
      command,
      inputSchema: inputSchemaOf(command),
      allowed: allow.includes(command.operation),
    });
  }
  const effects = commands.filter(({ effect }) => effect !== "read").map(({ operation }) => operation);
  const unknown = allow.find((name) => !commands.some(({ operation }) => operation === name));
  if (unknown === undefined) return entries;
  throw failure("INVALID_ARGUMENTS", "There is no operation {name} to allow. Those with effects are: {operations}.", {
    values: { name: named(unknown), operations: effects.join(", ") || "none" },
  });
}

export function descriptionOf({ command, allowed }: Entry): string {
  const { summary, description, deprecated, effect, list } = command;
  const notes = [
    deprecated && `Deprecated: ${deprecated}`,
    list && "For the next page, pass nextCursor as cursor",
    effect !== "read" && (allowed ? "Applies at once" : "Returns its plan, and applies it only if a person approves"),
  ];
  return [summary, description, ...notes].flatMap((text) => (text ? sentence(authored(text)) : [])).join(" ");
}

/** `openWorldHint` keeps its wary default, because a manifest does not say what a command can reach. */
export const annotationsOf = (effects: CommandManifest["effect"][]): Definition["annotations"] => {
  const readOnly = effects.every((effect) => effect === "read");
  return { readOnlyHint: readOnly, destructiveHint: effects.includes("destructive"), idempotentHint: readOnly };
};

export function definitionOf(entry: Entry): Definition {
  const { name, command, inputSchema } = entry;
  return {
    name,
    description: descriptionOf(entry),
    inputSchema,
    outputSchema: outputSchemaOf(command.output),
    annotations: annotationsOf([command.effect]),
  };
}
