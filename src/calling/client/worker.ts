// The caller's end of a worker: a tool's process that stays alive and runs one command line after another.
import { WORKER, type WorkerOrder } from "../../foundations/contract/worker.ts";
import { Tail } from "../../foundations/process/bytes.ts";
import { Child, type Exit } from "../../foundations/process/child.ts";
import { withFlags, withoutFormat } from "./argv.ts";
import { type Environment, minimalEnvironment } from "./environment.ts";
import { refusal } from "./errors.ts";
import type { Launched, Launcher, OutputListeners } from "./launch.ts";
import { cancellation, excerpt } from "./results.ts";

const START_MS = 60_000;
const LONGEST_MARK = 32;
const NEWLINE = 0x0a;

const ignore = (): void => {};

export interface WorkerSettings {
  /** The command line that starts a worker. */
  argv: readonly string[];
  cwd?: string | undefined;
  /** The whole environment. */
  env: Environment;
  /** Takes what the worker writes between calls. */
  onStderr?: ((chunk: Buffer) => void) | undefined;
}

export const workerLine = (argv: readonly string[]): string[] =>
  withFlags(withoutFormat(argv), { mcp: true, worker: true });

export class Worker {
  /** It is ready for a call. */
  idle = false;
  #child!: Child;
  #output: OutputListeners | undefined;
  /** `rest` is the end of the call's output, which came with the mark. */
  #onMark: (words: string[], rest: Buffer | undefined) => void = ignore;
  #onExit: (exit: Exit) => void = ignore;
  #unfinishedMark: Buffer | undefined;
  #ending = false;

  /** Resolves once the tool has loaded. */
  static async start({ argv, cwd, env, onStderr }: WorkerSettings, signal?: AbortSignal): Promise<Worker> {
    const worker = new Worker();
    const stderr = new Tail(1024);
    worker.#child = await Child.start(argv, {
      cwd,
      env,
      input: null,
      onStdout: (chunk) => worker.#read(chunk),
      onStderr(chunk) {
        if (worker.#output) return worker.#output.onStderr(chunk);
        // An idle worker that is told to stop reports a cancellation, of which nobody need hear.
        if (worker.#ending) return;
        stderr.push(chunk);
        onStderr?.(chunk);
      },
    });
    void worker.done.then((exit) => {
      worker.idle = false;
      worker.#onExit(exit);
    });
    const giveUp = (): void => void worker.end();
    const timer = setTimeout(giveUp, START_MS);
    signal?.addEventListener("abort", giveUp);
    if (signal?.aborted) giveUp();
    worker.idle = await new Promise<boolean>((resolve) => {
      worker.#onMark = ([word]) => word === WORKER.ready && !worker.#ending && resolve(true);
      worker.#onExit = () => resolve(false);
    });
    clearTimeout(timer);
    signal?.removeEventListener("abort", giveUp);
    if (worker.idle) return worker;
    if (signal?.aborted) throw cancellation();
    const values = { text: excerpt(stderr.text().trim().split("\n").at(-1) ?? "") };
    throw refusal("START_FAILED", "The tool ended before it was ready for a call: {text}", { values });
  }

  get done(): Promise<Exit> {
    return this.#child.done;
  }

  end(): Promise<void> {
    this.idle = false;
    this.#ending = true;
    return this.#child.end();
  }

  /** Starts a call. Its output must be followed at once. */
  send(order: WorkerOrder): void {
    this.idle = false;
    this.#child.process.stdin.write(`${JSON.stringify(order)}\n`);
  }

  /**
   * Follows the call that has just started. Ending the call ends the worker, as it would end a process of its own.
   * `onEnd` is told whether the worker has gone on to an offered call, which it must then follow or end.
   */
  follow(output: OutputListeners, onEnd: (goesOn: boolean) => void): Launched {
    const child = this.#child;
    let pauses = 0;
    let finish!: (exit: Exit | Promise<Exit>) => void;
    const call = {
      running: true,
      done: new Promise<Exit>((resolve) => {
        finish = resolve;
      }),
      pause(): void {
        if (!call.running) return;
        pauses++;
        child.pause();
      },
      resume(): void {
        if (pauses === 0) return;
        pauses--;
        child.resume();
      },
      end: async (): Promise<void> => (call.running || this.#ending ? this.end() : undefined),
    };
    const leave = (exit: Exit, word: string | undefined, rest?: Buffer): void => {
      call.running = false;
      this.#output = undefined;
      this.#onMark = this.#refuseMark;
      this.#onExit = ignore;
      if (rest) output.onStdout(rest);
      for (; pauses > 0; pauses--) child.resume();
      const isFit = word !== WORKER.last && !this.#ending;
      this.idle = isFit && word !== WORKER.next;
      // A worker that cannot go on is ended first, so that nothing its handler left running outlasts the answer.
      finish(isFit || !child.running ? exit : this.end().then(() => exit));
      onEnd(isFit && word === WORKER.next);
    };
    this.#output = output;
    this.#onExit = (exit) => leave(exit, WORKER.last);
    this.#onMark = ([code, word], rest) => leave({ exitCode: Number(code), signal: null }, word, rest);
    return call;
  }

  /** A worker that writes a mark out of turn can no longer be understood. */
  readonly #refuseMark = (): void => void this.end();

  #read(chunk: Buffer): void {
    const bytes = this.#unfinishedMark ? Buffer.concat([this.#unfinishedMark, chunk]) : chunk;
    this.#unfinishedMark = undefined;
    for (let at = 0; at < bytes.length; ) {
      const start = bytes.indexOf(WORKER.mark, at);
      const end = start < 0 ? -1 : bytes.indexOf(NEWLINE, start);
      const output = start === at ? undefined : bytes.subarray(at, start < 0 ? undefined : start);
      if (end >= 0) {
        this.#onMark(bytes.toString("latin1", start + 1, Math.min(end, start + LONGEST_MARK)).split(" "), output);
        at = end + 1;
        continue;
      }
      if (output) this.#output?.onStdout(output);
      if (start >= 0 && bytes.length - start > LONGEST_MARK) this.#refuseMark();
      else if (start >= 0) this.#unfinishedMark = bytes.subarray(start);
      return;
    }
  }
}

/** Runs each command line in a worker of its own, so that none of its words is an argument of a process. */
export function throughOneWorker(tool: readonly string[]): Launcher {
  return async (argv, { settings, variables, stdin }, output) => {
    const env = minimalEnvironment(variables, settings.env);
    const worker = await Worker.start({ argv: workerLine(tool), cwd: settings.cwd, env }, settings.signal);
    worker.send({ args: argv.slice(1), stdin: stdin as string | undefined });
    const call = worker.follow(output, ignore);
    return Object.assign(call, { done: call.done.finally(() => worker.end()) });
  };
}
