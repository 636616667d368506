import { toJsonSchema } from "../../foundations/codec/json-schema.ts";
import type { CommandManifest, Effect, JsonSchema } from "../../foundations/contract/manifest.ts";
import { parseDuration } from "../../foundations/contract/quantities.ts";
import type { View } from "../text/view.ts";
import type { Context } from "./context.ts";
import type { Declaration, FlagOptions, Schema } from "./declaration.ts";
import { checkShape, DeclarationError } from "./declaration-checks.ts";
import { markFlags, markTrusted } from "./marks.ts";
import type { Run } from "./run.ts";

/** A command's manifest before it has a place in a tool. */
export type CommandShape = Omit<CommandManifest, "path" | "operation">;

/** A declaration of any kind, with its inferred types forgotten. */
export interface AnyDeclaration extends Omit<Declaration<Schema, never, never, string>, "positional" | "flags"> {
  positional?: readonly string[];
  flags?: Record<string, FlagOptions | undefined>;
  output?: Schema;
  item?: Schema;
  started?: Schema;
  textFields?: Schema;
  key?(item: never): string;
  text?(data: never, view: View): string;
}

/** What one kind of command adds to the common way through. */
export interface Behaviour {
  effect: Effect;
  describe?(shape: CommandShape): CommandShape;
  /** `started` waits for `run.start()` or the first other event, so that it can carry the operation id. */
  holdsStart?: boolean;
  /** Gives the data for a validated input, or throws. */
  run(input: unknown, ctx: Context, run: Run): unknown;
}

export type AnyMiddleware = (ctx: Context, next: (additions?: object) => Promise<unknown>) => Promise<unknown>;

export interface Command {
  readonly kind: "command";
  readonly declaration: AnyDeclaration;
  readonly behaviour: Behaviour;
  readonly effect: Effect;
  readonly shape: CommandShape;
  /** The input properties that belong to the command's scope, and their schema. */
  readonly options?: { schema: Schema; properties: string[] };
  readonly middleware: readonly AnyMiddleware[];
}

function mapValues<From, To>(record: Record<string, From>, map: (value: From, key: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

export function describeSchema(schema: Schema, name: string, role: "input" | "output"): JsonSchema {
  if (!schema?.["~standard"]) throw new DeclarationError(`\`${name}\` must be a valibot, zod or arktype schema.`);
  try {
    return toJsonSchema(schema, role);
  } catch (error) {
    throw new DeclarationError(`\`${name}\`: ${(error as Error).message}`);
  }
}

function describeResult(declared: { output?: Schema; item?: Schema }): { output: JsonSchema; item?: JsonSchema } {
  const item = declared.item && describeSchema(declared.item, "item", "output");
  if (declared.output) return { output: describeSchema(declared.output, "output", "output"), item };
  if (!item) return { output: { type: "object", properties: {} } };
  // References point at the root of a schema, which for a page is one level above the item's own.
  const { $defs, ...items } = JSON.parse(
    JSON.stringify(item).replaceAll('"$ref":"#"', '"$ref":"#/properties/items/items"'),
  );
  const page = { type: "object", properties: { items: { type: "array", items } }, required: ["items"] };
  return { output: $defs ? { ...page, $defs } : page, item };
}

function shapeOf(declaration: AnyDeclaration, effect: Effect): CommandShape {
  const { summary, description, started, warnings, earlier, aliases, hidden, deprecated, timeout } = declaration;
  const input = declaration.input
    ? describeSchema(declaration.input, "input", "input")
    : { type: "object", properties: {} };
  const timeoutMs = timeout === undefined ? undefined : parseDuration(String(timeout));
  if (timeout !== undefined && !timeoutMs) throw new DeclarationError('`timeout` must be a time such as "30s".');
  const { output, item } = markTrusted(describeResult(declaration), declaration.trusted ?? []);
  const earlierShapes =
    earlier &&
    mapValues(earlier, (version) =>
      describeResult({ output: version.output ?? declaration.output, item: version.item ?? declaration.item }),
    );
  return {
    schemaVersion: declaration.schemaVersion ?? "1",
    summary,
    description,
    effect,
    input: markFlags(input, declaration.flags),
    positional: [...(declaration.positional ?? [])],
    output,
    item,
    started: started && describeSchema(started, "started", "output"),
    warnings: warnings && mapValues(warnings, (fields, code) => describeSchema(fields, `warnings.${code}`, "output")),
    errors: declaration.errors ?? {},
    examples: [...(declaration.examples ?? [])],
    earlier: earlierShapes,
    aliases: aliases && [...aliases],
    hidden,
    deprecated,
    timeoutMs,
  };
}

export function defineCommand(declared: object, behaviour: Behaviour): Command {
  const declaration = declared as AnyDeclaration;
  try {
    const plain = shapeOf(declaration, behaviour.effect);
    const shape = behaviour.describe?.(plain) ?? plain;
    checkShape(shape);
    return { kind: "command", declaration, behaviour, effect: behaviour.effect, shape, middleware: [] };
  } catch (error) {
    if (!(error instanceof DeclarationError)) throw error;
    throw new DeclarationError(`In the command "${declaration.summary}": ${error.message}`);
  }
}
