import type { Envelope } from "../../foundations/contract/envelope.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import { type GuardLevel, takeOverProcess } from "../guard/main.ts";
import { callCommand } from "./call.ts";
import type { Command } from "./command.ts";
import { runCommandLine } from "./command-line.ts";
import { demand } from "./declaration-checks.ts";
import type { Host } from "./host.ts";
import { describeTool } from "./manifest.ts";
import type { CallOptions } from "./options.ts";
import type { Translations } from "./translate.ts";
import { type Commands, group, type TreeNode } from "./tree.ts";

interface ToolIdentity {
  name: string;
  version: string;
  summary?: string;
  /** Variables that handlers read themselves. A client passes on only those that the manifest declares. */
  env?: readonly string[];
  /** A JSON file in the working folder that supplies defaults. It also turns on `--config FILE`. */
  config?: string;
  /** Each language's messages, keyed by the English text. */
  translations?: Translations;
  /** What ends a run whose handler is stuck or whose process crashes. */
  guard?: GuardLevel;
}

export type ToolDeclaration = ToolIdentity &
  ({ commands: Commands; command?: never } | { command: Command; commands?: never });

export interface ToolSettings extends ToolIdentity {
  root: TreeNode;
}

export interface CallResult {
  envelope: Envelope;
  exitCode: number;
}

export interface Tool {
  readonly name: string;
  readonly version: string;
  /** @internal What another tool mounts. */
  readonly root: TreeNode;
  /** Runs the command line, writes the result and ends the process. */
  main(argv?: readonly string[]): Promise<never>;
  /** Runs a command line against a host of the caller's, and gives the exit code. */
  run(argv: readonly string[], host: Host): Promise<number>;
  /** Runs one command in this process. A failure is an envelope, never a rejection. */
  call(path: readonly string[], input?: Record<string, unknown>, options?: CallOptions): Promise<CallResult>;
  manifest(): Promise<Manifest>;
}

export function tool({ commands, command, ...identity }: ToolDeclaration): Tool {
  const { name, version, summary } = identity;
  demand(typeof name === "string" && /^[^\s.]+$/.test(name), "A tool needs a `name` without dots or spaces.");
  demand(typeof version === "string" && version, `The tool "${name}" needs a \`version\`.`);
  demand(!commands !== !command, `The tool "${name}" needs either \`commands\` or one \`command\`.`);
  demand(!command || command.kind === "command", "Declare `command` with `query`, `list` or `mutation`.");
  const root = command ?? group({ summary, commands: commands ?? {} });
  const settings: ToolSettings = { ...identity, root };
  const self: Tool = {
    name,
    version,
    root,
    main: (argv = process.argv.slice(2)) =>
      takeOverProcess(settings.guard ?? "light", argv, (host) => self.run(argv, host)),
    run: (argv, host) => runCommandLine(settings, argv, host),
    call: (path, input = {}, options = {}) => callCommand(settings, path, input, options),
    manifest: () => describeTool(settings, { path: [], node: root }),
  };
  return self;
}
