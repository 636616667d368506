import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import type { Channel } from "../../authoring/run/host.ts";
import type { Tool } from "../../authoring/tool/tool.ts";
import type { TestHost } from "../../effects/mutations/state.ts";
import type { Envelope } from "../../foundations/contract/envelope.ts";
import type { ToolEvent } from "../../foundations/contract/events.ts";

export interface RunToolOptions {
  /** The whole environment. Nothing is inherited but `PATH`. */
  env?: Record<string, string | undefined>;
  /** A folder or a `postgres://` URL. Without it, or `SOBRE_STATE` in `env`, the state is thrown away after the run. */
  state?: string;
  stdin?: string | Uint8Array;
  signal?: AbortSignal;
}

export interface ToolRun {
  exitCode: number;
  stdout: string;
  stderr: string;
  /** With `--format json` or `ndjson`. */
  envelope: Envelope | undefined;
  /** With `--format ndjson`. */
  events: ToolEvent[];
}

function collector(): Channel & { text(): string } {
  const chunks: Buffer[] = [];
  return { write: (chunk) => void chunks.push(Buffer.from(chunk)), text: () => Buffer.concat(chunks).toString() };
}

function parse(stdout: string): Pick<ToolRun, "envelope" | "events"> {
  if (stdout.startsWith('{"schemaVersion":')) return { envelope: JSON.parse(stdout), events: [] };
  if (!stdout.startsWith('{"type":"started"')) return { envelope: undefined, events: [] };
  const events = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  return { envelope: events.at(-1).result, events };
}

export async function inTemporaryFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), "sobre-test-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function runWithBoundaries(
  tool: Tool,
  argv: readonly string[],
  options: RunToolOptions,
  atBoundary: TestHost["atBoundary"],
): Promise<ToolRun> {
  const state = options.state ?? options.env?.SOBRE_STATE;
  if (state === undefined) {
    return inTemporaryFolder((folder) => runWithBoundaries(tool, argv, { ...options, state: folder }, atBoundary));
  }
  const stdout = collector();
  const stderr = collector();
  const host: TestHost = {
    stdout,
    stderr,
    env: { PATH: process.env.PATH, ...options.env, SOBRE_STATE: state },
    stdin: () => Readable.from([Buffer.from(options.stdin ?? "")]),
    interactive: false,
    signal: options.signal,
    atBoundary,
  };
  const exitCode = await tool.run(argv, host);
  const text = stdout.text();
  return { exitCode, stdout: text, stderr: stderr.text(), ...parse(text) };
}

/** Runs a command line in this process, through the same parsing, checking and rendering as a real run. */
export function runTool(tool: Tool, argv: readonly string[], options: RunToolOptions = {}): Promise<ToolRun> {
  return runWithBoundaries(tool, argv, options, undefined);
}
