// Turns a call to a connected command into a request.
import { pickFields } from "../../foundations/codec/fields.ts";
import { encodeJson } from "../../foundations/codec/writer.ts";
import { flagName, STANDARD_FLAGS } from "../../foundations/contract/flags.ts";
import type { CommandManifest, JsonSchema, Manifest } from "../../foundations/contract/manifest.ts";
import { withFlags, withWords } from "./argv.ts";
import { refusal } from "./errors.ts";
import type { Cursors } from "./harmless.ts";
import type { Launcher } from "./launch.ts";
import type { ReadAhead } from "./read-ahead.ts";
import { makeRequest, type ToolRequest } from "./request.ts";
import { excerpt, printable } from "./results.ts";
import { envelopeReaderFor, itemReaderFor } from "./schema.ts";
import type { CallOptions, Input } from "./types.ts";

/** A tool's own default deadline gets this much more, so that the tool is the one to report it. */
const DEADLINE_MARGIN_MS = 10_000;

export const OPTIONS_GO_APART = "Options such as dryRun, limit and operationId go in the call's second argument.";

const FLAGS_BY_NAME = new Map(STANDARD_FLAGS.map((flag) => [flag.name, flag]));

/** The way to a tool. */
export interface Link {
  argv: readonly string[];
  manifest: Manifest;
  /** Runs command lines without making them a process's arguments. Without it, each starts a process. */
  launch?: Launcher | undefined;
  /** Starts each process, where a server limits their number. */
  start?: Launcher | undefined;
  /** A deadline for the tool itself to keep, in place of each command's own. */
  timeoutMs?: number | undefined;
  /** The caller's own deadline for a command, where a call names none. */
  deadlineOf?(command: CommandManifest): number;
  /** Writes an input as arguments, for a tool that has no `--input`. */
  inputWords?: ((command: CommandManifest, input: Input) => string[]) | undefined;
}

export interface Target extends Link {
  command: CommandManifest;
  variables: readonly string[];
  cursors: Cursors;
  readAhead: ReadAhead;
}

/** The input as JSON, which later changes to the caller's object cannot reach. */
export function encodeInput({ effect, input: schema }: CommandManifest, input: Input): string {
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    throw refusal("INVALID_ARGUMENTS", "The input must be an object.");
  }
  let json: string;
  try {
    json = encodeJson(input);
  } catch (error) {
    const values = { problem: printable((error as Error).message) };
    throw refusal("INVALID_ARGUMENTS", "The input cannot be sent as JSON: {problem}", { values });
  }
  // A tool may merge its input with its flags, so the input cannot be allowed to name those that the client controls.
  for (const property of Object.keys(input)) {
    const flag = FLAGS_BY_NAME.get(flagName(property).replace(/^-+/, ""));
    if (!flag || input[property] === undefined) continue;
    const isDeclared = Object.hasOwn(schema.properties ?? {}, property);
    const isRenamed = Boolean(schema.properties?.[property]?.["x-long"]);
    if (!isDeclared || (flag.only === "effect" && effect !== "read" && !isRenamed)) {
      throw refusal("INVALID_ARGUMENTS", "The input cannot hold {property}, which is the flag --{flag}.", {
        values: { property: excerpt(property), flag: flag.name },
        hint: OPTIONS_GO_APART,
      });
    }
  }
  return json;
}

/** `--fields` names fields of the data, of its `items` or of each item. A schema that has none of them stays whole. */
function narrowed(schema: JsonSchema, fields: readonly string[] | undefined): JsonSchema {
  for (const prefix of fields ? ["", "items."] : []) {
    try {
      return pickFields(schema, fields?.map((field) => prefix + field) ?? []);
    } catch {
      // The tool lists the valid names if no schema has these.
    }
  }
  return schema;
}

interface Schemas {
  output: JsonSchema;
  item?: JsonSchema | undefined;
}

/** The schemas that each command was last asked for. Narrowing and compiling them costs more than a call. */
const latestSchemas = new WeakMap<CommandManifest, Schemas & { version: string; fields: string | undefined }>();

export function schemasOf(command: CommandManifest, options: CallOptions): Schemas {
  const version = `${options.schemaVersion ?? command.schemaVersion}`;
  const fields = options.fields && JSON.stringify(options.fields);
  const latest = latestSchemas.get(command);
  if (latest?.version === version && latest.fields === fields) return latest;

  const earlier = new Map(Object.entries(command.earlier ?? {}));
  const schemas = version === command.schemaVersion ? command : earlier.get(version);
  if (!schemas) {
    throw refusal("UNSUPPORTED_SCHEMA_VERSION", "The tool has no version {version} of this command, only {known}.", {
      values: { version: excerpt(version), known: [...earlier.keys(), command.schemaVersion].sort().join(", ") },
    });
  }
  const output = narrowed(schemas.output, options.fields);
  const item = schemas.item && narrowed(schemas.item, options.fields);
  try {
    envelopeReaderFor(output);
    if (item) itemReaderFor(item);
  } catch (error) {
    const values = { problem: printable(`${command.operation}: ${(error as Error).message}`) };
    throw refusal("INVALID_MANIFEST", "The manifest is malformed: {problem}", { values });
  }
  latestSchemas.set(command, { output, item, version, fields });
  return { output, item };
}

/** If the tool can take it there, the input travels on stdin, where nothing in it can be read as a flag or seen in a list of processes. */
export function commandRequest(target: Target, input: string, options: CallOptions): ToolRequest {
  const { argv, command, variables, launch, start, timeoutMs, inputWords } = target;
  const stdin = input === "{}" || inputWords ? undefined : input;
  const words = inputWords ? [...command.path, ...inputWords(command, JSON.parse(input))] : command.path;
  const line = withFlags(withWords(argv, words), {
    input: stdin && "-",
    limit: options.limit?.toString(),
    cursor: options.cursor,
    fields: options.fields?.join(","),
    timeout: timeoutMs === undefined ? undefined : `${timeoutMs}ms`,
  });
  const { output, item } = schemasOf(command, options);
  const usualTimeout = target.deadlineOf?.(command) ?? (command.timeoutMs && command.timeoutMs + DEADLINE_MARGIN_MS);
  const request = makeRequest(line, options, {
    stdin,
    output,
    item,
    variables,
    timeout: options.timeout ?? usualTimeout,
    schemaVersion: options.schemaVersion ?? command.schemaVersion,
    operation: command.operation,
    onlyReads: command.effect === "read",
  });
  request.launch = launch ?? start ?? request.launch;
  return request;
}
