// How a command line reaches a tool: as a new process, through a warm one, or over HTTP.
import { Child, type Exit } from "../../foundations/process/child.ts";
import { minimalEnvironment } from "./environment.ts";
import type { Settings } from "./types.ts";

/** What a command line is run with. */
export interface LaunchSettings {
  /** A gateway with several callers names the one whose call this is. They take turns at a tool's workers. */
  settings: Settings & { caller?: string };
  /** The names and globs of the variables that the tool declares. */
  variables: readonly string[];
  stdin: string | Uint8Array | undefined;
  /** The manifest says that the command changes nothing. */
  onlyReads?: boolean | undefined;
}

export interface OutputListeners {
  onStdout(chunk: Buffer): void;
  onStderr(chunk: Buffer): void;
}

/** A command line that is being run. */
export interface Launched extends Pick<Child, "running" | "pause" | "resume"> {
  /**
   * Resolves once all the output has been handed over, with no exit if only the answer tells how the call ended. It may
   * reject with a `Failure`.
   */
  readonly done: Promise<Exit | undefined>;
  end(): Promise<void>;
}

/** Starts `argv`, which names its format. It rejects if it cannot. */
export type Launcher = (argv: readonly string[], request: LaunchSettings, output: OutputListeners) => Promise<Launched>;

export const startProcess: Launcher = (argv, { settings, variables, stdin }, output) =>
  Child.start(argv, { cwd: settings.cwd, env: minimalEnvironment(variables, settings.env), input: stdin, ...output });
