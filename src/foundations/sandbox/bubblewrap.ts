// The command line of bubblewrap for one sandbox.
import { realpathSync, statSync } from "node:fs";
import { isWithin } from "../disk/paths.ts";
import { homeFolder } from "../disk/user-folders.ts";
import type { Additions, Confinement } from "./confinement.ts";
import { discardedFolders } from "./discarded.ts";
import { discardingMounts } from "./discarding.ts";
import { writingOnlyIn } from "./landlock.ts";
import type { MountTable } from "./mount-table.ts";
import { programMounts } from "./programs.ts";
import { readOnlyMounts } from "./read-only.ts";
import { cachesOf, hiddenPaths, hidingMounts, outermost } from "./view.ts";

const NAMESPACES = ["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"];
/** Root keeps its rights over the files that it may change, and no others. */
const FILE_CAPABILITIES = ["CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_FSETID"];
const SYSTEM = ["--dev", "/dev", "--proc", "/proc"];

export interface Means extends Additions {
  overlays: boolean;
  /** It keeps a command from making a sandbox of its own, so it is used only in place of overlays. */
  landlock?: boolean;
}

/** What the command finds before anything is staged, made writable or hidden. */
function machineMounts(
  options: Confinement,
  cwd: string,
  { overlays, root, discardInto }: Means,
  table: MountTable,
  covered: readonly string[],
): string[] {
  const { hostEnv = process.env } = options;
  const discarded = discardedFolders(hostEnv);
  // A service's socket cannot be reached through an overlay either.
  const screening = { table, overlays: overlays && !options.sockets };
  if (options.isolated) {
    const folders = [homeFolder(hostEnv), cwd].flatMap((folder) => ["--dir", folder]);
    const temporary = discardingMounts(discarded, { table, overlays: false, into: discardInto });
    return [...SYSTEM, ...temporary, ...folders, ...programMounts(hostEnv, screening)];
  }
  // Even inside a temporary folder, the working folder is all there and is read-only.
  const isStaged = root !== undefined && isWithin(cwd, root);
  const isCovered = !isStaged && cwd !== "/tmp" && discarded.some((folder) => isWithin(cwd, folder));
  const likely = [homeFolder(hostEnv), hostEnv.TMPDIR ?? "", ...Object.values(cachesOf(hostEnv))];
  const wanted = likely.flatMap((folder) => outermost([folder]));
  return [
    ...readOnlyMounts("/", screening, ["/dev", "/proc", "/sys", ...discarded]),
    ...SYSTEM,
    ...discardingMounts(discarded, { table, overlays, into: discardInto, covered, wanted }),
    ...(isCovered ? readOnlyMounts(cwd, screening) : []),
  ];
}

export function bubblewrap(options: Confinement, means: Means, table: MountTable): string[] {
  const { hostEnv = process.env, network, isolated } = options;
  const cwd = realpathSync.native(options.cwd ?? ".");
  const writable = (options.writable ?? []).map((folder) => realpathSync.native(folder));
  const hidden = hiddenPaths(hostEnv, options.hidden, options.shown).filter((path) => !writable.includes(path));
  const bind = (folder: string): string[] => ["--bind", folder, folder];
  const underHidden = (folder: string): boolean => hidden.some((path) => isWithin(folder, path));
  // A folder sorts before those inside it, so no mount covers another.
  const emptied = (options.emptied ?? []).toSorted().filter((folder) => !underHidden(folder));
  const staged = means.root === undefined ? [] : [means.root];
  const capabilities = process.getuid?.() === 0 ? FILE_CAPABILITIES : [];
  return [
    ["bwrap", "--die-with-parent", "--new-session", "--seccomp", "6", ...NAMESPACES],
    network ? [] : ["--unshare-net"],
    ["--cap-drop", "ALL", ...capabilities.flatMap((name) => ["--cap-add", name])],
    machineMounts(options, cwd, means, table, [...hidden, ...emptied, ...staged, ...writable]),
    // Root owns the files there, and a mode that it gave one would hold for the whole machine.
    capabilities.length > 0 ? ["--remount-ro", "/proc"] : [],
    hidingMounts(emptied),
    means.mounts ?? [],
    writable.filter((folder) => !underHidden(folder)).flatMap(bind),
    hidingMounts(hidden),
    writable.filter(underHidden).flatMap(bind),
    [...hidden, ...emptied].filter((path) => statSync(path).isDirectory()).flatMap((path) => ["--remount-ro", path]),
    // A file that was moved to one of these would vanish unnoticed.
    (isolated ? ["/dev", "/"] : ["/dev"]).flatMap((path) => ["--remount-ro", path]),
    ["--chdir", cwd, "--"],
    means.landlock ? writingOnlyIn(["/dev", "/proc", ...discardedFolders(hostEnv), ...staged, ...writable]) : [],
  ].flat();
}
