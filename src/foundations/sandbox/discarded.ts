// Temporary folders and caches take writes, which are then thrown away.
import { type BigIntStats, readFileSync } from "node:fs";
import { namesIn, visitUnder } from "../disk/trees.ts";
import type { Environment } from "../disk/user-folders.ts";
import { cachesOf, outermost } from "./view.ts";

/** A file or a link that a command wrote in a temporary folder or a cache. */
export interface Leftover {
  /** Where the command put it. */
  path: string;
  /** Where it can be read, until the staged files are removed. */
  at: string;
  entry: BigIntStats;
}

export const SHARED_MEMORY = "/dev/shm";

export const discardedFolders = (env: Environment): string[] =>
  outermost(["/tmp", "/var/tmp", SHARED_MEMORY, env.TMPDIR || "/tmp", ...Object.values(cachesOf(env))]);

/** The parts of a folder that catches the writes to one mount. The file `place` says where that is. */
export const catcherOf = (folder: string): Record<"writes" | "work" | "standIn" | "place", string> => ({
  writes: `${folder}/writes`,
  work: `${folder}/work`,
  standIn: `${folder}/stand-in`,
  place: `${folder}/place`,
});

export function leftoversIn(into: string): Leftover[] {
  const leftovers: Leftover[] = [];
  for (const name of namesIn(into).sort((a, b) => Number(a) - Number(b))) {
    const { writes, place } = catcherOf(`${into}/${name}`);
    const folder = readFileSync(place, "utf8");
    visitUnder(writes, (at, entry) => {
      if (entry.isFile() || entry.isSymbolicLink())
        leftovers.push({ path: folder + at.slice(writes.length), at, entry });
    });
  }
  return leftovers;
}
