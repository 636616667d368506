// Every change of a merge, one for each file, link and folder.
import type { BigIntStats } from "node:fs";
import { type Merge, pathFields } from "../../effects/files/index.ts";
import { stampOf } from "../../foundations/disk/stamps.ts";
import { exactEntry, namesIn, visitFrom, withRights } from "../../foundations/disk/trees.ts";
import type { ExecContext } from "./errors.ts";
import { areAlike, isRealChange } from "./merge.ts";
import {
  type Folders,
  refuseFolderAttributes,
  refuseOthersFiles,
  refuseToLoseUnread,
  refuseUnsafe,
} from "./refusals.ts";
import type { Change } from "./result.ts";

/** An entry, and where it can be read. */
export interface FoundEntry {
  at: string;
  entry: BigIntStats;
}

export interface Listed {
  change: Change;
  before?: FoundEntry | undefined;
  after?: FoundEntry | undefined;
  /** The mode that a folder, or a file that stays in place, gets. */
  mode?: number | undefined;
  /** It moves with a renamed folder. */
  implied?: boolean;
}

function typeOf(entry: BigIntStats): Change["type"] {
  if (entry.isDirectory()) return "folder";
  if (entry.isSymbolicLink()) return "link";
  if (entry.isSocket()) return "socket";
  return entry.isFIFO() ? "pipe" : undefined;
}

function changeOf(kind: Change["kind"], path: string, { entry }: FoundEntry, from?: string): Change {
  const type = typeOf(entry);
  return {
    ...pathFields("path", path),
    kind,
    ...(from !== undefined && pathFields("from", from)),
    ...(type && { type }),
  };
}

/** The entries at and under these paths of the staged tree, even in folders that the command closed. */
function stagedEntries({ tree, staged }: Folders, paths: readonly string[]): Map<string, FoundEntry> {
  const found = new Map<string, FoundEntry>();
  function visit(path: string): void {
    const at = `${tree}/${path}`;
    const entry = staged.get(path) ?? (exactEntry(at) as BigIntStats);
    found.set(path, { at, entry });
    if (!entry.isDirectory()) return;
    withRights(at, entry, 0o500, () => {
      for (const name of namesIn(at)) visit(`${path}/${name}`);
    });
  }
  for (const path of paths) visit(path);
  return found;
}

function realEntries(root: string, paths: readonly string[]): Map<string, FoundEntry> {
  const found = new Map<string, FoundEntry>();
  const add = (at: string, entry: BigIntStats): unknown => found.set(at.slice(root.length + 1), { at, entry });
  for (const path of paths) visitFrom(`${root}/${path}`, add);
  return found;
}

/** Pairs each new file with a deleted one that had its size, time and bytes. */
function movedFiles(gone: Map<string, FoundEntry>, added: Map<string, FoundEntry>): Map<string, string> {
  const lookOf = ({ entry }: FoundEntry): string => `${entry.size} ${entry.mtimeNs}`;
  const filesOf = (own: Map<string, FoundEntry>, other: Map<string, FoundEntry>): [string, FoundEntry][] =>
    [...own].filter(([path, { entry }]) => entry.isFile() && !other.has(path));
  const [deleted, created] = [filesOf(gone, added), gone.size > 0 ? filesOf(added, gone) : []];
  const [oldLooks, newLooks] = [deleted, created].map((files) => new Set(files.map(([, found]) => lookOf(found))));
  const keyOf = (found: FoundEntry): string => `${lookOf(found)} ${stampOf(found.at, "bytes")}`;
  const sources = new Map(
    deleted.filter(([, found]) => newLooks?.has(lookOf(found))).map(([path, found]) => [keyOf(found), path]),
  );
  const moves = new Map<string, string>();
  for (const [path, found] of created.filter(([, one]) => oldLooks?.has(lookOf(one)))) {
    const key = keyOf(found);
    const from = sources.get(key);
    if (from !== undefined) moves.set(path, from);
    sources.delete(key);
  }
  return moves;
}

export function listChanges(merge: Merge, folders: Folders, ctx: ExecContext): Listed[] {
  const { root } = folders;
  const [gone, added] = [realEntries(root, merge.remove), stagedEntries(folders, merge.add)];
  refuseUnsafe(merge, added, folders, ctx);
  refuseOthersFiles(added, folders, ctx);
  refuseToLoseUnread(gone, added, folders, ctx);
  refuseFolderAttributes(folders, ctx);
  const moves = movedFiles(gone, added);
  const listed: Listed[] = [];
  // The other names of a file with hard links are replaced along with it, by the same bytes.
  const relinked: Listed[] = [];

  for (const { from, to } of merge.rename) {
    for (const [path, after] of stagedEntries(folders, [to])) {
      const change = changeOf("rename", path, after, from + path.slice(to.length));
      if (path === to && gone.has(to)) change.replaces = true;
      listed.push({ change, after, implied: path !== to });
    }
    gone.delete(to);
  }
  for (const [path, after] of added) {
    const [before, from] = [gone.get(path), moves.get(path)];
    const change = changeOf(from !== undefined ? "rename" : before ? "modify" : "create", path, after, from);
    const isSame = before && !after.entry.isDirectory() && areAlike(before.at, before.entry, after.at, after.entry);
    (isSame ? relinked : listed).push({ change, before, after });
    gone.delete(from ?? path);
  }
  for (const [path, before] of gone) listed.push({ change: changeOf("delete", path, before), before });
  for (const adjustment of merge.adjust) {
    const at = `${root}/${adjustment.path}`;
    const before = { at, entry: exactEntry(at) as BigIntStats };
    if (!isRealChange(adjustment, before.entry)) continue;
    const change = changeOf("modify", adjustment.path || ".", before);
    listed.push({ change, before, after: before, mode: adjustment.mode });
  }
  return (listed.length > 0 ? listed : relinked).sort((a, b) => (a.change.path < b.change.path ? -1 : 1));
}
