// Whether the files that cross from one filesystem to another will fit there.
import fs, { type BigIntStats } from "node:fs";
import { dirname } from "node:path";
import { bytesToCopy } from "../../foundations/disk/holes.ts";
import { encodePath, pathOf } from "../../foundations/disk/paths.ts";
import { exactEntry, visitUnder } from "../../foundations/disk/trees.ts";
import { noSpaceFor } from "./errors.ts";
import type { FileContext } from "./stage.ts";
import type { Rearrangement } from "./steps.ts";

export function freeBytes(folder: string | Buffer): number {
  const { blocks, bavail, bfree, bsize } = fs.statfsSync(folder);
  const unit = process.platform === "linux" && bsize > 4096 ? blockUnit(folder) : bsize;
  // Some filesystems report no size at all, and root may use the reserve.
  return blocks === 0 ? Number.POSITIVE_INFINITY : (process.geteuid?.() === 0 ? bfree : bavail) * unit;
}

/** Linux counts blocks in a unit that Node.js does not give, and on some mounts `bsize` is hundreds of times that. */
function blockUnit(folder: string | Buffer): number {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const descriptor = fs.openSync(folder, "r");
  const { stdout } = spawnSync("stat", ["-f", "-c", "%S", "/dev/stdin"], { stdio: [descriptor, "pipe", "ignore"] });
  fs.closeSync(descriptor);
  return Number(`${stdout}`) || Number.POSITIVE_INFINITY;
}

/** A file with several names is copied once. */
function bytesIn(paths: readonly string[]): number {
  const files = new Map<bigint, number>();
  function count(_path: string, entry: BigIntStats | undefined): void {
    if (entry?.isFile()) files.set(entry.ino, bytesToCopy(entry));
  }
  for (const path of paths) {
    const entry = exactEntry(path);
    count(path, entry);
    if (entry?.isDirectory()) visitUnder(path, count);
  }
  return [...files.values()].reduce((sum, bytes) => sum + bytes, 0);
}

const nearestFolder = (path: string): string => (exactEntry(path) ? path : nearestFolder(dirname(path)));
const deviceOf = (folder: string): number => fs.statSync(encodePath(folder)).dev;

/** For a rearrangement that has not begun. Its new pieces arrive first, and then the old ones leave for the vault. */
export function requireSpace({ source, takes, puts, ...tree }: Rearrangement, ctx: FileContext): void {
  if (source === undefined || !exactEntry(source)) return;
  const base = pathOf("base", tree);
  const vault = nearestFolder(ctx.vault);
  const arriving = deviceOf(source) === deviceOf(base) ? 0 : bytesIn([source]);
  if (arriving > 0 && arriving > freeBytes(encodePath(base))) throw noSpaceFor(base, ctx);
  if (deviceOf(vault) === deviceOf(base)) return;
  const renamed = new Set(puts.map(({ slot }) => slot));
  const leaving = bytesIn(takes.filter(({ slot }) => !renamed.has(slot)).map((piece) => pathOf("path", piece)));
  const freed = deviceOf(source) === deviceOf(vault) ? arriving : 0;
  if (leaving > freeBytes(vault) + freed) throw noSpaceFor(ctx.vault, ctx);
}
