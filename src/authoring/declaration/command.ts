import { toJsonSchema } from "../../foundations/codec/json-schema.ts";
import { BUILT_IN_ERRORS } from "../../foundations/contract/exit-codes.ts";
import { Failure, failure } from "../../foundations/contract/failure.ts";
import type { Effect, JsonSchema } from "../../foundations/contract/manifest.ts";
import { parseDuration } from "../../foundations/contract/quantities.ts";
import { movedTo } from "../../foundations/schema/tree.ts";
import type { Context } from "../run/context.ts";
import type { AnyDeclaration, Schema } from "./declaration.ts";
import { checkShape, DeclarationError, demand } from "./declaration-checks.ts";
import { markFlags, markTrusted } from "./marks.ts";
import type { Behaviour, Command, CommandShape } from "./model.ts";

function mapValues<From, To>(record: Record<string, From>, map: (value: From, key: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

export function describeSchema(schema: Schema, name: string, role: "input" | "output"): JsonSchema {
  if (!schema?.["~standard"])
    throw new DeclarationError(
      `\`${name}\` must be a valibot, zod or arktype schema, or a JSON Schema inside jsonSchema().`,
    );
  try {
    return toJsonSchema(schema, role);
  } catch (error) {
    throw new DeclarationError(`\`${name}\`: ${(error as Error).message}`);
  }
}

function markRevealed(output: JsonSchema, paths: readonly string[]): JsonSchema {
  for (const path of paths) {
    const field = path.split(".").reduce<JsonSchema | undefined>((holder, key) => holder?.properties?.[key], output);
    demand(field, `\`reveals\` names "${path}", which is not a field of the output.`);
    Object.assign(field, { "x-secret": true, "x-reveal": true });
  }
  return output;
}

function describeResult(
  declared: { output?: Schema; item?: Schema },
  reveals: readonly string[] = [],
): { output: JsonSchema; item?: JsonSchema } {
  const item = declared.item && describeSchema(declared.item, "item", "output");
  if (declared.output)
    return { output: markRevealed(describeSchema(declared.output, "output", "output"), reveals), item };
  if (!item) return { output: { type: "object", properties: {} } };
  // References point at the root of a schema, which for a page is one level above the item's own.
  const { $defs, ...items } = movedTo("#/properties/items/items", item);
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
  const { output, item } = markTrusted(describeResult(declaration, declaration.reveals), declaration.trusted ?? []);
  const earlierShapes =
    earlier &&
    mapValues(earlier, (version) =>
      describeResult(
        { output: version.output ?? declaration.output, item: version.item ?? declaration.item },
        declaration.reveals,
      ),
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

/** Gives `ctx.error` for a command that declares these errors. */
export function errorMaker(errors: CommandShape["errors"]): Context<string>["error"] {
  return (code, message, options) => {
    const kind = Object.hasOwn(errors, code) ? errors[code] : BUILT_IN_ERRORS[code as "INTERNAL"];
    if (kind) return new Failure(code, kind, message, options);
    return failure("INTERNAL", "The command used the error code {code}, which it does not declare.", {
      values: { code },
    });
  };
}

export function defineCommand(declared: object, behaviour: Behaviour): Command<never, never> {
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
