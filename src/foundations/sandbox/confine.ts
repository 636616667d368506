// Runs one command under bubblewrap.
import { failure } from "../contract/failure.ts";
import type { Environment } from "../disk/user-folders.ts";
import { follow } from "../process/follow.ts";
import { bubblewrap, type Means } from "./bubblewrap.ts";
import type { Additions, Confinement } from "./confinement.ts";
import { deviceGuard } from "./devices.ts";
import { unavailable } from "./errors.ts";
import { readMountTable } from "./mount-table.ts";
import { seccompFilter } from "./seccomp.ts";
import { minimalEnvironment } from "./view.ts";

export type { Confinement };

/**
 * Hands bubblewrap the filter in `$0` on descriptor 6, and gives the command real pipes. Node.js would give it
 * sockets, on which `> /dev/stderr` fails.
 */
const LAUNCHER = `exec 5>&1 7<&0
exit $({ { { printf "$0" | "$@" 6<&0 <&7 3>&- 4>&- 5>&- 7<&-; echo $? >&4; } 2>&1 >&3 | cat >&2; } 3>&1 | cat >&5; } 4>&1)`;

/**
 * The sandbox's first process, which writes a NUL to say that it is there. The variables travel under other names,
 * so that one such as LD_PRELOAD cannot act on the programs outside, and no value shows in a command line.
 */
function entrance(carriers: readonly string[]): string[] {
  const exports = carriers.map((name) => `export "$${name}"; unset ${name}; `).join("");
  return ["/bin/sh", "-c", `unset OLDPWD; ${exports}printf '\\0' >&2; exec "$@"`, "sobre"];
}

/** Gives the command's exit code, or what was said about a sandbox that never started. */
async function launch(argv: readonly string[], env: Environment, options: Confinement): Promise<number | string> {
  let started = false;
  let complaint = "";
  function onOutput(chunk: Buffer, channel: "stdout" | "stderr"): unknown {
    if (started || channel === "stdout") return options.onOutput?.(chunk, channel);
    const mark = chunk.indexOf(0);
    started = mark >= 0;
    if (!started) complaint += chunk;
    return started && mark + 1 < chunk.length && options.onOutput?.(chunk.subarray(mark + 1), channel);
  }
  const exitCode = await follow(argv, { ...options, cwd: "/", env, onOutput });
  return started ? exitCode : (complaint.trim().split("\n").at(-1) ?? "");
}

/** Hands bubblewrap the filter and nothing else: the command has the launcher's own stdin, stdout and stderr. */
const DIRECT_LAUNCHER = `exec 7<&0; printf "$0" | "$@" 6<&0 <&7 7<&-`;

/** What to start in order to run a command in the sandbox, for a caller that looks after the process itself. */
export function confinedCommand(
  argv: readonly string[],
  options: Confinement,
  means: Means,
  launcher: string = DIRECT_LAUNCHER,
): { argv: string[]; env: Environment } {
  const filter = process.platform === "linux" ? seccompFilter(options.sockets) : undefined;
  if (!filter) throw unavailable(`there is no sandbox for ${process.platform} on ${process.arch}`);
  const { hostEnv = process.env } = options;
  const variables = Object.entries({ ...minimalEnvironment(hostEnv), ...options.env })
    .filter(([, value]) => value !== undefined)
    .map(([name, value], index): [string, string] => {
      if (/^[A-Za-z_]\w*$/.test(name)) return [`SOBRE_VARIABLE_${index}`, `${name}=${value}`];
      throw failure("INVALID_ARGUMENTS", '"{name}" is not the name of a variable.', { values: { name } });
    });
  const env = { PATH: hostEnv.PATH, ...Object.fromEntries(variables) };
  const escapedFilter = Array.from(filter, (byte) => `\\${byte.toString(8)}`).join("");
  const table = readMountTable();
  const outer = ["/bin/sh", "-c", launcher, escapedFilter, ...deviceGuard(table), ...(means.tracer ?? [])];
  const inner = [...entrance(variables.map(([carrier]) => carrier)), ...argv];
  return { argv: [...outer, ...bubblewrap(options, means, table), ...inner], env };
}

const MOST_TRIES = 4;

export async function confine(argv: readonly string[], options: Confinement, additions: Additions): Promise<number> {
  function attempt(overlays: boolean): Promise<number | string> {
    const command = confinedCommand(argv, options, { ...additions, overlays, landlock: !overlays }, LAUNCHER);
    return launch(command.argv, command.env, options);
  }

  // Overlays need bubblewrap 0.10 and Linux 5.11. A sandbox that did not start has run nothing.
  let first = await attempt(true);
  // A temporary folder that was to be mounted may have gone in the meantime.
  for (let tries = 1; tries < MOST_TRIES && /No such file/.test(`${first}`); tries++) first = await attempt(true);
  const result = typeof first === "number" ? first : await attempt(false);
  if (typeof result === "number") return result;
  throw unavailable(/bwrap: (?:command )?not found/.test(result) ? "bwrap was not found" : result);
}

/**
 * Runs a command that can read the machine, but for its secrets, and change nothing on it. Gives its exit code, or
 * throws `SANDBOX_UNAVAILABLE`.
 */
export function runConfined(argv: readonly string[], options: Confinement = {}): Promise<number> {
  return confine(argv, options, {});
}
