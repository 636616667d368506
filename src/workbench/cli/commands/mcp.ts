import * as v from "valibot";
import { absolute, adviceFor, HOST_NAMES, type HostConfig } from "../../../calling/agents/hosts.ts";
import { timeIn } from "../../../calling/agents/mcp-settings.ts";
import { configOfOneTool } from "../../../calling/agents/one-tool.ts";
import { serveOneTool } from "../../../calling/agents/serve-one-tool.ts";
import { CLIENT_ERRORS } from "../../../calling/client/errors.ts";
import { DESCRIBE_FAILED, describeCommandLine } from "../../../calling/gateway/open-tool.ts";
import { described } from "../../../foundations/codec/described.ts";
import { findProgram } from "../../../foundations/process/programs.ts";
import { type Command, type RawContext, raw } from "../../../index.ts";
import { hostConfigOutput } from "../host-config-output.ts";
import { requiredCommandLine } from "../inputs.ts";

const text = (description: string) => v.optional(described(v.string(), description));
const texts = (description: string) => v.optional(described(v.array(v.string()), description));
const toggle = (description: string) => v.optional(described(v.boolean(), description));

const input = v.object({
  command: requiredCommandLine,
  allow: texts("An operation, such as backup.create, or a glob, to apply without asking anyone"),
  deny: texts("An operation or a glob that is not served"),
  readOnly: toggle("Serve no command with effects"),
  root: texts("A folder that path inputs must stay inside"),
  env: texts("The name or glob of a variable to pass on, besides those that the tool declares"),
  audit: text("A JSON Lines file in which to record every call"),
  structured: toggle("Add the envelope to each result, for programs"),
  discovery: v.optional(
    described(v.picklist(["direct", "search"]), "One tool for each command, or search (the default past 16)"),
  ),
  maxBytes: text("The budget for the text of each result, 8KiB by default"),
  callTimeout: text("The deadline for each call"),
  patience: text("How long a call waits before it answers that the work goes on, 45s by default"),
  keepPaths: toggle("Show home folders in the text of results"),
  printConfig: v.optional(described(v.picklist(HOST_NAMES), "Show the configuration for this host, and serve nothing")),
});

/** The same command line for a host, which has neither this folder nor this PATH. */
function fromAnywhere([program = "", ...args]: string[], path = ""): string[] {
  return [findProgram(program, path) ?? absolute(program), ...args.map(absolute)];
}

async function run(given: v.InferOutput<typeof input>, ctx: RawContext): Promise<HostConfig | null> {
  const { command, printConfig, ...flags } = given;
  if (!printConfig && ctx.format !== "text") {
    throw ctx.error("INVALID_ARGUMENTS", "The server has its own protocol, and takes no --format.");
  }
  const timeoutMs = timeIn("--call-timeout", flags.callTimeout);
  const tool = await describeCommandLine(command, {
    variables: flags.env,
    timeoutMs,
    log: ctx.log,
    signal: ctx.signal,
  });
  if (!printConfig) return serveOneTool(tool, flags, ctx.takeOver()).then(() => null);

  const line = fromAnywhere(command, ctx.env.PATH);
  const config = configOfOneTool(printConfig, tool, flags, (words) => ["mcp", ...words, "--", ...line]);
  if (ctx.format === "text") ctx.log(adviceFor(config));
  return config;
}

const mcp: Command = raw({
  summary: "Serve any conforming tool over MCP on stdio",
  input,
  positional: ["command"],
  output: hostConfigOutput,
  errors: { DESCRIBE_FAILED, AUDIT_FAILED: CLIENT_ERRORS.AUDIT_FAILED },
  examples: [{ args: ["--print-config", "cursor", "--", "node", "shelf.js"], summary: "Show Cursor's configuration" }],
  text: ({ snippet }, view) => view.lines(snippet).join("\n"),
  run,
});

export default mcp;
