// Staging on an overlay, which costs nothing for the files that a command leaves alone. It differs from a real folder
// in two ways: an existing folder cannot be renamed, and a written file parts from its hard links.
import { chmodSync, chownSync, mkdirSync, opendirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { decodePath, encodePath } from "../disk/paths.ts";
import { namesIn } from "../disk/trees.ts";
import type { Difference } from "./compare.ts";
import { type Confinement, confine } from "./confine.ts";
import { sandboxError } from "./errors.ts";
import { holdsMounts, readMountTable } from "./mount-table.ts";
import { inside, type Staging } from "./staging.ts";

/** A refused rename leaves no mark, and a program may hide the error, so strace records it. */
const TRACER = ["strace", "-f", "-qq", "--seccomp-bpf", "-Z", "-e", "signal=none", "-e", "trace=/^rename,ptrace"];
const EXISTS = 'for path; do if [ -e "$path" ] || [ -L "$path" ]; then printf y; else printf n; fi; done';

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

function anyNameBesides(folder: string, names: ReadonlySet<string>): string | undefined {
  const listing = opendirSync(encodePath(folder), { encoding: "latin1" });
  try {
    for (let entry = listing.readSync(); entry; entry = listing.readSync()) {
      const name = decodePath(Buffer.from(entry.name, "latin1"));
      if (!names.has(name)) return name;
    }
    return undefined;
  } finally {
    listing.closeSync();
  }
}

export function overlayStaging(root: string, folder: string, options: Confinement, hidden: readonly string[]): Staging {
  const [tree, work] = [`${folder}/tree`, `${folder}/work`];
  for (const made of [tree, work]) mkdirSync(made);
  // The overlay's top folder shows the attributes of `tree`.
  const { mode, uid, gid, atime, mtimeMs } = statSync(root);
  chownSync(tree, uid, gid);
  chmodSync(tree, mode);
  utimesSync(tree, atime, mtimeMs / 1000);
  const mounts = ["--overlay-src", root, "--overlay", tree, work, root];

  async function whichExist(paths: readonly string[]): Promise<boolean[]> {
    let answers = "";
    const input = Buffer.concat(paths.map((path) => Buffer.from(encodePath(`./${path}\0`))));
    const onOutput = (chunk: Buffer): void => {
      answers += chunk;
    };
    const { hostEnv, signal } = options;
    await confine(
      ["xargs", "-0", "sh", "-c", EXISTS, "sh"],
      { cwd: root, hostEnv, signal, input, onOutput },
      { mounts },
    );
    if (answers.length === paths.length) return Array.from(answers, (answer) => answer === "y");
    throw sandboxError("STAGE_FAILED", "The staged files cannot be read: {reason}", { values: { reason: answers } });
  }

  /** A folder that was removed and made again is marked by an attribute that Node.js cannot read, so the overlay is asked. */
  async function removedFrom(folders: ReadonlyMap<string, ReadonlySet<string>>): Promise<string[]> {
    const samples = [...folders].flatMap(([path, names]) => {
      // What holds a mount point cannot have been removed.
      const pinned = path === "" || hidden.some((point) => point.startsWith(`${root}/${path}/`));
      const name = pinned ? undefined : anyNameBesides(`${root}/${path}`, names);
      return name === undefined ? [] : [{ path, names, sample: inside(path, name) }];
    });
    const exist = samples.length > 0 ? await whichExist(samples.map(({ sample }) => sample)) : [];
    return samples
      .filter((_, index) => !exist[index])
      .flatMap(({ path, names }) =>
        namesIn(`${root}/${path}`).flatMap((name) => (names.has(name) ? [] : inside(path, name))),
      );
  }

  const additions = { mounts, tracer: [...TRACER, "-o", `${folder}/trace`] };
  return { method: "overlay", tree, additions, isUntouched: () => false, removedFrom };
}
