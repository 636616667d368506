import { setMaxListeners } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { EXIT } from "../../foundations/contract/exit-codes.ts";
import { removeTree } from "../../foundations/disk/trees.ts";
import type { Environment } from "../../foundations/disk/user-folders.ts";
import type { CommandLine } from "./command-line.ts";
import { SECRET_CANARY, SECRET_NAME } from "./environment.ts";
import type { Fixture } from "./fixture.ts";
import { type Captured, type Launch, type Live, launch } from "./launch.ts";
import { commandOf, lineOf, type Retelling } from "./reproduction.ts";
import { type Run, readRun } from "./run.ts";
import { type Access, launchConfined, type Sandbox } from "./sandbox.ts";
import { attempt } from "./tree.ts";
import { skip } from "./verdict.ts";
import { WIRINGS, type Wiring, withoutStdin } from "./wiring.ts";
import { WORKSPACE, Workspace } from "./workspace.ts";

/** The circumstances of one run. */
export interface Conditions extends Retelling {
  env?: Environment;
  /** Empty unless given. `null` leaves it open and silent. */
  stdin?: string | null;
  wiring?: Wiring;
  /** Run here, and not in a fresh copy. */
  workspace?: Workspace;
  /** A shell command that first changes the copy. The reproduction has the very same text. */
  setup?: string;
  during?(live: Live): Promise<void>;
  /** Record what it changes on disk. */
  watch?: boolean;
  /** Start at once: another run, which holds a place in the queue, is waiting for this one. */
  urgent?: boolean;
  /** The command is declared to have effects. */
  hasEffects?: boolean;
  /** It is allowed to apply them. */
  real?: boolean;
}

interface LabSettings {
  commandLine: CommandLine;
  fixture: Fixture | undefined;
  env: Environment;
  /** The caller's own variables, which win over the workspace's. */
  passed: Record<string, string>;
  limitMs: number;
  signal: AbortSignal;
  sandbox: Sandbox | undefined;
  /** Why commands with effects may not run, if they may not. */
  refusal: string | undefined;
  /** Commands with effects get the network too. */
  network: boolean;
}

/** Runs the tool, a few runs at a time, each in a workspace. */
export class Lab {
  readonly settings: LabSettings;
  /** The variables of the tool's secret inputs, once its manifest is known. */
  secretVariables: string[] = [];
  /** The exit codes that come with a result. A foreign tool has its own. */
  dataExits: number[] = [EXIT.ok, EXIT.partial];
  readonly #root = realpathSync(mkdtempSync(join(tmpdir(), "sobre-check-")));
  readonly #waiting: (() => void)[] = [];
  // More than the cores, because some runs only wait.
  #freePlaces = Math.min(8, availableParallelism() + 2);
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

  /** A command with effects can reach nothing but its workspace, so all that it does can be seen. */
  get isSealed(): boolean {
    return this.settings.sandbox !== undefined && !this.settings.network;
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
    if (conditions.hasEffects && this.settings.refusal) skip(this.settings.refusal);
    if (!conditions.urgent) await this.#takePlace();
    try {
      this.settings.signal.throwIfAborted();
      const runIn = (workspace: Workspace): Promise<Run> => this.#runIn(workspace, operation, mode, args, conditions);
      return await (conditions.workspace ? runIn(conditions.workspace) : this.inWorkspace(runIn));
    } finally {
      if (!conditions.urgent) this.#leavePlace();
    }
  }

  /** Changes a workspace with a shell command. That is confined too, since the tool may have left links there. */
  async prepare(workspace: Workspace, line: string): Promise<void> {
    await this.runHelper(["/bin/sh", "-c", line], workspace);
    workspace.history.push(line);
  }

  /** Runs a program that is not the tool, where the tool would run. */
  runHelper(argv: readonly string[], workspace: Workspace): Promise<Captured> {
    const access = { writable: [workspace.root], network: false };
    return this.#launch(argv, access, { cwd: workspace.work, env: this.settings.env, stdin: "" });
  }

  close(): void {
    attempt(() => removeTree(this.#root));
  }

  async #takePlace(): Promise<void> {
    if (this.#freePlaces > 0) this.#freePlaces--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  #leavePlace(): void {
    const next = this.#waiting.shift();
    if (next) next();
    else this.#freePlaces++;
  }

  #launch(argv: readonly string[], access: Access, given: Omit<Launch, "limitMs" | "signal">): Promise<Captured> {
    const { sandbox, limitMs, signal } = this.settings;
    const options = { ...given, limitMs, signal };
    return sandbox ? launchConfined(sandbox, argv, access, options) : launch(argv, options);
  }

  async #runIn(
    workspace: Workspace,
    operation: string,
    mode: Run["mode"],
    args: readonly string[],
    conditions: Conditions,
  ): Promise<Run> {
    const { env, stdin, wiring, setup, during, watch, hasEffects, real } = conditions;
    const { commandLine, passed, network } = this.settings;
    if (setup) await this.prepare(workspace, setup);
    const before = watch ? workspace.snapshot() : undefined;

    const words = [...commandLine.words, ...args];
    const scratch = wiring ? [this.#newPath()] : [];
    for (const folder of scratch) mkdirSync(folder);
    const wired = wiring ? WIRINGS[wiring].argv(words, `${scratch[0]}/file`) : words;
    const canaries = Object.fromEntries(this.secretVariables.map((name) => [name, SECRET_CANARY]));
    const captured = await this.#launch(
      stdin === undefined ? withoutStdin(wired) : wired,
      { writable: [workspace.root, ...scratch], network: network || !hasEffects },
      {
        cwd: workspace.work,
        env: { ...this.settings.env, ...workspace.environment, ...canaries, ...passed, ...env },
        stdin,
        during,
      },
    );

    const changes = before ? workspace.changesSince(before) : [];
    const command = commandOf(words, conditions, { ...captured, changes });
    workspace.history.push(command);
    workspace.hasState ||= real === true;
    const hidden = Object.fromEntries(this.passedSecrets.map(([name]) => [name, undefined]));
    const relative = (text: string): string => text.replaceAll(workspace.root, WORKSPACE);
    const trace = wiring === "traced" ? attempt(() => readFileSync(`${scratch[0]}/file`, "utf8")) : undefined;
    return readRun({
      ...captured,
      operation,
      mode,
      command,
      line: lineOf(workspace, { ...canaries, ...passed, ...hidden }),
      hasData: !captured.stopped && this.dataExits.includes(captured.exitCode),
      stdout: relative(captured.bytes.toString()),
      stderr: relative(captured.stderr),
      trace: trace && relative(trace),
      changes,
    });
  }

  /** Every name has the same length, so that output which holds a path keeps its size. */
  #newPath(): string {
    return join(this.#root, `${++this.#names}`.padStart(5, "0"));
  }
}
