// Where a staged tree departs from its root.
import { type BigIntStats, chmodSync } from "node:fs";
import { encodePath } from "../disk/paths.ts";
import { exactEntry, namesIn, visitFrom, visitUnder } from "../disk/trees.ts";
import { identityOf, inside, type Staging } from "./staging.ts";

/**
 * A path that the command wrote to, made or removed. A folder that is new or gone is one difference, with none for
 * what it holds. A folder that is on both sides is listed if the command may have changed it.
 */
export interface Difference {
  /** Relative to the root, which is itself "". Spelled as by `decodePath`. */
  path: string;
  /** What the root has there. */
  before: BigIntStats | undefined;
  /** What the command left there. */
  after: BigIntStats | undefined;
  /** For a folder that is on both sides: what the root had when the command started, if that is known. */
  found?: BigIntStats | undefined;
  /** Another program removed it from the root while the command ran, or put another folder in its place. */
  vanished?: true;
}

/** How an overlay records a removal. */
const isWhiteout = (entry: BigIntStats): boolean => entry.isCharacterDevice() && entry.rdev === 0n;

/** An untouched file is part of the change if one of its hard links has moved along with a folder. */
function linkedToNewFolders(linked: Difference[], differences: Difference[], tree: string): Difference[] {
  if (linked.length === 0) return [];
  const inodes = new Set<bigint | undefined>();
  for (const { path, before, after } of differences) {
    if (after?.isDirectory() && !before?.isDirectory()) visitUnder(`${tree}/${path}`, (_, { ino }) => inodes.add(ino));
    else inodes.add(after?.ino);
  }
  return linked.filter(({ after }) => inodes.has(after?.ino));
}

function hasVanished(path: string, before: BigIntStats | undefined, staging: Staging): boolean {
  if (!before) return staging.had(path);
  const found = staging.folderAt(path);
  return found !== undefined && identityOf(found) !== identityOf(before);
}

function isTouchedWithin(path: string, { tree, isUntouched }: Staging): boolean {
  let isTouched = false;
  visitFrom(`${tree}/${path}`, (staged, entry) => {
    isTouched ||= !isUntouched(staged.slice(tree.length + 1), entry);
  });
  return isTouched;
}

export function compare(root: string, staging: Staging, hidden: readonly string[]): Difference[] {
  const differences: Difference[] = [];
  const linked: Difference[] = [];
  const shared = new Map<string, Set<string>>();

  function visit(path: string): void {
    const [real, staged] = [`${root}/${path}`, `${staging.tree}/${path}`];
    if (hidden.includes(real)) return;
    const after = exactEntry(staged) as BigIntStats;
    const untouched = staging.isUntouched(path, after);
    if (untouched && !after.isDirectory()) {
      if (after.nlink > 1n) linked.push({ path, before: exactEntry(real), after });
      return;
    }
    const before = exactEntry(real);
    if (hasVanished(path, before, staging)) {
      if (isTouchedWithin(path, staging)) differences.push({ path, before, after, vanished: true });
      return;
    }
    const found = staging.folderAt(path);
    if (!untouched) differences.push({ path, before, after: isWhiteout(after) ? undefined : after, found });
    if (!before?.isDirectory() || !after.isDirectory()) return;
    if ((after.mode & 0o700n) !== 0o700n) chmodSync(encodePath(staged), Number(after.mode | 0o700n));
    const names = namesIn(staged);
    shared.set(path, new Set(names));
    for (const name of names) visit(inside(path, name));
  }

  visit("");
  for (const twin of linkedToNewFolders(linked, differences, staging.tree)) differences.push(twin);
  for (const path of staging.removedFrom(shared)) {
    differences.push({ path, before: exactEntry(`${root}/${path}`), after: undefined });
  }
  return differences.filter(({ before, after }) => before ?? after).sort((a, b) => (a.path < b.path ? -1 : 1));
}
