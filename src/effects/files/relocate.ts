// Moving a private folder, whole or not at all, even to another filesystem.
import fs, { type BigIntStats } from "node:fs";
import { dirname } from "node:path";
import { copyAttributes } from "../../foundations/disk/attributes.ts";
import { copyFile } from "../../foundations/disk/holes.ts";
import { encodePath } from "../../foundations/disk/paths.ts";
import { exactEntry, namesIn, removeTree, visitUnder, withRights } from "../../foundations/disk/trees.ts";
import { makeFolder, syncFolder } from "../operations/durable-folders.ts";
import { codeOf } from "./errors.ts";
import { syncFolderOf } from "./folders.ts";
import { unlessUnsupported } from "./stage.ts";

/** Above this many files, one sync of their filesystem is quicker than one for each. */
const MOST_SINGLE_SYNCS = 64;

const run = (program: string, args: string[]): boolean =>
  process.getBuiltinModule("node:child_process").spawnSync(program, args, { stdio: "ignore" }).status === 0;

/** Syncs the whole filesystem of a path. Gives false where that cannot be done. */
const syncFilesystem = (path: string): boolean => process.platform === "linux" && run("sync", ["-f", path]);

/** Makes these files and folders of one filesystem survive a power cut. */
export function syncAll(paths: readonly string[]): void {
  if (paths.length > MOST_SINGLE_SYNCS && syncFilesystem(paths[0] as string)) return;
  for (const path of paths) syncFolder(encodePath(path));
}

export function syncTree(folder: string): void {
  if (fs.readdirSync(encodePath(folder)).length > MOST_SINGLE_SYNCS && syncFilesystem(folder)) return;
  const paths = [folder];
  visitUnder(folder, (path, entry) => (entry.isFile() || entry.isDirectory()) && paths.push(path));
  syncAll(paths);
}

// As text, because Node.js reads a negative number as "now". The nudge keeps a microsecond from being rounded down.
const secondsOf = (ns: bigint): string => String(Number(ns / 1000n) / 1e6 + (ns % 1_000_000_000n === 0n ? 0 : 3e-7));

/** `copies` has the first copy of each file with hard links, so that they stay linked. */
export function copyTree(from: string, to: string, copies: Map<string, string> = new Map()): void {
  const entry = exactEntry(from) as BigIntStats;
  const source = encodePath(from);
  const target = encodePath(to);
  // Inode numbers repeat on another filesystem, such as a mount or a btrfs subvolume inside the tree.
  const file = `${entry.dev}:${entry.ino}`;
  const twin = copies.get(file);
  if (twin !== undefined) {
    fs.linkSync(encodePath(twin), target);
    return;
  }
  if (entry.isDirectory()) {
    fs.mkdirSync(target, 0o700);
    withRights(from, entry, 0o500, () => {
      for (const name of namesIn(from)) copyTree(`${from}/${name}`, `${to}/${name}`, copies);
    });
  } else if (entry.isSymbolicLink()) {
    fs.symlinkSync(fs.readlinkSync(source, "buffer"), target);
  } else if (entry.isFile()) {
    withRights(from, entry, 0o400, () => copyFile(source, target));
  } else if (entry.isSocket()) {
    return;
  } else if (!entry.isFIFO() || !run("mkfifo", [to])) {
    throw Object.assign(new Error(), { code: "ENOTSUP", syscall: "mknod" });
  }
  if (!entry.isDirectory() && entry.nlink > 1n) copies.set(file, to);
  unlessUnsupported(() => fs.lchownSync(target, Number(entry.uid), Number(entry.gid)));
  if (!entry.isSymbolicLink()) {
    // Only a file that can be written takes attributes.
    if (!(entry.mode & 0o200n)) unlessUnsupported(() => fs.chmodSync(target, 0o700));
    copyAttributes(from, to);
    unlessUnsupported(() => fs.chmodSync(target, Number(entry.mode) & 0o7777));
  }
  fs.lutimesSync(target, secondsOf(entry.atimeNs), secondsOf(entry.mtimeNs));
}

/** Has `fill` make a folder under another name, and gives it the name `folder` once it is durable. */
export function buildFolder(
  folder: string,
  fill: (unfinished: string) => void,
  boundary: (name: string) => void,
): void {
  const unfinished = `${folder}.part`;
  removeTree(unfinished);
  fill(unfinished);
  boundary("filled");
  syncTree(unfinished);
  fs.renameSync(encodePath(unfinished), encodePath(folder));
  syncFolderOf(folder);
}

/** Renames the folder before removing it, so that it is never found half removed. */
export function discardFolder(folder: string): void {
  for (const leftover of [`${folder}.part`, `${folder}.gone`]) removeTree(leftover);
  if (!exactEntry(folder)) return;
  fs.renameSync(encodePath(folder), encodePath(`${folder}.gone`));
  syncFolderOf(folder);
  removeTree(`${folder}.gone`);
}

/** Whichever of the two names exists is complete, so an interrupted move can be finished or reversed. */
export function relocate(from: string, to: string, boundary: (name: string) => void): void {
  if (!exactEntry(to)) {
    makeFolder(dirname(to), { mode: 0o700, encode: encodePath });
    try {
      fs.renameSync(encodePath(from), encodePath(to));
      syncFolderOf(to);
    } catch (error) {
      if (codeOf(error) !== "EXDEV") throw error;
      buildFolder(to, (unfinished) => copyTree(from, unfinished), boundary);
    }
    boundary("relocated");
  }
  discardFolder(from);
}
