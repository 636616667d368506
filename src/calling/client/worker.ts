// The caller's end of a worker: a tool's process that stays alive and runs one command line after another.
import { WORKER } from "../../foundations/contract/worker.ts";
import { Tail } from "../../foundations/process/bytes.ts";
import { Child, type Exit } from "../../foundations/process/child.ts";
import { withFlags, withoutFormat } from "./argv.ts";
import { type Environment, minimalEnvironment } from "./environment.ts";
import { refusal } from "./errors.ts";
import type { Launched, Launcher, OutputListeners } from "./launch.ts";
import { cancellation, excerpt } from "./results.ts";

const START_MS = 60_000;
const LONGEST_MARK = 32;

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
  #onMark: (words: string[]) => void = () => {};
  #onExit: (exit: Exit) => void = () => {};
  /** The start of a mark whose end has not arrived. */
  #mark: string | undefined;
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

  /** Runs the tool's own arguments. Ending the call ends the worker, as it would end a process of its own. */
  run(args: readonly string[], stdin: string | undefined, output: OutputListeners): Launched {
    const child = this.#child;
    let running = true;
    let pauses = 0;
    this.idle = false;
    this.#output = output;
    const done = new Promise<Exit>((resolve) => {
      const leave = (): void => {
        running = false;
        this.#output = undefined;
        this.#onMark = () => void this.end();
        for (; pauses > 0; pauses--) child.resume();
      };
      this.#onExit = (exit) => {
        leave();
        resolve(exit);
      };
      this.#onMark = ([code, last]) => {
        const exit = { exitCode: Number(code), signal: null };
        leave();
        this.#onExit = () => {};
        this.idle = last !== WORKER.last && !this.#ending;
        // Whatever the handler left running is gone before its answer is.
        resolve(this.idle ? exit : this.end().then(() => exit));
      };
    });
    child.process.stdin.write(`${JSON.stringify({ args, stdin })}\n`);
    return {
      done,
      get running() {
        return running;
      },
      pause: () => running && ++pauses && child.pause(),
      resume: () => pauses > 0 && pauses-- && child.resume(),
      end: async () => (running || this.#ending ? this.end() : undefined),
    };
  }

  #read(chunk: Buffer): void {
    const start = this.#mark === undefined ? chunk.indexOf(WORKER.mark) : 0;
    if (start !== 0) this.#output?.onStdout(start < 0 ? chunk : chunk.subarray(0, start));
    if (start < 0) return;
    const mark = (this.#mark ?? "") + chunk.toString("latin1", start, start + LONGEST_MARK);
    const end = mark.indexOf("\n");
    this.#mark = end < 0 && mark.length < LONGEST_MARK ? mark : undefined;
    if (end >= 0) this.#onMark(mark.slice(1, end).split(" "));
    else if (this.#mark === undefined) void this.end();
  }
}

/** Runs each command line in a worker of its own, so that none of its words is an argument of a process. */
export function throughOneWorker(tool: readonly string[]): Launcher {
  return async (argv, { settings, variables, stdin }, output) => {
    const env = minimalEnvironment(variables, settings.env);
    const worker = await Worker.start({ argv: workerLine(tool), cwd: settings.cwd, env }, settings.signal);
    const call = worker.run(argv.slice(1), stdin as string | undefined, output);
    return Object.assign(call, { done: call.done.finally(() => worker.end()) });
  };
}
