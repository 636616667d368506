import { existsSync, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import pLimit from "p-limit";
import * as v from "valibot";
import type { Backend } from "../../../calling/agents/backend.ts";
import { adviceFor, HOST_NAMES, type HostConfig, hostConfig } from "../../../calling/agents/hosts.ts";
import { settingsOf, wordsOf } from "../../../calling/agents/mcp-settings.ts";
import { Toolbox } from "../../../calling/agents/toolbox.ts";
import { connect } from "../../../calling/client/connect.ts";
import { described } from "../../../foundations/codec/described.ts";
import { type Command, type RawContext, raw } from "../../../index.ts";
import { requiredCommandLine } from "../inputs.ts";
import { MANIFEST_ERRORS } from "../manifest-source.ts";

/** Each call is a process, so further calls wait their turn. */
const MOST_PROCESSES = 16;
/** Hosts cancel a call that they tire of, so this only stops one that has been forgotten. */
const CALL_TIMEOUT_MS = 3_600_000;

const input = v.object({
  command: requiredCommandLine,
  allow: v.optional(
    described(v.array(v.string()), "An operation, such as backup.create, to apply without asking anyone"),
  ),
  discovery: v.optional(
    described(v.picklist(["direct", "search"]), "One tool for each command, or search (the default past 16)"),
  ),
  maxBytes: v.optional(described(v.string(), "The budget for the text of each result, 8KiB by default")),
  callTimeout: v.optional(described(v.string(), "The deadline for each call, 1h by default")),
  keepPaths: v.optional(described(v.boolean(), "Show home folders in the text of results")),
  printConfig: v.optional(described(v.picklist(HOST_NAMES), "Show the configuration for this host, and serve nothing")),
});

/** The same command line for a host, which has neither this folder nor this PATH. */
function fromAnywhere([program = "", ...args]: string[], path = ""): string[] {
  const isProgram = (file: string): boolean =>
    existsSync(file) && statSync(file).isFile() && (statSync(file).mode & 0o111) !== 0;
  const folders = /[\\/]/.test(program) ? ["."] : path.split(delimiter);
  const absolute = (word: string): string => (/[\\/]|\.\w+$/.test(word) && existsSync(word) ? resolve(word) : word);
  const found = folders.map((folder) => resolve(folder, program)).find(isProgram);
  return [found ?? absolute(program), ...args.map(absolute)];
}

async function run(given: v.InferOutput<typeof input>, ctx: RawContext<"DESCRIBE_FAILED">): Promise<HostConfig | null> {
  const { command, printConfig, ...flags } = given;
  if (!printConfig && ctx.format !== "text") {
    throw ctx.error("INVALID_ARGUMENTS", "The server has its own protocol, and takes no --format.");
  }
  const settings = settingsOf(flags);
  // The host has already chosen the environment, and `TOOL --mcp` would see all of it.
  const connection = await connect<object>(command, { env: ctx.env, signal: ctx.signal, onStderr: ctx.log });
  ctx.signal.throwIfAborted();
  if (!connection.ok) {
    const values = { program: command[0] as string, message: connection.error.message };
    throw ctx.error("DESCRIBE_FAILED", "{program} did not describe itself: {message}", { values });
  }
  const { manifest } = connection;
  const inTurn = pLimit(MOST_PROCESSES);
  const timeout = settings.timeoutMs ?? CALL_TIMEOUT_MS;
  const call: Backend["call"] = (path, input, options) => inTurn(connection.call, path, input, { ...options, timeout });
  const toolbox = new Toolbox({ manifest, call }, settings);

  if (printConfig) {
    const words = fromAnywhere(command, ctx.env.PATH);
    const config = hostConfig(printConfig, manifest, ["mcp", ...wordsOf(flags), "--", ...words]);
    if (ctx.format === "text") ctx.log(adviceFor(config));
    return config;
  }
  const { serve } = await import("../../../calling/agents/mcp-server.ts");
  await serve(manifest, toolbox, ctx.takeOver());
  return null;
}

const mcp: Command = raw({
  summary: "Serve any conforming tool over MCP on stdio",
  description: "The paths in a printed configuration are absolute, because hosts start servers from anywhere.",
  input,
  positional: ["command"],
  output: v.nullable(v.object({ file: v.string(), snippet: v.string(), env: v.array(v.string()) })),
  errors: { DESCRIBE_FAILED: MANIFEST_ERRORS.DESCRIBE_FAILED },
  examples: [{ args: ["--print-config", "cursor", "--", "node", "shelf.js"], summary: "Show Cursor's configuration" }],
  text: ({ snippet }, view) => view.lines(snippet).join("\n"),
  run,
});

export default mcp;
