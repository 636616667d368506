// A sandbox ends with its command, and so does whatever the command left running, perhaps half-way through a file.
import { existsSync, mkdirSync, rmSync } from "node:fs";

const NOTES = "/dev/sobre-notes";

/**
 * Gives such processes two seconds to finish, and notes if any is left. `kill -0 -1` finds any process of the sandbox
 * but its first and the caller. The shell's own remarks, such as "Killed", are kept out of the command's output.
 */
const WAITER = `trap : HUP INT TERM; exec 3>&2 2>/dev/null
(exec "$@" 2>&3 3>&-); code=$? turns=0
while kill -0 -1; do
  [ $((turns += 1)) -le 40 ] || { true > ${NOTES}/stragglers; break; }
  command -p sleep 0.05
done
exit $code`;

export interface StragglerWatch {
  /** A program to run the command under, inside the sandbox. */
  waiter: string[];
  mounts: string[];
  found(): boolean;
}

export function watchStragglers(folder: string): StragglerWatch {
  const notes = `${folder}/notes`;
  mkdirSync(notes, { recursive: true });
  rmSync(`${notes}/stragglers`, { force: true });
  return {
    waiter: ["/bin/sh", "-c", WAITER, "sobre"],
    mounts: ["--bind", notes, NOTES],
    found: () => existsSync(`${notes}/stragglers`),
  };
}
