// Temporary folders and caches take writes, which are then thrown away.
import { type BigIntStats, mkdirSync } from "node:fs";
import { visitUnder } from "../disk/trees.ts";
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
  return folders.flatMap((folder) => {
    const keepsContent = overlays && folder !== SHARED_MEMORY && !holdsMounts(folder, table);
    if (into === undefined)
      return keepsContent ? ["--overlay-src", folder, "--tmp-overlay", folder] : ["--tmpfs", folder];
    const [writes, work] = [`${into}/writes${folder}`, `${into}/work${folder}`];
    mkdirSync(writes, { recursive: true });
    if (!keepsContent) return ["--bind", writes, folder];
    mkdirSync(work, { recursive: true });
    return ["--overlay-src", folder, "--overlay", writes, work, folder];
  });
}

export function leftoversIn(into: string): Leftover[] {
  const leftovers: Leftover[] = [];
  const writes = `${into}/writes`;
  visitUnder(writes, (at, entry) => {
    if (entry.isFile() || entry.isSymbolicLink()) leftovers.push({ path: at.slice(writes.length), at, entry });
  });
  return leftovers;
}
