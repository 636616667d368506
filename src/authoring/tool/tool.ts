import { standardFlagsOf } from "../../foundations/contract/flags.ts";
import type { Manifest } from "../../foundations/contract/manifest.ts";
import { checkToolFlags, demand } from "../declaration/declaration-checks.ts";
import { describeTool } from "../declaration/manifest.ts";
import type {
  CallResult,
  Command,
  Commands,
  Extensions,
  ToolIdentity,
  ToolSettings,
  TreeNode,
} from "../declaration/model.ts";
import { group, rootOf } from "../declaration/tree.ts";
import { takeOverProcess } from "../guard/main.ts";
import type { Host } from "../run/host.ts";
import type { CallOptions } from "../run/options.ts";
import { callCommand } from "./call.ts";
import type { CallMethod } from "./call-types.ts";
import { runCommandLine } from "./command-line.ts";

export type ToolDeclaration<Tree = Commands | Command> = ToolIdentity &
  (
    | {
        commands: Tree & Commands;
        /** The command that runs when none is named. */
        default?: string;
        command?: never;
      }
    | { command: Tree & Command; commands?: never; default?: never }
  );

export interface Tool {
  readonly name: string;
  readonly version: string;
  /** @internal What another tool mounts. */
  readonly root: TreeNode;
  /** @internal What a `wrapper` hands its command line to. */
  readonly settings: ToolSettings;
  /** Runs the command line, writes the result and ends the process. */
  main(argv?: readonly string[]): Promise<never>;
  /** Runs a command line against a host of the caller's, and gives the exit code. */
  run(argv: readonly string[], host: Host): Promise<number>;
  /** Runs one command in this process. A failure is an envelope, never a rejection. */
  call(path: readonly string[], input?: Record<string, unknown>, options?: CallOptions): Promise<CallResult>;
  manifest(): Promise<Manifest>;
}

/** A tool whose commands the compiler knows. */
export type TypedTool<Tree> = Omit<Tool, "call"> & { readonly tree?: Tree; call: CallMethod<Tree> };

export function createTool(
  { commands, command, default: fallback, ...identity }: ToolDeclaration,
  extensions: Extensions,
): Tool {
  const { name, version, summary } = identity;
  demand(typeof name === "string" && /^[^\s.]+$/.test(name), "A tool needs a `name` without dots or spaces.");
  demand(typeof version === "string" && version, `The tool "${name}" needs a \`version\`.`);
  demand(!commands !== !command, `The tool "${name}" needs either \`commands\` or one \`command\`.`);
  demand(!command || command.kind === "command", "Declare `command` with `query`, `list` or `mutation`.");
  demand(
    standardFlagsOf(command?.shape).some((flag) => flag.name === "version"),
    'A tool that is one command keeps --version. Give the input another flag with `flags: { version: { long: "…" } }`.',
  );
  checkToolFlags(identity);
  const root = command ?? group({ summary, commands: commands ?? {}, default: fallback });
  const settings: ToolSettings = { ...identity, root, extensions };
  const self: Tool = {
    name,
    version,
    root,
    settings,
    main: (argv = process.argv.slice(2)) =>
      takeOverProcess(settings.guard ?? "light", argv, (host) => self.run(argv, host)),
    run: (argv, host) => runCommandLine(settings, argv, host),
    call: (path, input = {}, options = {}) => callCommand(settings, path, input, options),
    manifest: () => describeTool(settings, rootOf(settings)),
  };
  return self;
}
