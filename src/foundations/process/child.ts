import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { hold, release, startGuardian } from "./custody.ts";
import { endTree } from "./tree.ts";

/** After a program exits, its descendants may hold its pipes for ever. This is how much longer they are read. */
const DRAIN = { ms: 250, bytes: 8 * 1024 * 1024 };
/** A little more than the two seconds in which a Sobre tool cleans up and writes its envelope. */
const GRACE_MS = 2200;

interface ChildOptions {
  cwd?: string | undefined;
  /** The whole environment. */
  env: Readonly<Record<string, string | undefined>>;
  /** Written to stdin, which is then closed. `null` leaves it open and silent. */
  input?: string | Uint8Array | null | undefined;
  onStdout(chunk: Buffer): void;
  onStderr(chunk: Buffer): void;
}

export interface Exit {
  /** 128 + n if signal n ended it. */
  exitCode: number;
  signal: NodeJS.Signals | null;
}

/** A running program that leads its own process group. */
export class Child {
  readonly process: ChildProcessWithoutNullStreams;
  /** The program has exited and its output has been handed over. What it left running is being ended. Never rejects. */
  readonly done: Promise<Exit>;
  readonly #pid: number;
  #exited = false;
  #pauses = 0;
  #ending: Promise<void> | undefined;

  /** Starts a program without a shell. Rejects with the system's error (`ENOENT`, `EACCES`…) if it cannot. */
  static async start([program = "", ...args]: readonly string[], options: ChildOptions): Promise<Child> {
    startGuardian();
    const detached = process.platform !== "win32";
    const spawned = spawn(program, args, { cwd: options.cwd, env: options.env, detached, windowsHide: true });
    if (spawned.pid === undefined) throw (await once(spawned, "error"))[0];
    return new Child(spawned, spawned.pid, options);
  }

  private constructor(spawned: ChildProcessWithoutNullStreams, pid: number, options: ChildOptions) {
    hold(pid);
    this.process = spawned;
    this.#pid = pid;
    // A program may exit without reading its input.
    for (const pipe of [spawned.stdin, spawned.stdout, spawned.stderr]) pipe.on("error", () => {});
    if (options.input !== null) spawned.stdin.end(options.input);
    spawned.stdout.on("data", options.onStdout);
    spawned.stderr.on("data", options.onStderr);
    this.done = new Promise((resolve) => {
      spawned.once("exit", (code, signal) => {
        const exitCode = code ?? 128 + (signal ? constants.signals[signal] : 0);
        this.#drain(() => resolve({ exitCode, signal }));
      });
    });
  }

  get running(): boolean {
    return !this.#exited;
  }

  /**
   * Stops reading until each `pause` has had its `resume`, which blocks the program once its pipes are full. A program
   * that has exited or is being ended is read regardless.
   */
  pause(): void {
    this.#pauses++;
    this.#flow();
  }

  resume(): void {
    this.#pauses--;
    this.#flow();
  }

  /** Ends the whole tree: SIGTERM, then SIGKILL after `graceMs`. Resolves when it is gone. */
  end(graceMs: number = GRACE_MS): Promise<void> {
    this.#ending ??= endTree(this.#pid, graceMs).then(() => release(this.#pid));
    this.#flow();
    return this.#ending;
  }

  #flow(): void {
    const action = this.#pauses > 0 && !this.#exited && !this.#ending ? "pause" : "resume";
    this.process.stdout[action]();
    this.process.stderr[action]();
  }

  #drain(finished: () => void): void {
    const { stdout, stderr } = this.process;
    this.#exited = true;
    this.#flow();
    const close = (): void => {
      stdout.destroy();
      stderr.destroy();
    };
    for (const pipe of [stdout, stderr]) {
      let bytes = 0;
      pipe.on("data", (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > DRAIN.bytes) pipe.destroy();
      });
    }
    // Timers run before pipes are polled, so a busy event loop gets one more turn to read what is already there.
    const timer = setTimeout(() => setImmediate(close), DRAIN.ms);
    this.process.once("close", () => {
      clearTimeout(timer);
      // Our signal listeners go with the last child. A signal that has already arrived is delivered first.
      setImmediate(() => {
        void this.end();
        finished();
      });
    });
  }
}
