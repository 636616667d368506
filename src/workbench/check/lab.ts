import { setMaxListeners } from "node:events";
import { mkdtempSync, realpathSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { type CommandLine, shellLine } from "./command-line.ts";
import { type Environment, SECRET_CANARY, SECRET_NAME } from "./environment.ts";
import type { Fixture } from "./fixture.ts";
import { type Live, launch } from "./launch.ts";
import { type Run, readRun } from "./run.ts";
import { removeTree } from "./tree.ts";
import { WIRINGS, type Wiring } from "./wiring.ts";
import { WORKSPACE, Workspace } from "./workspace.ts";

/** The circumstances of one run. */
export interface Conditions {
  env?: Environment;
  /** Empty unless given. `null` leaves it open and silent. */
  stdin?: string | null;
  wiring?: Wiring;
  /** Run here, and not in a fresh copy. */
  workspace?: Workspace;
  prepare?(workspace: Workspace): void;
  during?(live: Live): Promise<void>;
  /** Record what it changes on disk. */
  watch?: boolean;
  /** Start at once: another run, which holds a place in the queue, is waiting for this one. */
  urgent?: boolean;
}

interface LabSettings {
  commandLine: CommandLine;
  fixture: Fixture | undefined;
  env: Environment;
  /** The caller's own variables, which win over the workspace's. */
  passed: Record<string, string>;
  limitMs: number;
  signal: AbortSignal;
}

/** Runs the tool, a few runs at a time, each in a workspace. */
export class Lab {
  readonly settings: LabSettings;
  /** The variables of the tool's secret inputs, once its manifest is known. */
  secretVariables: string[] = [];
  readonly #root = realpathSync(mkdtempSync(join(tmpdir(), "sobre-check-")));
  readonly #waiting: (() => void)[] = [];
  // More than the cores, because some runs only wait.
  #places = Math.min(8, availableParallelism() + 2);
  #names = 0;

  constructor(settings: LabSettings) {
    this.settings = settings;
    setMaxListeners(0, settings.signal);
  }

  /** Those of the caller's variables that hold secrets. */
  get passedSecrets(): [name: string, value: string][] {
    return Object.entries(this.settings.passed).filter(
      ([name]) => SECRET_NAME.test(name) || this.secretVariables.includes(name),
    );
  }

  /** Values that must show nowhere. A short one would turn up in output by chance. */
  get secrets(): string[] {
    return [SECRET_CANARY, ...this.passedSecrets.map(([, value]) => value).filter((value) => value.length >= 8)];
  }

  /** Lends a workspace for runs that build on one another. */
  async inWorkspace<T>(use: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = new Workspace(this.#newPath(), this.settings.fixture, this.settings.commandLine.links);
    try {
      return await use(workspace);
    } finally {
      workspace.remove();
    }
  }

  async run(operation: string, mode: Run["mode"], args: readonly string[], conditions: Conditions = {}): Promise<Run> {
    if (!conditions.urgent && --this.#places < 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      this.settings.signal.throwIfAborted();
      const runIn = (workspace: Workspace): Promise<Run> => this.#runIn(workspace, operation, mode, args, conditions);
      return await (conditions.workspace ? runIn(conditions.workspace) : this.inWorkspace(runIn));
    } finally {
      if (!conditions.urgent && this.#places++ < 0) this.#waiting.shift()?.();
    }
  }

  close(): void {
    removeTree(this.#root);
  }

  async #runIn(
    workspace: Workspace,
    operation: string,
    mode: Run["mode"],
    args: readonly string[],
    { env = {}, stdin, wiring, prepare, during, watch }: Conditions,
  ): Promise<Run> {
    const { commandLine, limitMs, passed, signal } = this.settings;
    const wire = wiring && WIRINGS[wiring];
    const words = [...commandLine.words, ...args];
    const canaries = Object.fromEntries(this.secretVariables.map((name) => [name, SECRET_CANARY]));
    prepare?.(workspace);
    const before = watch ? workspace.snapshot() : undefined;
    const captured = await launch(wire ? wire.argv(words, this.#newPath()) : words, {
      cwd: workspace.work,
      env: { ...this.settings.env, ...workspace.environment, ...canaries, ...passed, ...env },
      stdin,
      limitMs,
      signal,
      during,
    });
    const variables = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
    const line = shellLine([...(variables.length > 0 ? ["env", ...variables] : []), ...commandLine.given, ...args]);
    return readRun({
      ...captured,
      operation,
      mode,
      line: wire ? wire.line(line) : stdin === null ? `sleep 60 | ${line}` : line,
      stdout: captured.bytes.toString().replaceAll(workspace.root, WORKSPACE),
      stderr: captured.stderr.replaceAll(workspace.root, WORKSPACE),
      changes: before ? workspace.changesSince(before) : [],
    });
  }

  /** All of one length, so that output which holds a path keeps its size. */
  #newPath(): string {
    return join(this.#root, `${++this.#names}`.padStart(5, "0"));
  }
}
