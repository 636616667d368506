import { existsSync } from "node:fs";
import { findProgram } from "./programs.ts";

export interface Surroundings {
  cwd?: string | undefined;
  /** The whole environment. */
  env: Readonly<Record<string, string | undefined>>;
}

/** Where the system looks for programs when there is no PATH. */
const DEFAULT_PATH = "/usr/bin:/bin";

/**
 * Node.js reports a program that a real-time signal has killed as one that exited 0. A shell reports 128 + n, so one
 * waits for the program on our behalf. It outlives the signals sent to the group, and keeps its remarks to itself.
 */
const WAIT = `trap : HUP INT QUIT TERM USR1 USR2; exec 9>&2 2>/dev/null; (exec "$@" 2>&9 9>&-); exit $?`;

/** A command line that runs `argv`, and whose exit code is never 0 if a signal has killed it. */
export function underWaiter(argv: readonly string[], surroundings: Surroundings): readonly string[] {
  const [program = ""] = argv;
  const { cwd, env } = surroundings;
  // Only Linux has such signals.
  if (process.platform !== "linux") return argv;
  // Started directly, a program that is missing gives the system's own error.
  if (program.startsWith("-") || !findProgram(program, env.PATH ?? DEFAULT_PATH, cwd) || !existsSync("/bin/sh"))
    return argv;
  // dash drops the variables whose names it cannot spell. With -p, bash passes them on and obeys none.
  const needsBash = Object.keys(env).some((name) => !/^[A-Za-z_]\w*$/.test(name)) && existsSync("/bin/bash");
  const shell = needsBash ? ["/bin/bash", "--norc", "-p"] : ["/bin/sh"];
  return [...shell, "-c", env.PWD === undefined ? `unset PWD; ${WAIT}` : WAIT, "sobre", ...argv];
}
