// Temporary folders and caches take writes, which are then thrown away.
import { type BigIntStats, mkdirSync } from "node:fs";
import { namesIn, visitUnder } from "../disk/trees.ts";
import type { Environment } from "../disk/user-folders.ts";
import { holdsMounts } from "./mount-table.ts";
import type { Screening } from "./read-only.ts";
import { cachesOf, outermost } from "./view.ts";

/** A file or a link that a command wrote in a temporary folder or a cache. */
export interface Leftover {
  /** Where the command put it. */
  path: string;
  /** Where it can be read, until the staged files are removed. */
  at: string;
  entry: BigIntStats;
}

const SHARED_MEMORY = "/dev/shm";

export const discardedFolders = (env: Environment): string[] =>
  outermost(["/tmp", "/var/tmp", SHARED_MEMORY, env.TMPDIR || "/tmp", ...Object.values(cachesOf(env))]);

/** A folder that gets no overlay starts empty. The writes go under `into`, or else stay in memory. */
export function discardingMounts(folders: readonly string[], { table, overlays }: Screening, into?: string): string[] {
  return folders.flatMap((folder, index) => {
    const keepsContent = overlays && folder !== SHARED_MEMORY && !holdsMounts(folder, table);
    if (into === undefined)
      return keepsContent ? ["--overlay-src", folder, "--tmp-overlay", folder] : ["--tmpfs", folder];
    const writes = `${into}/${encodeURIComponent(folder)}`;
    const work = `${into}/work-${index}`;
    mkdirSync(writes, { recursive: true });
    if (!keepsContent) return ["--bind", writes, folder];
    mkdirSync(work, { recursive: true });
    return ["--overlay-src", folder, "--overlay", writes, work, folder];
  });
}

export function leftoversIn(into: string): Leftover[] {
  const leftovers: Leftover[] = [];
  for (const name of namesIn(into).filter((one) => !one.startsWith("work-"))) {
    const writes = `${into}/${name}`;
    visitUnder(writes, (at, entry) => {
      const path = decodeURIComponent(name) + at.slice(writes.length);
      if (entry.isFile() || entry.isSymbolicLink()) leftovers.push({ path, at, entry });
    });
  }
  return leftovers;
}
