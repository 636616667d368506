import { existsSync } from "node:fs";
import { Failure } from "../../foundations/contract/failure.ts";
import { Tail } from "../../foundations/process/bytes.ts";
import type { Exit } from "../../foundations/process/child.ts";
import { type LineSplitter, logLines, textLines } from "../../foundations/process/lines.ts";
import { withFormat } from "./argv.ts";
import { refusal } from "./errors.ts";
import type { Launched } from "./launch.ts";
import type { ToolRequest } from "./request.ts";
import { cancellation, excerpt } from "./results.ts";

/** How long a tool may stay after its whole answer. */
const LINGER_MS = 1500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** If one of these throws, the tool is ended. */
interface Listener {
  onStdout(chunk: Buffer): void;
  onStderrLines?(lines: string[], bytes: number): void;
  /** Whether the whole answer has arrived. It is asked when stdout has been quiet for a while. */
  isComplete(): boolean;
}

/** One command line and its answer, under its deadline and the caller's signal. */
export class Exchange {
  /** Why the client ended the tool, or could not start it. */
  failure: Failure | undefined;
  /** The failure is a deadline or a cancellation, so the tool's final answer is still read. */
  interrupted = false;
  /** The tool had to be ended after its answer. */
  lingered = false;
  /** Undefined if it never started, lingered, or has no process to exit. */
  exit: Exit | undefined;
  readonly stderr: Tail = new Tail();
  readonly request: ToolRequest;
  readonly #timeLeft: number;
  #child: Launched | undefined;
  #callerError: { error: unknown } | undefined;

  constructor(request: ToolRequest, timeLeft: number = request.timeout) {
    this.request = request;
    this.#timeLeft = timeLeft;
  }

  /** Ends the tool. Anything but a `Failure` came from the caller's own code, and is thrown by `rethrow`. */
  #stop(reason: unknown): void {
    if (!(reason instanceof Failure)) this.#callerError ??= { error: reason };
    this.failure ??= reason instanceof Failure ? reason : cancellation();
    void this.#child?.end();
  }

  rethrow(): void {
    if (this.#callerError) throw this.#callerError.error;
  }

  /** Reads nothing more until `work` is over. */
  holdUntil(work: Promise<unknown>): void {
    const child = this.#child;
    child?.pause();
    void work.then(() => child?.resume());
  }

  async run(format: "json" | "ndjson", listener: Listener): Promise<void> {
    const { argv, launch, timeout, settings } = this.request;
    const cancel = (): void => this.#interrupt(cancellation());
    if (settings.signal?.aborted) return cancel();

    let lines: LineSplitter | undefined;
    let quiet: NodeJS.Timeout | undefined;
    let readable = true;
    const endIfComplete = (): void => {
      this.lingered ||= !this.failure && this.#child?.running === true && listener.isComplete();
      if (this.lingered) void this.#child?.end();
    };
    try {
      this.#child = await launch(withFormat(argv, format), this.request, {
        onStdout: (chunk) => {
          try {
            if (readable) listener.onStdout(chunk);
          } catch (error) {
            readable = false;
            this.#stop(error);
          }
          if (!this.#child?.running) return;
          // After a stall in this process, the timer runs before the news of an exit is read.
          quiet = quiet?.refresh() ?? setTimeout(() => setImmediate(endIfComplete), LINGER_MS);
        },
        onStderr: (chunk) => {
          this.stderr.push(chunk);
          if (settings.onStderr || listener.onStderrLines) lines ??= logLines();
          for (const block of lines?.push(chunk) ?? []) this.#passStderr(block, listener);
        },
      });
    } catch (error) {
      return this.#stop(error instanceof Failure ? error : startFailure(this.request, error as NodeJS.ErrnoException));
    }

    const expire = (): void => {
      endIfComplete();
      if (this.lingered || !this.#child?.running) return;
      this.#interrupt(refusal("TIMEOUT", "The tool did not finish within {ms} ms.", { values: { ms: timeout } }));
    };
    const hasDeadline = this.#child.running && this.#timeLeft <= LONGEST_TIMER_MS;
    // The call itself keeps this process alive, and a timer that does not is cheaper to set again.
    const deadline = hasDeadline ? setTimeout(expire, Math.max(1, this.#timeLeft)).unref() : undefined;
    // A worker's output can arrive before its call has been handed over.
    if (this.failure) void this.#child.end();
    const signal = this.#child.running ? settings.signal : undefined;
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    const exit = await this.#child.done.catch((error) => void this.#stop(error));
    clearTimeout(deadline);
    clearTimeout(quiet);
    signal?.removeEventListener("abort", cancel);
    if (lines) this.#passStderr(lines.rest(), listener);
    if (this.lingered || this.failure) await this.#child.end();
    if (!this.lingered) this.exit = exit;
  }

  #interrupt(failure: Failure): void {
    this.interrupted ||= !this.failure;
    this.#stop(failure);
  }

  #passStderr(block: Buffer, listener: Listener): void {
    const lines = textLines(block);
    try {
      listener.onStderrLines?.(lines, block.length);
      if (!this.#callerError) for (const line of lines) this.request.settings.onStderr?.(line);
    } catch (error) {
      this.#stop(error);
    }
  }
}

function startFailure({ argv, settings: { cwd } }: ToolRequest, error: NodeJS.ErrnoException): Failure {
  const values = { program: excerpt(argv[0] ?? ""), folder: excerpt(cwd ?? ""), reason: error.code ?? "" };
  const options = { values, details: { reason: values.reason }, cause: error };
  // The system gives the same code for a missing program and a missing working folder.
  if (cwd && !existsSync(cwd)) return refusal("START_FAILED", "The folder {folder} does not exist.", options);
  if (error.code === "ENOENT") return refusal("START_FAILED", "The program {program} was not found.", options);
  return refusal("START_FAILED", "The program {program} could not be started: {reason}.", options);
}
