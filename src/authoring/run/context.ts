import type { Json } from "../../foundations/contract/envelope.ts";
import type { FailureOptions, MessageValues } from "../../foundations/contract/failure.ts";

export interface ExecOptions {
  cwd?: string;
  /** Added to this process's environment. `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** Written to the program's stdin, which is otherwise empty. */
  input?: string | Uint8Array;
  /** Called for each line as it comes; a returned promise holds back the next. Such stdout lines are not kept. */
  onLine?: (line: string, channel: "stdout" | "stderr") => void | Promise<void>;
}

export type HandOverOptions = Pick<ExecOptions, "cwd" | "env">;

export interface ExecResult {
  /** 128 + n if signal n ended it. */
  exitCode: number;
  stdout: string;
  /** The last 64 KiB. */
  stderr: string;
}

/**
 * Where an input's value came from. `caller` is a flag, `--input` or a call. `config` is a file of the user's own or one
 * that they named, and `folder` one that was found from the working folder. `saved` is the input of a resumed operation.
 */
export type InputSource = "caller" | "variable" | "config" | "folder" | "question" | "saved" | "default";

export interface Question {
  /** What to ask, in place of the input's description. */
  message?: string;
  /** The answers to choose from, where only the handler knows them. They do not limit what a flag may give. */
  choices?: readonly (string | number)[];
}

/** What a handler is given besides its input. */
export interface Context<Code extends string = never, Item = never, Started = never> {
  /** Aborts on a signal, at the deadline, and when nobody wants more of the output. */
  readonly signal: AbortSignal;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Sends the `started` event of a command that declares fields for it. */
  start(fields: Started): void;
  /** Sends one record. Awaiting it keeps memory flat when the reader is slow. */
  emit(item: Item): void | Promise<void>;
  progress(completed: number, total?: number): void;
  warn(code: string, message: string, fields?: Record<string, Json>): void;
  /** Warns that one part of the work failed. The run goes on, and ends as a partial result (exit 5). */
  fail(code: string, message: string, fields?: Record<string, Json>): void;
  /** Makes a declared error, to be thrown. */
  error(code: Code | "INVALID_ARGUMENTS" | "INPUT_TOO_LARGE", message: string, options?: FailureOptions): Error;
  /** Writes a line to stderr unless `--quiet` is given. */
  log(message: string): void;
  /** Registers a clean-up that runs however the run ends, last registered first, within the grace period. */
  defer(cleanUp: () => unknown): void;
  /**
   * Runs a program without a shell, and ends its process tree with the run. A non-zero exit is a result. It rejects if
   * the program cannot start (`ENOENT`…), the run is cancelled, or the kept stdout or one line passes 64 MiB.
   */
  exec(argv: readonly string[], options?: ExecOptions): Promise<ExecResult>;
  /**
   * Gives one input's value, and asks for it at a terminal if nothing gave it. Where nobody can be asked, it gives the
   * default, or fails with the name of the flag.
   */
  ask<Value = string>(input: string, question?: Question): Promise<Value>;
  sourceOf(input: string): InputSource;
  /**
   * Runs a program that has the terminal to itself. In text mode the tool then shows no data, and exits as the program
   * did. In machine mode the program has no stdin, and what it prints goes to stderr.
   */
  handOver(argv: readonly string[], options?: HandOverOptions): Promise<{ exitCode: number }>;
  /** Redacts a value that the handler obtained itself from everything written from now on. */
  secret(value: string): void;
  /** Translates a message and fills its `{name}` places. */
  t(message: string, values?: MessageValues): string;
}

/** The key at which a mutation wraps `exec`. It is looked up on each call, so a function that a middleware kept obeys it. */
export const AROUND_EXEC: unique symbol = Symbol("around exec");

export interface WrapsExec {
  [AROUND_EXEC]?(exec: Context["exec"], argv: readonly string[], options: ExecOptions): Promise<ExecResult>;
}
