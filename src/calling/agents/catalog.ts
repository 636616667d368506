import { createHash } from "node:crypto";
import type { CommandManifest, JsonSchema } from "../../foundations/contract/manifest.ts";
import type { Offer } from "../gateway/backend.ts";
import type { Desk } from "../gateway/desk.ts";
import { inputSchemaOf, type ObjectSchema } from "./schemas.ts";
import { outputSchemaOf } from "./structured.ts";
import { authored, sentence } from "./text.ts";

/** One tool, as a model's host is told of it. */
export interface Definition {
  name: string;
  description: string;
  inputSchema: ObjectSchema;
  outputSchema?: JsonSchema & { type: "object" };
  annotations: { readOnlyHint: boolean; destructiveHint?: boolean; idempotentHint?: boolean; openWorldHint?: boolean };
}

/** A command that a model may call. */
export interface Listing {
  name: string;
  offer: Offer;
  command: CommandManifest;
  readonly inputSchema: ObjectSchema;
  /** The operator has approved all its plans in advance. */
  allowed: boolean;
}

/** The strictest hosts take at most 64 letters, digits, underscores and hyphens. */
export function toolName(words: string, taken: { has(name: string): boolean } = new Set()): string {
  const name = words.replace(/[^\w-]/g, "_");
  if (name.length <= 64 && !taken.has(name)) return name;
  return `${name.slice(0, 55)}_${createHash("sha256").update(words).digest("hex").slice(0, 8)}`;
}

export function listingsOf({ offers, policy }: Desk): Map<string, Listing> {
  const listings = new Map<string, Listing>();
  for (const offer of offers) {
    const { command } = offer;
    const name = toolName(command.operation, listings);
    let inputSchema: ObjectSchema | undefined;
    listings.set(name, {
      name,
      offer,
      command,
      allowed: policy.allows(command.operation),
      // A session uses few of a large tool's commands.
      get inputSchema() {
        inputSchema ??= inputSchemaOf(command);
        return inputSchema;
      },
    });
  }
  return listings;
}

export function descriptionOf({ command, allowed }: Listing): string {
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

export function definitionOf(listing: Listing, structured: boolean): Definition {
  const { name, command, inputSchema } = listing;
  return {
    name,
    description: descriptionOf(listing),
    inputSchema,
    ...(structured && { outputSchema: outputSchemaOf(command.output) }),
    annotations: annotationsOf([command.effect]),
  };
}
