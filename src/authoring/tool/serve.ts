// `--mcp`: the tool becomes a server, or one of a server's workers.
import { failure } from "../../foundations/contract/failure.ts";
import { ownScript } from "../../foundations/process/self.ts";
import { describeTool } from "../declaration/manifest.ts";
import type { Invocation, ServedTool } from "../declaration/model.ts";
import { rootOf } from "../declaration/tree.ts";
import type { Host } from "../run/host.ts";
import type { Frame } from "./run.ts";

/** Follows the server's whole command line, whose other flags a worker then has no use for. */
const OWN_WORKER = "--worker=own";

type RunLine = (argv: readonly string[], host: Host) => Promise<number>;

/** It is only ever iterated, so it need not be a real stream. */
const stdinOf = (text = ""): NodeJS.ReadableStream => [Buffer.from(text)] as never;

export async function serveMcp(
  { tool, host, options }: Invocation,
  frame: Frame,
  argv: readonly string[],
  runLine: RunLine,
): Promise<null> {
  if (options.format !== "text") {
    throw failure("INVALID_ARGUMENTS", "--mcp has its own protocol, and takes no --format.");
  }
  frame.output.takeOver();
  host.overseer?.serving();
  const args = argv.filter((argument) => argument !== "--mcp" && argument !== "--worker");
  const isOwnWorker = process.argv.at(-1) === OWN_WORKER;
  const exclusive = isOwnWorker || argv.includes("--worker");
  const stdio = { stdout: host.stdout, stderr: host.stderr, stdin: () => host.stdin(), signal: frame.lifetime.signal };
  const run: ServedTool["run"] = ({ args, stdin }, { stdout, stderr, signal }) =>
    runLine(args, {
      stdout,
      stderr,
      signal,
      env: host.env,
      stdin: () => stdinOf(stdin),
      stdinText: stdin,
      interactive: false,
      exclusive,
    });

  if (exclusive) {
    // The watchdog's thread starts while the rest loads, including what the first call needs for its input.
    host.overseer?.watch();
    const [{ serveCalls }] = await Promise.all([import("./worker.ts"), import("../input/documents.ts")]);
    await serveCalls(run, isOwnWorker ? [] : args, stdio);
    return null;
  }
  const worker = host.overseer && [process.execPath, ...ownScript(), ...process.argv.slice(2), OWN_WORKER];
  await tool.extensions.serveMcp({ manifest: () => describeTool(tool, rootOf(tool)), worker, run }, args, stdio);
  return null;
}
