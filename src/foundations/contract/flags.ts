import { fixedValues } from "../schema/keywords.ts";
import { alternatives } from "../schema/parts.ts";
import type { CommandManifest, JsonSchema } from "./manifest.ts";

/** Input property `dryRun` is flag `--dry-run`. */
export function flagName(property: string): string {
  return property
    .replace(/([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3-$2$4")
    .replaceAll("_", "-")
    .toLowerCase();
}

export { alternatives };

const jsonType = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** How one input property is spelled and read on a command line. */
export interface Flag {
  property: string;
  /** Without its dashes. A secret has no flag of this name, only `--NAME-file`. */
  name: string;
  schema: JsonSchema;
  required: boolean;
  /** The property is an array, and each use of the flag adds one value. */
  repeated: boolean;
  /** The JSON types that one value may have, without `null`. Empty when anything goes. */
  types: string[];
  choices: unknown[] | undefined;
  /** It takes no value, and `--no-NAME` turns it off. */
  toggle: boolean;
}

const knownFlags = new WeakMap<JsonSchema, readonly Flag[]>();

export function flagsOf(input: JsonSchema): readonly Flag[] {
  const flags = knownFlags.get(input) ?? readFlags(input);
  knownFlags.set(input, flags);
  return flags;
}

function readFlags(input: JsonSchema): Flag[] {
  const withoutNull = (schema: JsonSchema | boolean | undefined): JsonSchema[] =>
    alternatives(schema, input).filter((option) => option.type !== "null" && option.const !== null);
  const typesOf = (option: JsonSchema): string[] => [option.type ?? fixedValues(option)?.map(jsonType) ?? []].flat();

  return Object.entries(input.properties ?? {}).map(([property, schema]) => {
    const options = withoutNull(schema);
    const repeated = options.length > 0 && options.every((option) => typesOf(option).includes("array"));
    const values = repeated ? options.flatMap((option) => withoutNull(option.items)) : options;
    const types = [...new Set(values.flatMap(typesOf))].filter((type) => type !== "null");
    const toggle = !repeated && types.length === 1 && types[0] === "boolean";
    return {
      property,
      name: flagName(property),
      schema,
      required: (input.required?.includes(property) ?? false) && schema.default === undefined,
      repeated,
      types,
      choices: !toggle && values.every(fixedValues) ? values.flatMap(fixedValues) : undefined,
      toggle,
    };
  });
}

export interface StandardFlag {
  name: string;
  short?: string;
  /** The placeholder for its value in help. A flag without one takes no value. */
  value?: string;
  choices?: string[];
  summary: string;
  /** Which commands have it. Without this, all do. */
  only?: "list" | "effect" | "config";
}

export const STANDARD_FLAGS: readonly StandardFlag[] = [
  { name: "dry-run", only: "effect", summary: "Show the plan and change nothing" },
  { name: "expect-plan", value: "DIGEST", only: "effect", summary: "Apply only if this is still the plan" },
  { name: "yes", only: "effect", summary: "Confirm a destructive command" },
  { name: "operation-id", value: "KEY", only: "effect", summary: "A key that makes retries harmless" },
  { name: "limit", value: "N", only: "list", summary: "How many items to return" },
  { name: "cursor", value: "CURSOR", only: "list", summary: "Continue after an earlier page" },
  { name: "config", value: "FILE", only: "config", summary: "Read defaults from this JSON file" },
  { name: "format", value: "FORMAT", choices: ["text", "json", "ndjson"], summary: "How to write the result" },
  { name: "json", summary: "Short for --format json" },
  { name: "fields", value: "A,B.C", summary: "Keep only these fields" },
  { name: "input", value: "FILE", summary: "Read the input as one JSON object; - is stdin" },
  { name: "timeout", value: "TIME", summary: "The deadline for the whole run, such as 30s" },
  { name: "max-output", value: "SIZE", summary: "The cap on one document or line" },
  { name: "schema-version", value: "N", summary: "Answer in this version, or refuse" },
  { name: "quiet", summary: "Write only errors to stderr" },
  { name: "no-color", summary: "Write no colour" },
  { name: "lang", value: "LANGUAGE", summary: "The language of messages, such as es" },
  { name: "debug", summary: "Write stack traces to stderr" },
  { name: "describe", summary: "Show the manifest" },
  { name: "llms", summary: "Show a compact guide for language models" },
  { name: "mcp", summary: "Serve the commands over MCP on stdio" },
  { name: "completions", value: "SHELL", choices: ["bash", "zsh", "fish"], summary: "Show a completion script" },
  { name: "version", summary: "Show the version" },
  { name: "help", short: "h", summary: "Show help" },
];

export function standardFlagsOf(
  command: Pick<CommandManifest, "effect" | "list"> | undefined,
  hasConfig: boolean,
): StandardFlag[] {
  const has = { list: command?.list, effect: command && command.effect !== "read", config: hasConfig };
  return STANDARD_FLAGS.filter((flag) => !flag.only || has[flag.only]);
}
