// Staging on a whole copy of the root, which behaves in every way as the root would.
import { type BigIntStats, chmodSync, lchownSync, mkdirSync, statfsSync } from "node:fs";
import { encodePath } from "../disk/paths.ts";
import { exactEntry, visitFrom, visitUnder } from "../disk/trees.ts";
import { type Confinement, confine } from "./confine.ts";
import { sandboxError } from "./errors.ts";
import { identityOf, type Staging } from "./staging.ts";

/** What the command could not have read, and the devices that stand in for hidden files. */
const HARMLESS = /: Permission denied$|cannot create special file|^$/;
const TARGET = "/dev/sobre-copy";
const MOST_RESERVED = 2 ** 30;
const WATCH_MS = 50;

const copyFailed = (root: string, reason: string): Error =>
  sandboxError("STAGE_FAILED", "{root} could not be copied for the command: {reason}", {
    values: { root, reason },
    hint: "Name a smaller folder with --root, or move the cache folder with XDG_CACHE_HOME.",
  });

const markOf = (entry: BigIntStats): string => `${identityOf(entry)}${entry.ctimeNs} ${entry.mtimeNs}`;

/**
 * An ordinary user's sandbox knows only their main group, so `cp` there loses any other, with the set-gid bit. It cannot
 * keep an owner at all, so this gives the identities of the copies that have changed hands.
 */
function restoreGroups(root: string, tree: string): Set<string> {
  const groups = process.getgroups?.() ?? [];
  const others = new Set<string>();
  function restore(path: string, copy: BigIntStats): void {
    const original = exactEntry(root + path.slice(tree.length));
    if (!original) return;
    if (original.uid !== copy.uid) others.add(identityOf(copy));
    const lostGroup = original.gid !== copy.gid && groups.includes(Number(original.gid));
    if (lostGroup) lchownSync(encodePath(path), -1, Number(original.gid));
    const lostMode = original.isDirectory() && copy.isDirectory() && original.mode !== copy.mode;
    if (lostMode) chmodSync(encodePath(path), Number(original.mode) & 0o7777);
  }
  visitFrom(tree, restore);
  return others;
}

/** Stops a copy before it fills the disk, which would harm other programs too. */
async function whileThereIsRoom(
  root: string,
  tree: string,
  copy: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const freeBytes = (): number => {
    const { bavail, bsize } = statfsSync(tree);
    return bavail * bsize;
  };
  const reserve = Math.min(freeBytes() / 4, MOST_RESERVED);
  const full = new AbortController();
  const watch = setInterval(() => {
    if (freeBytes() < reserve) full.abort(copyFailed(root, "the disk of the cache folder is nearly full"));
  }, WATCH_MS);
  await copy(full.signal).finally(() => clearInterval(watch));
}

/** The copy is made inside the sandbox, so that it holds nothing that is hidden there. */
async function copyRoot(root: string, tree: string, { hostEnv, hidden, signal }: Confinement): Promise<void> {
  let said = "";
  const onOutput = (chunk: Buffer): void => {
    said += chunk;
  };
  const options = { cwd: "/", hostEnv, hidden, signal, env: { LC_ALL: "C" }, onOutput };
  const mounts = ["--ro-bind", root, root, "--bind", tree, TARGET];
  const exitCode = await confine(["cp", "-a", `${root}/.`, TARGET], options, { mounts });
  const reason = exitCode > 1 ? `cp exited with ${exitCode}` : said.split("\n").find((line) => !HARMLESS.test(line));
  if (exitCode === 0 || reason === undefined) return;
  throw copyFailed(root, reason);
}

export async function copyStaging(root: string, folder: string, options: Confinement): Promise<Staging> {
  const tree = `${folder}/tree`;
  mkdirSync(tree);
  const folders = new Map<string, BigIntStats>();
  visitFrom(root, (path, entry) => entry.isDirectory() && folders.set(path.slice(root.length + 1), entry));
  await whileThereIsRoom(root, tree, (full) => {
    const signal = options.signal ? AbortSignal.any([options.signal, full]) : full;
    return copyRoot(root, tree, { ...options, signal });
  });
  const others = process.getuid?.() === 0 ? new Set() : restoreGroups(root, tree);
  const marks = new Map<string, string>();
  visitUnder(tree, (path, entry) => marks.set(path.slice(tree.length + 1), markOf(entry)));
  return {
    method: "copy",
    tree,
    additions: { mounts: ["--bind", tree, root] },
    isUntouched: (path, entry) => marks.get(path) === markOf(entry),
    had: (path) => marks.has(path),
    folderAt: (path) => folders.get(path),
    isOthers: (entry) => others.has(identityOf(entry)),
    removedFrom: (folders) =>
      [...marks.keys()].filter((path) => {
        const cut = path.lastIndexOf("/");
        return folders.get(path.slice(0, Math.max(cut, 0)))?.has(path.slice(cut + 1)) === false;
      }),
  };
}
