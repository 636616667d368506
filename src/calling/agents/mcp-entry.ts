// `TOOL --mcp`: the server, with this same program as its workers.
import { parseArgs } from "node:util";
import { failure } from "../../foundations/contract/failure.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import type { WorkerCall } from "../../foundations/contract/worker.ts";
import type { Launcher } from "../client/launch.ts";
import type { ToolSettings } from "../gateway/backend.ts";
import { environmentOf } from "../gateway/open-tool.ts";
import { demand } from "./demand.ts";
import type { HostName } from "./hosts.ts";
import { type ServerFlags, timeIn } from "./mcp-settings.ts";
import type { Stdio } from "./mcp-stdio.ts";
import { serveOneTool } from "./serve-one-tool.ts";

interface Channel {
  write(chunk: string | Uint8Array): void;
}

interface ServedTool {
  manifest(): Promise<Manifest>;
  /** The command line that starts this program again as a worker. A program that only embeds the tool has none. */
  worker: string[] | undefined;
  run(call: WorkerCall, to: { stdout: Channel; stderr: Channel; signal: AbortSignal }): Promise<number>;
}

function inProcess(tool: ServedTool): Launcher {
  return async (argv, { stdin }, { onStdout, onStderr }) => {
    const stop = new AbortController();
    const channel = (take: (chunk: Buffer) => void): Channel => ({ write: (chunk) => take(Buffer.from(chunk)) });
    const to = { stdout: channel(onStdout), stderr: channel(onStderr), signal: stop.signal };
    const done = tool.run({ args: argv.slice(1), stdin: stdin as string }, to).then((exitCode) => {
      call.running = false;
      return { exitCode, signal: null };
    });
    const call = { running: true, done, pause() {}, resume() {}, end: async () => stop.abort() };
    return call;
  };
}

const [text, texts, toggle] = [{ type: "string" }, { type: "string", multiple: true }, { type: "boolean" }] as const;
const SERVER_FLAGS = {
  ...{ allow: texts, deny: texts, "read-only": toggle, root: texts, env: texts, audit: text, structured: toggle },
  ...{ discovery: text, "max-bytes": text, "call-timeout": text, patience: text, "keep-paths": toggle },
};
const FLAGS = {
  ...SERVER_FLAGS,
  "print-config": text,
  // The tool has read these already.
  ...{ quiet: toggle, debug: toggle, "no-color": toggle, lang: text, help: { type: "boolean", short: "h" } as const },
} as const;

async function usage(): Promise<string> {
  return [
    "--mcp [--allow OPERATION]... [--deny OPERATION]... [--read-only] [--root DIR]... [--env NAME]... [--audit FILE]",
    "[--structured] [--discovery direct|search] [--max-bytes SIZE] [--call-timeout TIME] [--patience TIME] [--keep-paths]",
    `[--print-config ${(await import("./hosts.ts")).HOST_NAMES.join("|")}]`,
  ].join(" ");
}

async function parse(args: string[]): Promise<ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>> {
  try {
    return parseArgs({ args, options: FLAGS });
  } catch (error) {
    const values = { problem: (error as Error).message.split(/\.\s/)[0] as string, usage: await usage() };
    throw failure("INVALID_ARGUMENTS", "{problem}. Usage: {usage}", { values });
  }
}

/** Resolves when the client leaves. `args` is the rest of the command line. */
export async function serveTool(served: ServedTool, args: string[], stdio: Stdio): Promise<void> {
  const { values } = await parse(args);
  const { "print-config": host, quiet, debug, lang } = values;
  const flags: ServerFlags = Object.fromEntries(
    Object.entries(values)
      .filter(([name]) => name in SERVER_FLAGS)
      .map(([name, value]) => [name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()), value]),
  );
  const manifest = await served.manifest();
  if (values.help) return stdio.stdout.write(`Usage: ${manifest.name} ${await usage()}\n`);
  const tool: ToolSettings = {
    manifest,
    argv: [manifest.name, ...(debug ? ["--debug"] : []), ...(lang ? [`--lang=${lang}`] : [])],
    worker: served.worker,
    launch: inProcess(served),
    // These say how this program is loaded, so its workers need them too.
    env: environmentOf({ variables: ["NODE_OPTIONS", "NODE_PATH", ...(flags.env ?? [])] }),
    timeoutMs: timeIn("--call-timeout", flags.callTimeout),
    log: (line) => quiet || stdio.stderr.write(`${line}\n`),
  };
  if (host === undefined) return serveOneTool(tool, flags, stdio);

  const { absolute, adviceFor, HOST_NAMES } = await import("./hosts.ts");
  const { configOfOneTool } = await import("./one-tool.ts");
  demand(HOST_NAMES.includes(host as HostName), "--print-config", `one of ${HOST_NAMES.join(", ")}`);
  // Words that the program took for itself, such as the file of `sobre wrap`, come before the tool's own.
  const before = process.argv.slice(2, Math.max(2, process.argv.length - args.length - 1));
  const config = configOfOneTool(host as HostName, tool, flags, (words) => [
    ...before.map(absolute),
    "--mcp",
    ...words,
  ]);
  tool.log(adviceFor(config));
  stdio.stdout.write(`${config.snippet}\n`);
}
