// `TOOL --mcp`: the server with the tool's own commands behind it, in the same process.
import { parseArgs } from "node:util";
import type { Envelope } from "../../foundations/contract/envelope.ts";
import { Failure, failure } from "../../foundations/contract/failure.ts";
import type { CommandManifest, Manifest } from "../../foundations/contract/manifest.ts";
import { applyApproved } from "../client/approval.ts";
import { demand } from "./arguments.ts";
import { type Backend, type BackendOptions, failedWith } from "./backend.ts";
import { adviceFor, HOST_NAMES, type HostName, hostConfig } from "./hosts.ts";
import type { Stdio } from "./mcp-server.ts";
import { settingsOf, wordsOf } from "./mcp-settings.ts";
import { Toolbox } from "./toolbox.ts";

interface ServedTool {
  manifest(): Promise<Manifest>;
  call(
    path: readonly string[],
    input: Record<string, unknown>,
    options: Omit<BackendOptions, "approve"> & { expectPlan?: string; timeoutMs?: number | undefined },
  ): Promise<{ envelope: Envelope }>;
}

function inProcess(tool: ServedTool, manifest: Manifest, timeoutMs: number | undefined): Backend {
  const commands = new Map<readonly string[], CommandManifest>(
    manifest.commands.map((command) => [command.path, command]),
  );
  return {
    manifest,
    async call(path, input, options) {
      const command = commands.get(path) as CommandManifest;
      const { dryRun, operationId, limit, cursor, signal, onProgress } = options;
      if (command.effect === "read" || dryRun) {
        const settings = { operationId, signal, timeoutMs, dryRun, limit, cursor, onProgress };
        return (await tool.call(path, input, settings)).envelope;
      }
      const run = async (more: Parameters<ServedTool["call"]>[2]): Promise<Envelope> =>
        (await tool.call(path, input, { operationId, signal, timeoutMs, ...more })).envelope;
      try {
        return await applyApproved(command, input, options, {
          plan: () => run({ dryRun: true }),
          apply: (expectPlan, operationId) => run({ expectPlan, operationId, onProgress }),
        });
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        return failedWith(error, command.operation, command.schemaVersion);
      }
    },
  };
}

const FLAGS = {
  allow: { type: "string", multiple: true },
  discovery: { type: "string" },
  "max-bytes": { type: "string" },
  "call-timeout": { type: "string" },
  "keep-paths": { type: "boolean" },
  "print-config": { type: "string" },
  // The tool has read these already.
  quiet: { type: "boolean" },
  debug: { type: "boolean" },
  "no-color": { type: "boolean" },
  lang: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

const USAGE = `--mcp [--allow OPERATION]... [--discovery direct|search] [--max-bytes SIZE] [--call-timeout TIME] [--keep-paths] [--print-config ${HOST_NAMES.join("|")}]`;

function parse(args: string[]): ReturnType<typeof parseArgs<{ options: typeof FLAGS }>> {
  try {
    return parseArgs({ args, options: FLAGS });
  } catch (error) {
    const values = { problem: (error as Error).message.split(/\.\s/)[0] as string, usage: USAGE };
    throw failure("INVALID_ARGUMENTS", "{problem}. Usage: {usage}", { values });
  }
}

/** Resolves when the client leaves. `args` is the rest of the command line. */
export async function serveTool(tool: ServedTool, args: string[], stdio: Stdio): Promise<void> {
  const { values } = parse(args);
  const { "max-bytes": maxBytes, "call-timeout": callTimeout, "keep-paths": keepPaths, "print-config": host } = values;
  const flags = { ...values, maxBytes, callTimeout, keepPaths };
  const settings = settingsOf(flags);
  const manifest = await tool.manifest();
  if (values.help) return stdio.stdout.write(`Usage: ${manifest.name} ${USAGE}\n`);
  const toolbox = new Toolbox(inProcess(tool, manifest, settings.timeoutMs), settings);
  if (host === undefined) return (await import("./mcp-server.ts")).serve(manifest, toolbox, stdio);

  demand(HOST_NAMES.includes(host as HostName), "--print-config", `one of ${HOST_NAMES.join(", ")}`);
  const config = hostConfig(host as HostName, manifest, ["--mcp", ...wordsOf(flags)]);
  if (!values.quiet) stdio.stderr.write(`${adviceFor(config)}\n`);
  stdio.stdout.write(`${config.snippet}\n`);
}
