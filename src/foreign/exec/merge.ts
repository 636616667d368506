// Turns the sandbox's differences into the fewest changes that make the root match the command's result.
import { type BigIntStats, lchownSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Merge } from "../../effects/files/index.ts";
import { attributesOf } from "../../foundations/disk/attributes.ts";
import { isGitIndexPath } from "../../foundations/disk/git-index.ts";
import { encodePath } from "../../foundations/disk/paths.ts";
import { haveSameBytes, stampOf } from "../../foundations/disk/stamps.ts";
import { exactEntry, readOnlyMode, renameEntry, visitFrom } from "../../foundations/disk/trees.ts";
import type { Difference, StagedRun } from "../../foundations/sandbox/index.ts";
import { SET_ID } from "./refusals.ts";

type Adjustment = Merge["adjust"][number];

const isRoot = process.getuid?.() === 0;
const isLinked = (entry: BigIntStats): boolean => !entry.isDirectory() && entry.nlink > 1n;
const sameOwner = (a: BigIntStats, b: BigIntStats): boolean => !isRoot || (a.uid === b.uid && a.gid === b.gid);
const millisecondsOf = ({ mtimeNs }: BigIntStats): number => Number(mtimeNs / 1000n) / 1000;

const sameAttributes = (a: string, b: string): boolean => attributesOf(a).join() === attributesOf(b).join();

/** For two entries that are not folders. */
export function areAlike(real: string, before: BigIntStats, staged: string, after: BigIntStats): boolean {
  const sameLook = before.size === after.size && before.mtimeNs === after.mtimeNs && sameOwner(before, after);
  return sameLook && stampOf(real, "bytes") === stampOf(staged, "bytes") && sameAttributes(real, staged);
}

/** A file that has only a new mode or owner can stay where it is. Any other is replaced, or is refused as an addition. */
function canStay(real: string, before: BigIntStats, staged: string, after: BigIntStats): boolean {
  const both = [before, after];
  if (!isRoot && before.uid !== after.uid) return false;
  // These have no content, and a pipe gets a new time whenever something passes through it.
  const areChannels = both.every((entry) => entry.isSocket()) || both.every((entry) => entry.isFIFO());
  if (areChannels) return sameAttributes(real, staged);
  const arePlain = both.every((entry) => entry.isFile() && !(entry.mode & SET_ID));
  const sameLook = before.size === after.size && before.mtimeNs === after.mtimeNs;
  return arePlain && sameLook && haveSameBytes(real, staged) && sameAttributes(real, staged);
}

/** Git has only renewed its cache, as `git status` does. */
function isSameIndex(real: string, staged: string): boolean {
  return isGitIndexPath(real) && stampOf(real, "index") === stampOf(staged, "index");
}

/** What stamps leave out, for each entry: its time and its attributes. Gives nothing if one has hard links. */
function detailsOf(top: string): string | undefined {
  const details: string[] = [];
  let hasLinks = false;
  function note(path: string, entry: BigIntStats): void {
    hasLinks ||= isLinked(entry);
    details.push(`${entry.mtimeNs} ${attributesOf(path)}`);
  }
  visitFrom(top, note);
  return hasLinks ? undefined : details.join("\n");
}

function isMerelyMoved(real: string, staged: string): boolean {
  if (stampOf(real, "bytes") !== stampOf(staged, "bytes")) return false;
  const details = detailsOf(real);
  return details !== undefined && details === detailsOf(staged);
}

/** What is removed in one place and added, the same in every way, in another is moved there instead. */
function findRenames(remove: string[], add: string[], root: string, tree: string): Merge["rename"] {
  if (remove.length === 0 || add.length === 0) return [];
  const looks = new Map<string | undefined, string[]>();
  for (const path of remove) {
    const look = stampOf(`${root}/${path}`, "look");
    if (looks.has(look)) looks.get(look)?.push(path);
    else looks.set(look, [path]);
  }
  return add.flatMap((to) => {
    const candidates = looks.get(stampOf(`${tree}/${to}`, "look"));
    const from = candidates?.shift();
    if (from === undefined || from === to) return [];
    return isMerelyMoved(`${root}/${from}`, `${tree}/${to}`) ? { from, to } : [];
  });
}

function newSettings(path: string, old: BigIntStats, after: BigIntStats): Adjustment {
  return {
    path,
    ...(old.mode !== after.mode && { mode: Number(after.mode) & 0o7777 }),
    ...(!sameOwner(old, after) && { uid: Number(after.uid), gid: Number(after.gid) }),
  };
}

const isOtherTime = (mtimeMs: number, entry: BigIntStats): boolean => Math.abs(mtimeMs - millisecondsOf(entry)) >= 1;

/** Only what the command changed in the folder that it `found`: another program may have changed the rest since. */
function folderAdjustment(
  { path, found }: Difference,
  before: BigIntStats,
  after: BigIntStats,
  startedAt: bigint,
): Adjustment {
  const settings = newSettings(path, found ?? before, after);
  // A time from the command's own run differs in every run, and applying gives the folder a new one anyway.
  const isFresh = after.mtimeNs >= startedAt && after.mtimeMs <= Date.now() + 1;
  if (isFresh) return settings;
  const isSet = isOtherTime(millisecondsOf(after), found ?? before);
  return { ...settings, mtimeMs: millisecondsOf(isSet ? after : before) };
}

export function isRealChange({ mode, uid, mtimeMs }: Adjustment, before: BigIntStats): boolean {
  return (mode ?? uid) !== undefined || (mtimeMs !== undefined && isOtherTime(mtimeMs, before));
}

/** An ordinary user's sandbox knows only their main group. */
function keepGroup(staged: string, { before, after }: Difference): void {
  if (isRoot || !before || before.gid === after?.gid || !process.getgroups?.().includes(Number(before.gid))) return;
  lchownSync(encodePath(staged), -1, Number(before.gid));
}

export function mergeOf({ differences, tree }: StagedRun, root: string, source: string, startedAt: bigint): Merge {
  const [remove, add]: [string[], string[]] = [[], []];
  const staying = new Map<string, Adjustment>();
  for (const difference of differences) {
    const { path, before, after } = difference;
    if (before?.isDirectory() && after?.isDirectory()) {
      staying.set(path, folderAdjustment(difference, before, after, startedAt));
      continue;
    }
    const isAlone = before && after && !isLinked(before) && !isLinked(after);
    const [real, staged] = [`${root}/${path}`, `${tree}/${path}`];
    if (isAlone && areAlike(real, before, staged, after)) continue;
    if (isAlone && sameOwner(before, after) && isSameIndex(real, staged)) continue;
    if (isAlone && canStay(real, before, staged, after)) {
      staying.set(path, newSettings(path, before, after));
      continue;
    }
    if (before) remove.push(path);
    if (after) add.push(path);
    if (after) keepGroup(staged, difference);
  }

  const parents = new Set([...remove, ...add].map((path) => (path.includes("/") ? dirname(path) : "")).concat(""));
  const adjust = [...new Set([...parents, ...staying.keys()])].sort().flatMap((path) => {
    const before = exactEntry(`${root}/${path}`) as BigIntStats;
    const adjustment = staying.get(path) ?? { path, mtimeMs: millisecondsOf(before) };
    return parents.has(path) || isRealChange(adjustment, before) ? adjustment : [];
  });
  const rename = findRenames(remove, add, root, tree);
  const [sources, targets] = [new Set(rename.map(({ from }) => from)), new Set(rename.map(({ to }) => to))];
  return {
    source,
    rename,
    adjust,
    remove: remove.filter((path) => !sources.has(path)),
    add: add.filter((path) => !targets.has(path)),
  };
}

/** Moves the additions out of the staged tree, to where the step expects them. */
export function gatherPieces({ source, add }: Merge, { tree, differences }: StagedRun): void {
  const modes = new Map(differences.map(({ path, after }) => [path, after && readOnlyMode(after)]));
  mkdirSync(source, 0o700);
  for (const [index, path] of add.entries()) renameEntry(`${tree}/${path}`, `${source}/${index}`, modes.get(path));
}
