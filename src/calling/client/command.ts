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
}

export interface Target extends Link {
  command: CommandManifest;
  variables: readonly string[];
  cursors: Cursors;
  readAhead: ReadAhead;
}

/** A plain copy, which later changes to the caller's object cannot reach. */
export function plainInput({ effect, input: schema }: CommandManifest, input: Input): Input {
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    throw refusal("INVALID_ARGUMENTS", "The input must be an object.");
  }
  let copy: Input;
  try {
    copy = JSON.parse(encodeJson(input));
  } catch (error) {
    const values = { problem: printable((error as Error).message) };
    throw refusal("INVALID_ARGUMENTS", "The input cannot be sent as JSON: {problem}", { values });
  }
  // A tool may merge its input with its flags, so the input cannot be allowed to name those that the client controls.
  for (const property of Object.keys(copy)) {
    const flag = FLAGS_BY_NAME.get(flagName(property).replace(/^-+/, ""));
    const isDeclared = Object.hasOwn(schema.properties ?? {}, property);
    const isRenamed = Boolean(schema.properties?.[property]?.["x-long"]);
    if (flag && (!isDeclared || (flag.only === "effect" && effect !== "read" && !isRenamed))) {
      throw refusal("INVALID_ARGUMENTS", "The input cannot hold {property}, which is the flag --{flag}.", {
        values: { property: excerpt(property), flag: flag.name },
        hint: "Options such as dryRun, limit and operationId go in the call's second argument.",
      });
    }
  }
  return copy;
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

export function schemasOf(command: CommandManifest, options: CallOptions): { output: JsonSchema; item?: JsonSchema } {
  const version = options.schemaVersion ?? command.schemaVersion;
  const earlier = new Map(Object.entries(command.earlier ?? {}));
  const schemas = `${version}` === command.schemaVersion ? command : earlier.get(`${version}`);
  if (!schemas) {
    throw refusal("UNSUPPORTED_SCHEMA_VERSION", "The tool has no version {version} of this command, only {known}.", {
      values: { version: excerpt(`${version}`), known: [...earlier.keys(), command.schemaVersion].sort().join(", ") },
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
  return { output, item };
}

/** The input travels on stdin, where nothing in it can be read as a flag or seen in a list of processes. */
export function commandRequest(target: Target, input: Input, options: CallOptions): ToolRequest {
  const { argv, command, variables, launch, start, timeoutMs } = target;
  const stdin = Object.keys(input).length > 0 ? JSON.stringify(input) : undefined;
  const line = withFlags(withWords(argv, command.path), {
    input: stdin ? "-" : undefined,
    limit: options.limit?.toString(),
    cursor: options.cursor,
    fields: options.fields?.join(","),
    timeout: timeoutMs === undefined ? undefined : `${timeoutMs}ms`,
  });
  const timeout = options.timeout ?? (command.timeoutMs && command.timeoutMs + DEADLINE_MARGIN_MS);
  // On Node.js 20, adding keys after a spread makes a new hidden class on every call.
  const settings = Object.assign({}, options, schemasOf(command, options), {
    stdin,
    timeout,
    operation: command.operation,
  });
  const request = makeRequest(line, settings, variables);
  request.schemaVersion = `${options.schemaVersion ?? command.schemaVersion}`;
  request.launch = launch ?? start ?? request.launch;
  return request;
}
