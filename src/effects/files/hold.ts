// A rearrangement works from a hidden folder in the tree, its hold, so that each piece moves by one rename:
//
// 1. The new pieces arrive in the hold.
// 2. Each piece that is simply replaced is taken into it, and its replacement is put at once. A piece has been taken
//    if its slot is filled, and put if its slot is empty.
// 3. The other old pieces are taken, a mark is made, and the other new pieces are put. The mark tells a renamed piece
//    that has been put from one that is yet to be taken.
// 4. The hold moves to the vault, the folders are adjusted, and a last mark is made.
//
// So the disk always tells how far a step has come, and every piece is always under one name or another.
import fs, { type BigIntStats } from "node:fs";
import { dirname } from "node:path";
import { encodePath, pathOf } from "../../foundations/disk/paths.ts";
import { exactEntry, renameEntry } from "../../foundations/disk/trees.ts";
import { codeOf } from "./errors.ts";
import { syncFolderOf } from "./folders.ts";
import { realFolder } from "./places.ts";
import { syncAll } from "./relocate.ts";
import { type FileContext, secondsOf, unlessUnsupported } from "./stage.ts";
import type { Piece, Rearrangement } from "./steps.ts";

export const holdOf = (tree: Rearrangement, ctx: FileContext): string =>
  `${pathOf("base", tree)}/.sobre-${ctx.key}.tmp`;
export const keptOf = (ctx: FileContext): string => `${ctx.vault}/${ctx.key}`;
export const markIn = (folder: string, name: "left" | "taken" | "done", ctx: FileContext): string =>
  `${folder}/${ctx.key}.${name}`;

export function makeMark(path: string): void {
  fs.writeFileSync(encodePath(path), "");
  syncFolderOf(path);
}

/** An interrupted `put` can leave a file under both of its names. */
export function isSameFile(a: string, b: string): boolean {
  const first = exactEntry(a);
  const second = exactEntry(b);
  return first !== undefined && first.ino === second?.ino && first.dev === second.dev;
}

/** Pairs of an old piece and the new one that takes its name, where neither is renamed. */
export function replacementsOf({ takes, puts }: Rearrangement): Map<Piece, Piece> {
  if (takes.length === 0 || puts.length === 0) return new Map();
  const slotsOf = (pieces: Piece[]): Set<string> => new Set(pieces.map(({ slot }) => slot));
  const oldSlots = slotsOf(takes);
  const newSlots = slotsOf(puts);
  const fresh = new Map(puts.filter(({ slot }) => !oldSlots.has(slot)).map((piece) => [pathOf("path", piece), piece]));
  const pairs = new Map<Piece, Piece>();
  for (const old of takes) {
    const replacement = fresh.get(pathOf("path", old));
    if (replacement && !newSlots.has(old.slot)) pairs.set(old, replacement);
  }
  return pairs;
}

/** The new pieces that may have been put so far. One of them has been put if its slot is empty. */
export const duePieces = (tree: Rearrangement, hold: string, ctx: FileContext): Piece[] =>
  exactEntry(markIn(hold, "taken", ctx)) ? tree.puts : [...replacementsOf(tree).values()];

export function take(piece: Piece, hold: string): void {
  renameEntry(pathOf("path", piece), `${hold}/${piece.slot}`, piece.readOnlyMode);
}

function link(from: string, to: string): boolean {
  try {
    fs.linkSync(encodePath(from), encodePath(to));
    return true;
  } catch (error) {
    return codeOf(error) === "EEXIST" && isSameFile(from, to);
  }
}

/** Never overwrites: a link fails if the name is taken, and a folder cannot be renamed over anything with content. */
export function put(piece: Piece, hold: string): void {
  const slot = `${hold}/${piece.slot}`;
  const path = pathOf("path", piece);
  const entry = exactEntry(slot);
  if (!entry) {
    // An earlier attempt put the piece, and may have died before it made the folder read-only again.
    if (piece.readOnlyMode !== undefined && exactEntry(path)?.isDirectory()) {
      fs.chmodSync(encodePath(path), piece.readOnlyMode);
    }
  } else if (entry.isFile() && link(slot, path)) {
    fs.unlinkSync(encodePath(slot));
  } else if (exactEntry(path)) {
    throw Object.assign(new Error(), { code: "EEXIST", syscall: "rename", path });
  } else {
    renameEntry(slot, path, piece.readOnlyMode);
  }
}

export function syncPieces(pieces: readonly Piece[], hold: string): void {
  if (pieces.length > 0) syncAll([hold, ...new Set(pieces.map((piece) => dirname(pathOf("path", piece))))]);
}

/** The entry at `path`. Undefined if it, or a folder above it, is now a symbolic link. */
function entryInPlace(path: string): BigIntStats | undefined {
  const entry = realFolder(dirname(path)) === dirname(path) ? exactEntry(path) : undefined;
  return entry?.isSymbolicLink() ? undefined : entry;
}

/** Lets the owner into the folders that are, or will be, closed to them. */
export function openFolders({ adjustments }: Rearrangement): void {
  for (const adjustment of adjustments) {
    const path = pathOf("path", adjustment);
    const entry = adjustment.from.mode === undefined ? undefined : entryInPlace(path);
    if (entry?.isDirectory() && (entry.mode & 0o700n) !== 0o700n) {
      unlessUnsupported(() => fs.chmodSync(encodePath(path), Number(entry.mode) | 0o700));
    }
  }
}

export function adjust({ adjustments }: Rearrangement, side: "from" | "to"): void {
  const changed: string[] = [];
  for (const adjustment of adjustments.toReversed()) {
    const path = pathOf("path", adjustment);
    const { mode, uid, gid, mtimeMs } = adjustment[side];
    const entry = entryInPlace(path);
    if (!entry) continue;
    if (uid !== undefined && gid !== undefined) fs.lchownSync(encodePath(path), uid, gid);
    if (mtimeMs !== undefined) {
      unlessUnsupported(() => fs.lutimesSync(encodePath(path), entry.atime, secondsOf(mtimeMs)));
    }
    if (mode !== undefined && mode !== (Number(entry.mode) & 0o7777)) fs.chmodSync(encodePath(path), mode);
    // To sync it, it must be opened, which a pipe would wait on and a socket refuses.
    const canSync = entry.isFile() || entry.isDirectory();
    if (canSync && (mode !== undefined || uid !== undefined)) changed.push(path);
  }
  syncAll(changed);
}
