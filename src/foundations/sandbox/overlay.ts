// Staging on an overlay, which costs nothing for the files that a command leaves alone. It differs from a real folder
// in two ways: an existing folder cannot be renamed, and a written file parts from its hard links.
import { type BigIntStats, chmodSync, chownSync, mkdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { copyAttributes } from "../disk/attributes.ts";
import { exactEntry, namesIn } from "../disk/trees.ts";
import type { Environment } from "../disk/user-folders.ts";
import { findProgram } from "../process/programs.ts";
import type { Difference } from "./compare.ts";
import { holdsMounts, readMountTable } from "./mount-table.ts";
import { hasOrigin, isOpaque } from "./overlay-marks.ts";
import { inside, type Staging } from "./staging.ts";

/**
 * strace stops a new process or thread at every system call until it has seen one that it traces. Bubblewrap, the C
 * libraries and Go each make one of these first, so tracing them too makes all their later calls free.
 */
const FIRST_CALLS = "umask,set_robust_list,set_tid_address,sigaltstack";
/** A refused rename leaves no mark, and a program may hide the error, so strace records it. */
const TRACER = `strace -f -qq --seccomp-bpf -Z -e signal=none -e trace=/^rename,ptrace,${FIRST_CALLS}`.split(" ");

export const hasTracer = ({ PATH = "" }: Environment): boolean => findProgram("strace", PATH) !== undefined;

/** An ordinary user's overlay cannot copy up what belongs to another user or group. */
export function suitsOverlay(root: string): boolean {
  const { uid, gid } = statSync(root);
  const owned = process.getuid?.() === 0 || (uid === process.getuid?.() && gid === process.getgid?.());
  return owned && !holdsMounts(root, readMountTable());
}

/** A rename to or from a temporary folder, as `mv "$(mktemp)" file` tries, would be refused on a copy too. */
function crossesFilesystems(call: string, outside: readonly string[]): boolean {
  const folders = Array.from(call.matchAll(/[( ]"(\/[^"\\]*)\/[^"\\/]+"[,)]/g), ([, folder = ""]) => folder);
  return folders.some((folder) => outside.includes(folder));
}

/**
 * Whether the command met a limit of the overlay: a refused rename, a debugger of its own, or another's file.
 * `outside` are the temporary folders that are not part of the root.
 */
export function wasHindered(folder: string, errors: string, outside: readonly string[]): boolean {
  const failedCalls = readFileSync(`${folder}/trace`, "latin1").split("\n");
  const hinders = (call: string): boolean =>
    /EXDEV|EOVERFLOW|ptrace\(/.test(call) && !crossesFilesystems(call, outside);
  return failedCalls.some(hinders) || /Value too large/.test(errors);
}

export const partsHardLinks = ({ before }: Difference): boolean =>
  before !== undefined && !before.isDirectory() && before.nlink > 1n;

export function overlayStaging(root: string, folder: string): Staging {
  const [tree, work] = [`${folder}/tree`, `${folder}/work`];
  for (const made of [tree, work]) mkdirSync(made);
  // The overlay's top folder shows the attributes of `tree`.
  const { mode, uid, gid, atime, mtimeMs } = statSync(root);
  chownSync(tree, uid, gid);
  copyAttributes(root, tree);
  chmodSync(tree, mode);
  utimesSync(tree, atime, mtimeMs / 1000);
  const startedAt = (exactEntry(tree) as BigIntStats).ctimeNs;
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

  const changedFolders = new Map<string, boolean>();
  /**
   * An overlay does not say whether a copy has since been moved. That matters only for one whose name is not in the
   * root, and it is taken to be in its place if its real folder has changed during the run.
   */
  function isCopy(path: string, entry: BigIntStats): boolean {
    const above = dirname(`${root}/${path}`);
    const hasChanged = changedFolders.get(above) ?? (exactEntry(above)?.ctimeNs ?? 0n) > startedAt;
    changedFolders.set(above, hasChanged);
    const canBeMarked = entry.isFile() || entry.isDirectory();
    return hasChanged && canBeMarked && !exactEntry(`${root}/${path}`) && hasOrigin(`${tree}/${path}`);
  }

  const additions = { mounts, tracer: [...TRACER, "-o", `${folder}/trace`] };
  return { method: "overlay", tree, additions, isUntouched: () => false, isCopy, removedFrom };
}
