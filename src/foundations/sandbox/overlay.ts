// Staging on an overlay, which costs nothing for the files that a command leaves alone. It differs from a real folder
// in two ways: an existing folder cannot be renamed, and a written file parts from its hard links.
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  utimesSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { copyAttributes } from "../disk/attributes.ts";
import { decodePath, encodePath } from "../disk/paths.ts";
import { exactEntry, namesIn } from "../disk/trees.ts";
import type { Environment } from "../disk/user-folders.ts";
import { findProgram } from "../process/programs.ts";
import type { Difference } from "./compare.ts";
import { holdsMounts, readMountTable } from "./mount-table.ts";
import { isOpaque } from "./overlay-marks.ts";
import { inside, type Staging } from "./staging.ts";

/**
 * strace stops a new process or thread at every system call until it has seen one that it traces. Bubblewrap, the C
 * libraries and Go each make one of these first, so tracing them too makes all their later calls free.
 */
const FIRST_CALLS = "umask,set_robust_list,set_tid_address,sigaltstack";
/** A refused rename leaves no mark, and a program may hide the error, so strace records it. */
const TRACER = `strace -f -qq --seccomp-bpf -Z -e signal=none -e trace=/^rename,ptrace,${FIRST_CALLS}`.split(" ");

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", v: "\v", f: "\f" };

/** strace writes a name as C does. */
function unquoted(text: string): string {
  const bytes = text.replace(/\\(?:([0-7]{1,3})|(.))/g, (_, octal, sign) =>
    octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[sign] ?? sign),
  );
  return decodePath(Buffer.from(bytes, "latin1"));
}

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

const sharedFolders = (differences: readonly Difference[]): Difference[] =>
  differences.filter(({ before, after }) => before?.isDirectory() && after?.isDirectory());

/**
 * What looks new may have been made from a file that another program has since removed, and would bring it back. An
 * overlay cannot tell, unless the real folder is unchanged since `startedAt`.
 */
export function mayRevive(differences: readonly Difference[], startedAt: bigint): boolean {
  const changed = sharedFolders(differences).filter(({ before }) => before && before.ctimeNs > startedAt);
  const folders = new Set(changed.map(({ path }) => path || "."));
  return folders.size > 0 && differences.some(({ path, before }) => !before && folders.has(dirname(path)));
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

/** The last names of each source and destination that a rename refused as lying on two filesystems. */
export function crossingsIn(folder: string): [from: string, to: string][] | undefined {
  if (!exactEntry(`${folder}/trace`)) return undefined;
  const calls = readFileSync(`${folder}/trace`, "latin1").match(/rename.*EXDEV/g) ?? [];
  return calls.map((call) => {
    const [from = "", to = ""] = Array.from(call.matchAll(/"((?:[^"\\]|\\.)*)"/g), ([, text = ""]) => unquoted(text));
    return [basename(from), basename(to)];
  });
}

export function overlayStaging(root: string, folder: string): Staging {
  const [tree, work] = [`${folder}/tree`, `${folder}/work`];
  for (const made of [tree, work]) mkdirSync(made);
  // The overlay's top folder shows the attributes of `tree`.
  const { mode, uid, gid, atime, mtimeMs } = statSync(root);
  chownSync(tree, uid, gid);
  copyAttributes(root, tree);
  chmodSync(tree, mode);
  utimesSync(tree, atime, mtimeMs / 1000);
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

  const additions = { mounts, tracer: [...TRACER, "-o", `${folder}/trace`] };
  return {
    method: "overlay",
    tree,
    additions,
    isUntouched: () => false,
    had: () => false,
    isOthers: () => false,
    removedFrom,
  };
}
