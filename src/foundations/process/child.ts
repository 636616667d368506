import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { hold, release } from "./custody.ts";
import { startGuardian } from "./guardian.ts";
import { endTree } from "./tree.ts";
import { type Surroundings, underWaiter } from "./waiter.ts";

/** After a program exits, its descendants may hold its pipes for ever. This is how much longer they are read. */
const DRAIN = { ms: 250, bytes: 8 * 1024 * 1024 };
/** A little more than the two seconds in which a Sobre tool cleans up and writes its envelope. */
const GRACE_MS = 2200;

interface ChildOptions extends Surroundings {
  /** Written to stdin, which is then closed. `null` leaves it open and silent. */
  input?: string | Uint8Array | null | undefined;
  onStdout(chunk: Buffer): void;
  onStderr(chunk: Buffer): void;
}

export interface Exit {
  /** 128 + n if signal n ended it. */
  exitCode: number;
  /** The signal that `exitCode` stands for, if that has a name. */
  signal: NodeJS.Signals | null;
}

export function exitOf(code: number | null, signal: NodeJS.Signals | null): Exit {
  const exitCode = code ?? 128 + (signal ? constants.signals[signal] : 0);
  const names = Object.keys(constants.signals) as NodeJS.Signals[];
  return { exitCode, signal: names.find((name) => 128 + constants.signals[name] === exitCode) ?? null };
}

/** npm installs programs on Windows as .cmd files, which only cmd.exe runs, with a quoting of its own. */
export async function spawner(): Promise<typeof spawn> {
  return process.platform === "win32" ? ((await import("cross-spawn")).default as typeof spawn) : spawn;
}

/** A running program in a process group of its own. `process` leads the group, and may be a shell that waits for it. */
export class Child {
  readonly process: ChildProcessWithoutNullStreams;
  /** The program has exited and its output has been handed over. What it left running is being ended. Never rejects. */
  readonly done: Promise<Exit>;
  readonly #pid: number;
  #exited = false;
  #pauses = 0;
  #ending: Promise<void> | undefined;

  /** No shell reads the arguments. Rejects with the system's error (`ENOENT`, `EACCES`…) if the program cannot start. */
  static async start(argv: readonly string[], options: ChildOptions): Promise<Child> {
    const { cwd, env } = options;
    const launch = await spawner();
    const [program = "", ...args] = underWaiter(argv, options);
    startGuardian();
    const spawned = launch(program, args, { cwd, env, detached: process.platform !== "win32", windowsHide: true });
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
      const exited = (code: number | null, signal: NodeJS.Signals | null): void => {
        if (!this.#exited) this.#drain(() => resolve(exitOf(code, signal)));
      };
      // On Windows, a program that cmd.exe did not find gives an error in place of its exit.
      spawned.once("exit", exited).on("error", () => spawned.exitCode !== null && exited(spawned.exitCode, null));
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
    // Windows has no groups to end, and may give the id to another process from now on.
    if (process.platform === "win32") this.#ending ??= Promise.resolve(release(this.#pid));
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
