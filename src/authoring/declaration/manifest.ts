import { flagName } from "../../foundations/contract/flags.ts";
import {
  CONTRACT_VERSION,
  type CommandManifest,
  type JsonSchema,
  type Manifest,
} from "../../foundations/contract/manifest.ts";
import { checkAgainstTool } from "./declaration-checks.ts";
import type { Command, ToolSettings } from "./model.ts";
import { everythingBelow, type Placed } from "./tree.ts";

export function secretVariable(toolName: string, property: string, schema: JsonSchema): string {
  return schema["x-env"] ?? `${toolName}_${flagName(property)}`.toUpperCase().replace(/\W/g, "_");
}

/** A secret always has a variable, and never shows its default. */
function describeSecret(toolName: string, property: string, { default: _, ...schema }: JsonSchema): JsonSchema {
  return { ...schema, "x-env": secretVariable(toolName, property, schema) };
}

function describe(toolName: string, path: readonly string[], { shape }: Command): CommandManifest {
  const properties = Object.entries(shape.input.properties ?? {});
  const marked = ([property, schema]: [string, JsonSchema]): [string, JsonSchema] => [
    property,
    schema["x-secret"] ? describeSecret(toolName, property, schema) : schema,
  ];
  const hasSecrets = properties.some(([, schema]) => schema["x-secret"]);
  const input = hasSecrets ? { ...shape.input, properties: Object.fromEntries(properties.map(marked)) } : shape.input;
  return { path: [...path], operation: [toolName, ...path].join("."), ...shape, input };
}

/** A server asks on every call, and a command's flags are cached under its input schema, which must stay the same. */
const described = new WeakMap<Command, CommandManifest>();

export function describeCommand(toolName: string, path: readonly string[], command: Command): CommandManifest {
  const known = described.get(command);
  // The same command may be mounted under several names.
  if (known?.operation === [toolName, ...path].join(".")) return known;
  const manifest = describe(toolName, path, command);
  described.set(command, manifest);
  return manifest;
}

/** The manifest of the commands at and below a place. */
export async function describeTool(tool: ToolSettings, place: Placed): Promise<Manifest> {
  const all = await everythingBelow(place);
  const groups = all.flatMap(({ path, node }) =>
    node.kind === "group" && node.summary && path.length > 0 ? [{ path, summary: node.summary }] : [],
  );
  const defaults = all.flatMap(({ path, node }) =>
    node.kind === "group" && node.default ? [...path, node.default].join(" ") : [],
  );
  const manifest: Manifest = {
    contract: CONTRACT_VERSION,
    name: tool.name,
    version: tool.version,
    summary: tool.summary,
    env: tool.env && [...tool.env],
    config: tool.config,
    configSearch: tool.configSearch,
    shortFlags: tool.shortFlags,
    worker: true,
    groups: groups.length > 0 ? groups : undefined,
    commands: all.flatMap(({ path, node }) => {
      if (node.kind !== "command") return [];
      checkAgainstTool(node.shape, tool);
      return { ...describeCommand(tool.name, path, node), default: defaults.includes(path.join(" ")) || undefined };
    }),
  };
  // The copy drops the keys that were left undefined, and shares nothing with the declarations.
  return JSON.parse(JSON.stringify(manifest));
}
