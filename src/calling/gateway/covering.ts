// How to start a tool so that it finds the gateway's own files empty, and cannot move the folders that hold them.
import { existsSync, statSync } from "node:fs";
import { foldersAbove, isWithin } from "../../foundations/disk/paths.ts";
import { coveringLine } from "../../foundations/sandbox/cover.ts";
import type { Offer } from "./backend.ts";
import { type OwnFiles, realPathOf } from "./own-files.ts";

const existing = (paths: readonly string[]): string[] => [
  ...new Set(paths.filter((path) => existsSync(path)).map((path) => realPathOf(path))),
];

/** A mount goes with its file. This changes when a file is made or replaced, and so needs a new mount. */
export const stampOf = ({ files, state }: OwnFiles): string =>
  [...files, ...state]
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    // A new file often gets the number of one that has just been deleted.
    .map((entry) => entry && `${entry.ino} ${entry.birthtimeMs}`)
    .join();

/** The command line that goes before the tool's own. An effect is left its state, and any tool its own script. */
export function coverFor({ backend, command }: Offer, own: OwnFiles, roots: readonly string[]): string[] {
  const all = existing([...own.files, ...own.state]);
  const closed = command.effect === "read" ? all : existing(own.files);
  const outermost = closed.filter((path) => !foldersAbove(path).some((folder) => closed.includes(folder)));
  const sources = own.sources.get(backend.manifest.name) ?? [];
  const above = [...new Set(all.flatMap(foldersAbove))];
  return coveringLine({
    hidden: outermost.filter((path) => !sources.includes(path)),
    readOnly: outermost.filter((path) => sources.includes(path)),
    pinned: above.filter((folder) => roots.some((root) => isWithin(folder, root))),
  });
}
