// Staging on an overlay, which costs nothing for the files that a command leaves alone. It differs from a real folder
// in two ways: an existing folder cannot be renamed, and a written file parts from its hard links.
import { accessSync, chmodSync, chownSync, constants, lstatSync, mkdirSync, statSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { copyAttributes } from "../disk/attributes.ts";
import { encodePath } from "../disk/paths.ts";
import { namesIn } from "../disk/trees.ts";
import type { Difference } from "./compare.ts";
import { holdsMounts, readMountTable } from "./mount-table.ts";
import { isOpaque } from "./overlay-marks.ts";
import { inside, type Staging } from "./staging.ts";
import { tracerFor } from "./trace.ts";

/** An ordinary user's overlay cannot copy up what belongs to another user or group. */
export function suitsOverlay(root: string): boolean {
  const { uid, gid } = statSync(root);
  const owned = process.getuid?.() === 0 || (uid === process.getuid?.() && gid === process.getgid?.());
  return owned && !holdsMounts(root, readMountTable());
}

export const partsHardLinks = ({ before }: Difference): boolean =>
  before !== undefined && !before.isDirectory() && before.nlink > 1n;

const sharedFolders = (differences: readonly Difference[]): Difference[] =>
  differences.filter(({ before, after }) => before?.isDirectory() && after?.isDirectory());

/**
 * Whether another program has changed a folder that the command worked in. An overlay cannot tell what that folder was
 * like before. The root's own settings are known, but what looks new there may be made from a file that has since gone.
 */
export function wasDisturbed(differences: readonly Difference[], startedAt: bigint): boolean {
  const changed = sharedFolders(differences).filter(({ before }) => before && before.ctimeNs > startedAt);
  if (changed.some(({ path }) => path !== "")) return true;
  return changed.length > 0 && differences.some(({ path, before }) => !before && dirname(path) === ".");
}

function isSharedWithUser(path: string | Buffer): boolean {
  try {
    const entry = lstatSync(path);
    if (entry.isSymbolicLink()) return false;
    if (entry.uid === process.getuid?.()) return entry.gid !== process.getgid?.();
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * An ordinary user's overlay refuses a write to what has another owner or group, and a program may hide that. It copies
 * up the folders above first, so the place of such a write is in a folder that has been staged.
 */
export function mayHaveRefused(root: string, differences: readonly Difference[]): boolean {
  if (process.getuid?.() === 0) return false;
  return sharedFolders(differences).some(({ path, before }) => {
    const canList = before !== undefined && (before.mode & 0o500n) === 0o500n;
    const names = canList ? namesIn(`${root}/${path}`) : [];
    return names.some((name) => isSharedWithUser(encodePath(`${root}/${inside(path, name)}`)));
  });
}

export function overlayStaging(root: string, folder: string, tracesWrites: boolean): Staging {
  const [tree, work] = [`${folder}/tree`, `${folder}/work`];
  for (const made of [tree, work]) mkdirSync(made);
  // The overlay's top folder shows the attributes of `tree`.
  const top = statSync(root, { bigint: true });
  chownSync(tree, Number(top.uid), Number(top.gid));
  copyAttributes(root, tree);
  chmodSync(tree, Number(top.mode));
  utimesSync(tree, top.atime, Number(top.mtimeNs) / 1e9);
  const mounts = ["--overlay-src", root, "--overlay", tree, work, root];

  /** A removal leaves a whiteout, which `compare` finds, unless a folder above it was removed and made again. */
  function removedFrom(folders: ReadonlyMap<string, ReadonlySet<string>>): string[] {
    const remade = new Set<string>();
    return [...folders].flatMap(([path, names]) => {
      if (path === "" || !(remade.has(dirname(path)) || isOpaque(`${tree}/${path}`))) return [];
      remade.add(path);
      return namesIn(`${root}/${path}`).flatMap((name) => (names.has(name) ? [] : inside(path, name)));
    });
  }

  const additions = { mounts, tracer: tracerFor(folder, tracesWrites) };
  return {
    method: "overlay",
    tree,
    additions,
    isUntouched: () => false,
    had: () => false,
    folderAt: (path) => (path === "" ? top : undefined),
    isOthers: () => false,
    removedFrom,
  };
}
