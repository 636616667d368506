// Finds the conflicts that keep a rearrangement from starting or from being finished.
import { dirname } from "node:path";
import { pathOf } from "../../foundations/disk/paths.ts";
import { hasStamp, kindOfStamp } from "../../foundations/disk/stamps.ts";
import { exactEntry } from "../../foundations/disk/trees.ts";
import { changed, type FileState, taken } from "./handler.ts";
import { duePieces, holdOf, isSameFile, keptOf, markIn } from "./hold.ts";
import { realFolder } from "./places.ts";
import { stampOfMade } from "./recipe.ts";
import type { FileContext } from "./stage.ts";
import type { Adjustment, Piece, Rearrangement } from "./steps.ts";

const placeOf = (named: Piece | Adjustment): string => pathOf("path", named);

/** A folder that has gone, or that is now reached through a link, which could lead anywhere. */
function strayFolder(tree: Rearrangement): string | undefined {
  const folders = new Set([...tree.takes, ...tree.puts, ...tree.adjustments].map((named) => dirname(placeOf(named))));
  const toBeMade = (folder: string): boolean => tree.newFolders > 0 && folder === pathOf("base", tree);
  return [...folders].find(
    (folder) => realFolder(folder) !== folder || !(toBeMade(folder) || exactEntry(folder)?.isDirectory()),
  );
}

function isAsPlanned(adjustment: Adjustment, attempted: boolean): boolean {
  const entry = exactEntry(placeOf(adjustment));
  if (!entry || entry.isSymbolicLink()) return false;
  const { from, to } = adjustment;
  if (from.mode === undefined) return true;
  return (attempted ? [from.mode, from.mode | 0o700, to.mode] : [from.mode]).includes(Number(entry.mode) & 0o7777);
}

/** A new piece that is gone or, if its bytes were reviewed, altered. */
function lostPiece({ source, recipe, takes, puts }: Rearrangement): string | undefined {
  if (recipe && "original" in recipe && !hasStamp(pathOf("original", recipe), recipe.stamp)) {
    return pathOf("original", recipe);
  }
  if (source === undefined) return undefined;
  const renamed = new Set(takes.map(({ slot }) => slot));
  const isThere = ({ slot, stamp = "look:" }: Piece): boolean =>
    kindOfStamp(stamp) === "look"
      ? exactEntry(`${source}/${slot}`) !== undefined
      : hasStamp(`${source}/${slot}`, stamp);
  const lost = puts.find((piece) => !renamed.has(piece.slot) && !isThere(piece));
  return lost && `${source}/${lost.slot}`;
}

export function isReachable(piece: Piece): boolean {
  const folder = dirname(placeOf(piece));
  return exactEntry(folder)?.isDirectory() === true && realFolder(folder) === folder;
}

/** The later work that keeps an interrupted rearrangement from being taken back whole. */
export function obstacleToReturn(tree: Rearrangement, ctx: FileContext): string | undefined {
  const hold = [holdOf(tree, ctx), keptOf(ctx)].find(exactEntry);
  if (hold === undefined) return undefined;
  const slotOf = ({ slot }: Piece): string => `${hold}/${slot}`;
  const isHeld = (piece: Piece): boolean => exactEntry(slotOf(piece)) !== undefined;
  const due = duePieces(tree, hold, ctx);
  const placed = due.filter((piece) => !isHeld(piece));
  const altered = placed.find(
    (piece) => !isReachable(piece) || !hasStamp(placeOf(piece), piece.stamp ?? stampOfMade(hold)),
  );
  if (altered) return changed(placeOf(altered), ctx).message;

  const halfPut = due.filter((piece) => isSameFile(slotOf(piece), placeOf(piece)));
  const vacated = new Set([...placed, ...halfPut].map(placeOf));
  const placedSlots = new Set(placed.map(({ slot }) => slot));
  for (const piece of tree.takes.filter((one) => isHeld(one) || placedSlots.has(one.slot))) {
    const path = placeOf(piece);
    if (!isReachable(piece)) return changed(dirname(path), ctx).message;
    if (!vacated.has(path) && exactEntry(path) && !isSameFile(slotOf(piece), path)) return taken(path, ctx).message;
  }
  return undefined;
}

export function obstacleTo(tree: Rearrangement, ctx: FileContext): FileState | undefined {
  const hold = holdOf(tree, ctx);
  const stray = strayFolder(tree);
  if (stray !== undefined) return changed(stray, ctx);
  const begun = exactEntry(hold) !== undefined;
  const isHeld = ({ slot }: Piece): boolean => begun && exactEntry(`${hold}/${slot}`) !== undefined;
  const putting = begun && exactEntry(markIn(hold, "taken", ctx)) !== undefined;

  const takes = putting ? [] : tree.takes.filter((piece) => !isHeld(piece));
  const altered =
    takes.find((piece) => !hasStamp(placeOf(piece), piece.stamp ?? "")) ??
    tree.adjustments.find((adjustment) => !isAsPlanned(adjustment, ctx.attempted));
  if (altered) return changed(placeOf(altered), ctx);

  const vacated = new Set(takes.map(placeOf));
  const placed = new Set(begun ? duePieces(tree, hold, ctx).filter((piece) => !isHeld(piece)) : []);
  const blocked = tree.puts.find((piece) => {
    const path = placeOf(piece);
    return !placed.has(piece) && !vacated.has(path) && exactEntry(path) && !isSameFile(`${hold}/${piece.slot}`, path);
  });
  if (blocked) return taken(placeOf(blocked), ctx);
  const lost = begun ? undefined : lostPiece(tree);
  return lost === undefined ? undefined : changed(lost, ctx);
}
