import type { Run } from "./run.ts";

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
  /** stdin and stderr are both terminals. */
  interactive: boolean;
  /** Cancels the run. */
  signal?: AbortSignal;
  /** @internal Present when the run has the process to itself. */
  overseer?: Overseer;
}

/** @internal Told of each stage of a run, so that it can keep the contract if the run cannot. */
export interface Overseer {
  begin(run: Run): void;
  /** The command and its deadline are known, and the author's code is about to run. */
  executing(): void;
  /** The input has been read, so every secret is known. */
  handling(): void;
  /** The run serves a protocol on stdin and stdout. */
  serving(): void;
  /** The handler has taken on something that a signal must not cut short unnoticed. */
  watch(): void;
  eventsWaiting(waiting: boolean): void;
  /** Resolves once a rejection that the handler left unhandled has had its turn to surface. */
  settled(): Promise<void>;
  ending(): void;
  ended(exitCode: number): void;
}
