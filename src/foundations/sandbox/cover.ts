// Takes a few files away from a program that is otherwise trusted with the whole machine.
import { spawnSync } from "node:child_process";
import { hidingMounts } from "./view.ts";

/** Real paths that exist. None of them can be moved or deleted. */
export interface Cover {
  /** These look empty, and what is written to them is lost. */
  hidden: readonly string[];
  readOnly: readonly string[];
  /** Folders that are as usual inside. */
  pinned: readonly string[];
}

/** bubblewrap outlives a signal to the process group, so that the program has its time to clean up and answer. */
const SIGNALS = "HUP,INT,TERM";

/** A command line that the program's own is appended to. */
export function coveringLine({ hidden, readOnly, pinned }: Cover): string[] {
  return [
    ["env", `--ignore-signal=${SIGNALS}`, "bwrap"],
    // A folder sorts before those inside it, so no mount covers another.
    ["/", ...pinned].toSorted().flatMap((folder) => ["--dev-bind", folder, folder]),
    readOnly.flatMap((path) => ["--ro-bind", path, path]),
    hidingMounts(hidden),
    ["env", `--default-signal=${SIGNALS}`],
  ].flat();
}

let isPossible: boolean | undefined;

export function canCover(): boolean {
  const [program = "", ...args] = coveringLine({ hidden: [], readOnly: [], pinned: [] });
  isPossible ??= process.platform === "linux" && spawnSync(program, [...args, "true"]).status === 0;
  return isPossible;
}
