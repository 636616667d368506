import type { Secrets } from "../../foundations/secrets/secrets.ts";
import type { Lifetime } from "./lifetime.ts";
import type { RunOptions } from "./options.ts";

export type GuardLevel = "light" | "watchdog" | "supervisor";

export interface Channel {
  /** Synchronous and complete: it blocks while the reader is slow. The bytes may be reused once it returns. */
  write(chunk: string | Uint8Array): void;
  /** Set when the channel is a terminal. */
  readonly terminal?: { columns: number } | undefined;
}

/** The process, as far as a run needs it. Tests and servers supply their own. */
export interface Host {
  stdout: Channel;
  stderr: Channel;
  env: Readonly<Record<string, string | undefined>>;
  /** Opens stdin. Called only when an argument or a question asks for it. */
  stdin(): NodeJS.ReadableStream;
  /** @internal All that stdin holds, where a server has it already. */
  stdinText?: string | undefined;
  /** stdin and stderr are both terminals. */
  interactive: boolean;
  /** stdout and stderr are one pipe or file. */
  readonly oneReader?: boolean;
  /** @internal A worker's run: nothing else runs in the process meanwhile. */
  exclusive?: boolean;
  /** Cancels the run. */
  signal?: AbortSignal;
  /** @internal Present when the run has the process to itself. */
  overseer?: Overseer;
}

/** What a protocol is served on. */
export type Stdio = Pick<Host, "stdin" | "stdout" | "stderr"> & { signal: AbortSignal };

export type Cause = "CANCELLED" | "TIMEOUT" | "INTERNAL";

/**
 * Endings that are composed in advance. The watchdog or the supervisor writes one if the run's thread is stuck or dead.
 */
export interface LastWords extends Record<Cause, string> {
  /** The endings are envelopes for stdout, and not messages for stderr. */
  machine: boolean;
  /** The `started` line, for a stream that has not begun. */
  opening: string;
}

export interface OverseenOutput {
  /** The handler has stdout to itself. */
  readonly takenOver: boolean;
  /** Writes the events that are waiting for their batch. */
  flush(): void;
  /** Takes anything drawn in place off the terminal. */
  clear(): void;
  lastWords(): LastWords;
}

/** A run, as the guard sees it. */
export interface Overseen {
  readonly host: Host;
  readonly options: Readonly<Pick<RunOptions, "format" | "quiet">>;
  readonly secrets: Secrets;
  readonly lifetime: Lifetime;
  readonly output: OverseenOutput;
}

/** @internal Told of each stage of a run, so that it can keep the contract if the run cannot. */
export interface Overseer {
  begin(run: Overseen): void;
  /** The command and its deadline are known, and the author's code is about to run. */
  executing(): void;
  /** The input has been read, so every secret is known. */
  handling(): void;
  /** The run serves a protocol on stdin and stdout. With `onSignal`, the first signal only calls it. */
  serving(options?: { onSignal?: (() => void) | undefined }): void;
  /** Starts the watchdog, because from now on a signal must be answered with an envelope. */
  watch(): void;
  eventsWaiting(waiting: boolean): void;
  /** Resolves once a rejection that the handler left unhandled has had its turn to surface. */
  settled(): Promise<void>;
  /** Runs a program with the real stdin, stdout and stderr, and gives its exit code. */
  handOver?(argv: readonly string[], options: { cwd?: string | undefined; env: Host["env"] }): Promise<number>;
  ending(): void;
  ended(exitCode: number): void;
}
