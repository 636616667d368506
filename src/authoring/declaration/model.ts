// What a tool is made of, and what its commands are given when they run. The two refer to each other.

import type { Envelope, Json } from "../../foundations/contract/envelope.ts";
import type { CommandManifest, Effect, Manifest } from "../../foundations/contract/manifest.ts";
import type { WorkerCall } from "../../foundations/contract/worker.ts";
import type { Secrets } from "../../foundations/secrets/secrets.ts";
import type { Context } from "../run/context.ts";
import type { GuardLevel, Host, Stdio } from "../run/host.ts";
import type { Lifetime } from "../run/lifetime.ts";
import type { RunOptions } from "../run/options.ts";
import type { Sink } from "../run/sink.ts";
import type { Translate, Translations } from "../text/translate.ts";
import type { AnyDeclaration, Schema } from "./declaration.ts";

/** A command's manifest before it has a place in a tool. */
export type CommandShape = Omit<CommandManifest, "path" | "operation">;

/** The parts of a run that differ with the kind of command. */
export interface Behaviour {
  effect: Effect;
  describe?(shape: CommandShape): CommandShape;
  /** `started` waits for `sink.start()` or the first other event, so that it can carry the operation id. */
  holdsStart?: boolean;
  /** Makes the tool that takes over the rest of the command line. */
  load?(source: string, host: Host): Promise<ToolSettings>;
  /** Gives the data for a validated input, or throws. */
  run(input: unknown, ctx: Context, run: Run): unknown;
}

export type AnyMiddleware = (ctx: Context, next: (additions?: object) => Promise<unknown>) => Promise<unknown>;

export interface Command<Input = unknown, Data = unknown> {
  readonly kind: "command";
  /** For the compiler alone, which checks `tool.call` with it. */
  readonly types?: { input: Input; data: Data } | undefined;
  readonly declaration: AnyDeclaration;
  readonly behaviour: Behaviour;
  readonly effect: Effect;
  readonly shape: CommandShape;
  /** The input properties that belong to the command's scope, and their schema. */
  readonly options?: { schema: Schema; properties: string[] };
  readonly middleware: readonly AnyMiddleware[];
}

export interface Group {
  readonly kind: "group";
  readonly summary?: string;
  readonly commands: Commands;
  /** The command that runs when none is named. */
  readonly default?: string | undefined;
}

export type TreeNode = Command | Group;
export type LoadedBranch = Command | Group | Commands | { readonly root: TreeNode };
/** A command, several under one word, another tool, or a function that loads one of them when it is needed. */
export type Branch = LoadedBranch | (() => Promise<LoadedBranch | { default: LoadedBranch }>);

export interface Commands {
  readonly [word: string]: Branch;
}

export interface ToolIdentity {
  name: string;
  version: string;
  summary?: string;
  /** Variables that handlers read themselves. A client passes on only those that the manifest declares. */
  env?: readonly string[];
  /** A JSON file in the working folder that supplies defaults. It also turns on `--config FILE`. */
  config?: string;
  /** Also look for that file in the folders above, and in the user's config folder. */
  configSearch?: ("parents" | "user")[];
  /** A letter for each standard flag that should have a short form, such as `{ quiet: "q", "dry-run": "n" }`. */
  shortFlags?: Record<string, string>;
  /** Each language's messages, keyed by the English text. */
  translations?: Translations;
  /** What ends a run whose handler is stuck or whose process crashes. */
  guard?: GuardLevel;
}

export interface CallResult<Data = unknown> {
  envelope: Envelope<Data>;
  exitCode: number;
}

/** A tool as a server sees it. */
export interface ServedTool {
  manifest(): Promise<Manifest>;
  /** The command line that starts this program again as a worker. A program that only embeds the tool has none. */
  worker: string[] | undefined;
  /** Runs a command line in this process, and gives its exit code. */
  run(call: WorkerCall, to: Omit<Stdio, "stdin">): Promise<number>;
}

/** Features of every tool that `src/authoring` may not import. `src/composition` supplies them. */
export interface Extensions {
  /** The `operations` commands, for a tool with effects. */
  operations: Branch;
  /** The text of `--llms`. */
  guide(manifest: Manifest): Promise<string>;
  /** `--mcp`. It resolves when the client leaves. */
  serveMcp(tool: ServedTool, args: string[], stdio: Stdio): Promise<void>;
}

export interface ToolSettings extends ToolIdentity {
  root: TreeNode;
  extensions: Extensions;
}

/** What is known of a call before its command is. Nothing changes it: a stage that learns more makes a new one. */
export interface Invocation {
  readonly tool: ToolSettings;
  readonly host: Host;
  readonly options: Readonly<RunOptions>;
  readonly translate: Translate;
  readonly secrets: Secrets;
  /** True the first time only, because stdin can be read once. */
  claimStdin(): boolean;
}

export interface Call extends Invocation {
  readonly command: Command;
  readonly manifest: CommandManifest;
  /** The input before its schema's transforms, without secrets. It is empty until the input has been read. */
  readonly plainInput: Readonly<Record<string, Json>>;
  /** The rest of each input that `plainInput` leaves out because it holds a secret. */
  readonly besideSecrets?: Record<string, unknown> | undefined;
}

/** One execution: what was asked, where its events go, and when it is over. */
export interface Run {
  readonly call: Call;
  readonly sink: Sink;
  readonly lifetime: Lifetime;
}
