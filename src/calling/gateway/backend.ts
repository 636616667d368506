// A tool as a gateway holds it: described once, and kept warm if it can be.
import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import pLimit from "p-limit";
import type { CommandManifest, Manifest } from "../../foundations/contract/manifest.ts";
import type { Link } from "../client/command.ts";
import { declaredVariables, type Environment, minimalEnvironment } from "../client/environment.ts";
import { type Launcher, startProcess } from "../client/launch.ts";
import { excerpt } from "../client/results.ts";
import { type Send, sender } from "../client/send.ts";
import { WorkerPool } from "../client/worker-pool.ts";
import { withoutLackingFlags } from "./below-full.ts";
import { inputWords } from "./input-words.ts";

/** Further calls to one tool wait their turn. */
const MOST_PROCESSES = 16;
const LOG_BYTES_A_SECOND = 32 * 1024;
/** The deadlines of commands that declare none. They are long, and only stop a call that has been forgotten. */
const DEADLINE_MS = { read: 3_600_000, effect: 86_400_000 };
/** A tool reports its own deadline, unless it is stuck. A new process needs time to start as well. */
const MARGIN_MS = { warm: 1000, cold: 10_000 };

export interface Backend {
  manifest: Manifest;
  send: Send;
  /** The folder that relative paths start from. */
  folder: string;
  /** The same in every gateway that runs the same tool in the same folder. */
  identity: string;
  /** The same tool in processes of its own. A tool that runs inside this process has none. */
  reopen?: ((changes: Changes) => Backend) | undefined;
  /** What was added to the environment that the tool declares. */
  env?: Environment | undefined;
  close(): Promise<void>;
}

export interface Changes {
  /** A command line that the tool's own is appended to. */
  prefix: readonly string[];
  env: Environment;
}

/** A command of one of the gateway's tools. */
export interface Offer {
  backend: Backend;
  command: CommandManifest;
}

export interface ToolSettings {
  argv: readonly string[];
  manifest: Manifest;
  /** The command line that starts a worker, if the tool has them. */
  worker?: readonly string[] | undefined;
  /** Runs the command lines in place of any process. */
  launch?: Launcher | undefined;
  /** The tool is below the level `full`, so it has no `--input` and keeps no deadline of its own. */
  isBelowFull?: boolean | undefined;
  cwd?: string | undefined;
  /** Added to what the tool declares. `undefined` removes a variable. */
  env?: Environment | undefined;
  timeoutMs?: number | undefined;
  log(line: string): void;
}

/** A process for each call, a limited number at a time. */
function inTurn(): Launcher {
  const limit = pLimit(MOST_PROCESSES);
  return (...call) =>
    new Promise((resolve, reject) => {
      const run = async (): Promise<unknown> => {
        const started = await startProcess(...call);
        resolve(started);
        return started.done;
      };
      limit(run).catch(reject);
    });
}

/** Writing the log holds up every call, so a tool that floods its stderr gets only a share of it. */
function rationed(log: ToolSettings["log"], tool: string): ToolSettings["log"] {
  let second = 0;
  let left = 0;
  return (line) => {
    const now = Math.floor(Date.now() / 1000);
    if (now !== second) {
      second = now;
      left = LOG_BYTES_A_SECOND;
    }
    if (left <= 0) return;
    log(line.slice(0, left));
    left -= line.length + 1;
    if (left <= 0) log(`warning: LOG_CUT: ${excerpt(tool)} writes too much to stderr, and some is left out.`);
  };
}

/** One spelling for a word of a command line, so that `./tool.js` for `tool.js`, or a newer Node.js, orphans no job. */
function plainWord(word: string, folder: string): string {
  if (word === process.execPath) return "node";
  const path = resolve(folder, word);
  return word.includes("/") && existsSync(path) ? relative(folder, path) : word;
}

/** A relative `SOBRE_STATE` would lead somewhere else from each folder that a tool works in. */
export function absoluteState({ SOBRE_STATE: given }: Environment): Environment {
  return given && !given.includes("://") ? { SOBRE_STATE: resolve(given) } : {};
}

export function openBackend(settings: ToolSettings): Backend {
  const { argv, manifest, worker, launch, cwd, timeoutMs, isBelowFull } = settings;
  const env = { ...settings.env, ...absoluteState({ ...process.env, ...settings.env }) };
  const log = rationed(settings.log, manifest.name);
  const folder = cwd ?? process.cwd();
  const onStderr = (chunk: Buffer): void => log(chunk.toString().trimEnd());
  const whole = minimalEnvironment(declaredVariables(manifest), env);
  const pool = worker && new WorkerPool({ argv: worker, cwd: folder, env: whole, onStderr }, MOST_PROCESSES);
  pool?.grow();
  function deadlineOf(command: CommandManifest): number {
    const own = timeoutMs ?? command.timeoutMs;
    if (isBelowFull && timeoutMs !== undefined) return timeoutMs;
    if (own !== undefined) return own + (pool ? MARGIN_MS.warm : MARGIN_MS.cold);
    return command.effect === "read" ? DEADLINE_MS.read : DEADLINE_MS.effect;
  }
  const byLevel = isBelowFull ? { inputWords } : { timeoutMs };
  const link: Link = { argv, manifest, ...byLevel, deadlineOf, launch: pool?.launch ?? launch, start: inTurn() };
  const send = sender(link, { cwd: folder, env, onStderr: log, retries: 0 });

  function reopen({ prefix, env: more }: Changes): Backend {
    const way = worker ? { worker: [...prefix, ...worker] } : { argv: [...prefix, ...argv] };
    return openBackend({ ...settings, ...way, env: { ...env, ...more } });
  }
  return {
    manifest,
    folder,
    env,
    reopen: launch && !worker ? undefined : reopen,
    identity: JSON.stringify([manifest.name, (worker ?? argv).map((word) => plainWord(word, folder)), folder]),
    send: isBelowFull ? withoutLackingFlags(send, manifest) : send,
    close: async () => pool?.close(),
  };
}
