import type { ExecOptions } from "sobre";
import { type Caller, type Ending, failureOf } from "./errors.ts";
import { folderOf, writableDevice } from "./folders.ts";

export interface Call<Message> {
  /** Outside values. They follow `--`, so that none is read as a flag. */
  operands?: readonly string[];
  /** Exit codes that the caller deals with, besides 0. */
  accept?: readonly number[];
  env?: ExecOptions["env"];
  /** Asks for text, since some commands show their progress only there. */
  text?: boolean;
  /** Is given each line of JSON, from stdout and stderr alike. */
  onMessage?: (message: Message) => void;
  /** Is given each line that is not JSON. restic writes some even with `--json`. */
  onText?: (line: string) => void;
}

const SIGNALLED = /^\W*(?:\[2K)?signal \w+ received, cleaning up/;
const NO_ROOM = /no space left on device|disk quota exceeded/i;

/** The flag that leaves out exactly this absolute path. */
export const excluding = (path: string): string => `--exclude=${path.replace(/[\\*?[]/g, "\\$&")}`;

/** Runs restic on one repository. */
export class Restic {
  /** The location without its credentials, for plans and messages. */
  readonly repo: string;
  /** Such a repository takes no lock, so that it can still be verified and restored from. */
  readonly #readOnly: boolean;
  readonly #env: ExecOptions["env"];
  readonly #ctx: Caller;

  constructor(repo: string, secrets: ExecOptions["env"], ctx: Caller) {
    const folder = folderOf(repo);
    this.repo = repo;
    this.#readOnly = folder !== undefined && writableDevice(`${folder}/locks`) === undefined;
    this.#ctx = ctx;
    this.#env = {
      ...secrets,
      RESTIC_REPOSITORY_FILE: undefined,
      // It would hide the snapshots of other hosts.
      RESTIC_HOST: undefined,
      // It would spell the working folder in another way than we do.
      PWD: undefined,
      RESTIC_PROGRESS_FPS: "10",
    };
  }

  async run<Message>(args: readonly string[], call: Call<Message> = {}): Promise<Ending> {
    const { operands = [], accept = [], env, text, onMessage, onText } = call;
    const flags = [...(text ? [] : ["--json"]), ...(this.#readOnly ? ["--no-lock"] : [])];
    let reason = "";
    let signalled = false;
    let noRoom = false;
    const { exitCode } = await this.#ctx.exec(["restic", ...flags, ...args, "--", ...operands], {
      env: { ...this.#env, ...env },
      onLine(line, channel) {
        signalled ||= channel === "stderr" && SIGNALLED.test(line);
        noRoom ||= channel === "stderr" && NO_ROOM.test(line);
        if (!/^(\[?\{".*\}\]?|\[\])$/s.test(line)) {
          // In text, the last message may take several lines.
          if (channel === "stderr") reason = reason.startsWith("Fatal: ") ? `${reason} ${line}`.slice(0, 2000) : line;
          return onText?.(line);
        }
        const message = JSON.parse(line);
        if (message.message_type === "exit_error") reason = message.message;
        else onMessage?.(message);
      },
    });
    const ending = {
      exitCode,
      signalled,
      noRoom,
      reason: reason.replaceAll("Fatal: ", "").replace(/\s+/g, " ").trim(),
    };
    if (exitCode === 0 || (accept.includes(exitCode) && !signalled)) return ending;
    throw this.failure(ending);
  }

  /** Runs a command that leaves no trace: no lock in the repository and no cache. Plans and checks use only this. */
  look<Message>(args: readonly string[], call?: Call<Message>): Promise<Ending> {
    return this.run(["--no-lock", "--no-cache", ...args], call);
  }

  requireWritable(): void {
    if (!this.#readOnly) return;
    throw this.#ctx.error("REPOSITORY_READ_ONLY", "{repo} cannot be written to.", { values: { repo: this.repo } });
  }

  failure(ending: Ending): Error {
    return failureOf(ending, this.repo, this.#ctx);
  }
}

/** Earlier versions have neither the exit codes nor the JSON that this tool reads. */
export async function requireRestic(ctx: Caller): Promise<void> {
  const hint = "Install restic 0.18 or later: https://restic.net";
  const { stdout } = await ctx
    .exec(["restic", "version"], { env: { RESTIC_PASSWORD_COMMAND: undefined } })
    .catch((error) => {
      if (error.code !== "ENOENT" && error.code !== "EACCES") throw error;
      throw ctx.error("RESTIC_NOT_FOUND", "restic is not on the PATH.", { hint });
    });
  const [version = "restic", major, minor] = /^restic (\d+)\.(\d+)\S*/.exec(stdout) ?? [];
  if (Number(major) > 0 || Number(minor) >= 18) return;
  throw ctx.error("RESTIC_TOO_OLD", "This {version} is too old.", { values: { version }, hint });
}
