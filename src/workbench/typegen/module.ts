import type { CommandManifest, JsonSchema, Manifest } from "../../foundations/contract/manifest.ts";
import { mapSchemas } from "../../foundations/schema/tree.ts";
import { inputOf } from "../diff/manifest/outline.ts";
import { declareTypes } from "./schema-type.ts";
import { block, comment, literal, member, Names } from "./spelling.ts";

const IMPORTED = ["CallOptions", "Connection", "ConnectOptions", "Job", "Method", "Result"];

/** A connection gives no method to a word that it, a method or the language already uses. */
function hasMethod({ path }: CommandManifest, isCommand: (path: string[]) => boolean): boolean {
  const isTaken = (word: string, index: number): boolean =>
    ["then", "toJSON", "toString", "valueOf"].includes(word) ||
    (index === 0 && ["call", "ok", "error", "manifest"].includes(word)) ||
    (["pages", "stream"].includes(word) && (index === 0 || isCommand(path.slice(0, index))));
  return path.length > 0 && !path.some(isTaken);
}

interface Typed {
  command: CommandManifest;
  declarations: string[];
  input: string;
  data: string;
  code: string;
  item: string;
}

/** A dry run may lack the fields that only a real run knows, or parts of them, so `dryRun` tells two types apart. */
function dataOf({ output, assigned = [] }: CommandManifest): JsonSchema {
  if (assigned.length === 0) return output;
  const { $defs, properties = {}, required = [], ...rest } = output;
  const partial = Object.entries(properties).map(([name, field]) => [
    name,
    assigned.includes(name) ? mapSchemas(field, ({ required: _, ...optional }) => optional) : field,
  ]);
  const known = required.filter((name) => !assigned.includes(name));
  const real = { ...rest, properties: { ...properties, dryRun: { const: false } }, required };
  const dry = { ...rest, properties: { ...Object.fromEntries(partial), dryRun: { const: true } }, required: known };
  return { $defs, anyOf: [real, dry] };
}

function declareCommand(command: CommandManifest, toolName: string, names: Names): Typed {
  const name = (suffix: string): string => names.take(...(command.path.length > 0 ? command.path : [toolName]), suffix);
  const [input, data, code, item] = [name("Input"), name("Data"), name("ErrorCode"), command.item && name("Item")];
  const declarations = [
    ...declareTypes(input, inputOf(command, {}), "input", names),
    ...declareTypes(data, dataOf(command), "output", names),
    ...(command.item && item ? declareTypes(item, command.item, "output", names) : []),
    `export type ${code} = ${Object.keys(command.errors).map(literal).join(" | ") || "never"};`,
  ];
  return { command, declarations, input, data, code, item: item ?? "never" };
}

/** The members for some commands, whose paths agree up to `depth`. */
function members(commands: Typed[], depth: number): string[] {
  const byWord = new Map<string, Typed[]>();
  for (const typed of commands) {
    const word = typed.command.path[depth];
    if (word !== undefined) byWord.get(word)?.push(typed) ?? byWord.set(word, [typed]);
  }
  return [...byWord].flatMap(([word, group]) => {
    const own = group.find(({ command }) => command.path.length === depth + 1);
    const nested = members(group, depth + 1);
    const types = [
      ...(own ? [`Method<${own.input}, ${own.data}, ${own.code}, ${own.item}>`] : []),
      ...(nested.length > 0 ? [block(nested)] : []),
    ];
    const note = comment(own?.command.summary, own?.command.deprecated !== undefined);
    return [...note, `${member(word)}: ${types.join(" & ")};`];
  });
}

function overloads({ command, input, data, code, item }: Typed): string[] {
  const parameters = `(path: readonly ${literal(command.path)}, input?: ${input}, options?: CallOptions)`;
  return [
    ...comment(command.summary),
    `call${parameters}: Promise<Result<${data}, ${code}>>;`,
    `pages${parameters}: AsyncIterable<Result<${data}, ${code}>>;`,
    `stream${parameters}: Job<${data}, ${item}, ${code}>;`,
  ];
}

/** The TypeScript source of a client for the tool that a valid manifest describes. */
export function generateClient(manifest: Manifest): string {
  const names = new Names([...IMPORTED, "Promise", "AsyncIterable"]);
  const [tool, client] = [names.take(manifest.name), names.take(manifest.name, "Client")];
  const commands = manifest.commands.map((command) => declareCommand(command, manifest.name, names));
  const paths = new Set(manifest.commands.map(({ path }) => literal(path)));
  const isMethod = ({ command }: Typed): boolean => hasMethod(command, (path) => paths.has(literal(path)));
  const byPath = commands.filter((typed) => !isMethod(typed)).flatMap(overloads);
  const used = [
    ...["Connection", "ConnectOptions"],
    ...(commands.some(isMethod) ? ["Method"] : []),
    ...(byPath.length > 0 ? ["CallOptions", "Job", "Result"] : []),
  ];
  // A computed key, because a plain `__proto__` would set the prototype.
  const key = (name: string): string => (name === "__proto__" ? `[${literal(name)}]` : member(name));
  const versions = manifest.commands.map(
    ({ path, schemaVersion }) => `${key(path.join(" "))}: ${literal(schemaVersion)},`,
  );

  return `// Generated by \`sobre types\`. Generate it again instead of editing it.
import type { ${used.sort().join(", ")} } from "sobre/client";
import { connect as connectTo } from "sobre/client";

${commands.map(({ declarations }) => `${declarations.join("\n")}\n\n`).join("")}${[
  ...comment(manifest.summary),
  `export interface ${tool} ${block(members(commands.filter(isMethod), 0))}`,
].join("\n")}

export type ${client} = ${byPath.length > 0 ? `${block(byPath)} & ` : ""}Connection<${tool}>;

/** The schema version that each command's types describe. */
export const versions: { readonly [command: string]: string } = ${block(versions)};

/** Connects to the tool that \`argv\` starts, and holds each command to its version above. */
export function connect(argv: readonly string[], options: ConnectOptions = {}): Promise<${client}> {
  return connectTo<${tool}>(argv, { ...options, versions: { ...versions, ...options.versions } }) as Promise<${client}>;
}
`;
}
