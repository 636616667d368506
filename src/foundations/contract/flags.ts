import type { CommandManifest, JsonSchema, Manifest } from "./manifest.ts";

/** Input property `dryRun` is flag `--dry-run`. */
export function flagName(property: string): string {
  if (!/[A-Z_\x80-\uffff]/.test(property)) return property;
  return property
    .replace(/([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3-$2$4")
    .replaceAll("_", "-")
    .toLowerCase();
}

/** How one input property, or one member of it, is spelled and read on a command line. */
export interface Flag {
  property: string;
  /** Without its dashes. A secret has no flag of this name, only `--NAME-file`. */
  name: string;
  schema: JsonSchema;
  /** The input schema, which references point into. */
  root: JsonSchema;
  required: boolean;
  /** The property is an array, and each use of the flag adds one value. */
  repeated: boolean;
  /** The property may be an array, so the flag can be used more than once. */
  repeatable: boolean;
  nullable: boolean;
  /** The schemas that one value may match, without `null`. */
  options: JsonSchema[];
  /** The JSON types that one value may have, without `null`. Empty when anything goes. */
  types: string[];
  /** The values that the schema names. */
  literals: unknown[];
  /** The literals, when there are no other values. */
  choices: unknown[] | undefined;
  /** Text that the schema does not name can be a value. */
  freeText: boolean;
  /** It takes no value, and `--no-NAME` turns it off. */
  toggle: boolean;
}

export interface StandardFlag {
  name: string;
  short?: string | undefined;
  /** The placeholder for its value in help. A flag without one takes no value. */
  value?: string;
  choices?: string[];
  summary: string;
  /** Which commands have it. Without this, all do. */
  only?: "list" | "content" | "effect" | "config";
}

export const STANDARD_FLAGS: readonly StandardFlag[] = [
  { name: "dry-run", only: "effect", summary: "Show the plan and change nothing" },
  { name: "expect-plan", value: "DIGEST", only: "effect", summary: "Apply only if this is still the plan" },
  { name: "yes", only: "effect", summary: "Confirm a destructive command" },
  { name: "operation-id", value: "KEY", only: "effect", summary: "A key that makes retries harmless" },
  { name: "limit", value: "N", only: "list", summary: "How many items to return, or all" },
  { name: "cursor", value: "CURSOR", only: "list", summary: "Continue after an earlier page" },
  { name: "output", value: "FILE", only: "content", summary: "Write the content to this new file" },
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

/** What a tool's manifest says about the flags of all its commands. */
export type ToolFlags = Pick<Manifest, "config" | "shortFlags">;

/** A command's own flag may take `--version` or `-h`: no program that calls a command relies on them. */
export function standardFlagsOf(
  command: (Pick<CommandManifest, "effect" | "list"> & Partial<CommandManifest>) | undefined,
  { config, shortFlags }: ToolFlags = {},
): StandardFlag[] {
  const has = {
    list: command?.list,
    content: command?.content,
    effect: command && command.effect !== "read",
    config: config !== undefined,
  };
  const own = Object.entries(command?.input?.properties ?? {});
  const takesHelp = own.some(([, schema]) => schema["x-short"] === "h");
  const takesVersion = own.some(
    ([property, schema]) =>
      (schema["x-long"] ?? property) === "version" && !schema["x-secret"] && !command?.positional?.includes(property),
  );
  return STANDARD_FLAGS.filter(({ name, only }) => (!only || has[only]) && !(name === "version" && takesVersion)).map(
    (flag) => {
      const short = shortFlags?.[flag.name] ?? (takesHelp ? undefined : flag.short);
      return short === flag.short ? flag : { ...flag, short };
    },
  );
}
