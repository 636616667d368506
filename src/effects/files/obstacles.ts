// Finds the conflicts that keep a rearrangement from starting or from being finished.
import { dirname } from "node:path";
import { pathOf } from "../../foundations/disk/paths.ts";
import { hasStamp, kindOfStamp } from "../../foundations/disk/stamps.ts";
import { exactEntry } from "../../foundations/disk/trees.ts";
import { type Conflict, changed, taken } from "./handler.ts";
import { duePieces, holdOf, isSameFile, keptOf, markIn } from "./hold.ts";
import { realFolder } from "./places.ts";
import { stampOfMade } from "./recipe.ts";
import type { FileContext } from "./stage.ts";
import type { Adjustment, Piece, Rearrangement } from "./steps.ts";

export type Part = Piece | Adjustment;

const MOST_NAMED = 10;

const placeOf = (part: Part): string => pathOf("path", part);

/** A folder that has gone, or that is now reached through a link, which could lead anywhere. */
export function isStray(folder: string, tree: Rearrangement): boolean {
  const toBeMade = tree.newFolders > 0 && folder === pathOf("base", tree);
  return realFolder(folder) !== folder || !(toBeMade || exactEntry(folder)?.isDirectory());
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

/** The pieces that are yet to be taken, and those that are yet to be put. */
export function unmovedPieces(tree: Rearrangement, ctx: FileContext): Pick<Rearrangement, "takes" | "puts"> {
  const hold = holdOf(tree, ctx);
  if (!exactEntry(hold)) return tree;
  const isHeld = ({ slot }: Piece): boolean => exactEntry(`${hold}/${slot}`) !== undefined;
  const isPutting = exactEntry(markIn(hold, "taken", ctx)) !== undefined;
  const placed = new Set(duePieces(tree, hold, ctx).filter((piece) => !isHeld(piece)));
  return {
    takes: isPutting ? [] : tree.takes.filter((piece) => !isHeld(piece)),
    puts: tree.puts.filter((piece) => !placed.has(piece)),
  };
}

export function conflictsOf(tree: Rearrangement, ctx: FileContext): Map<Part, Conflict> {
  const hold = holdOf(tree, ctx);
  const { takes, puts } = unmovedPieces(tree, ctx);
  const conflicts = new Map<Part, Conflict>();
  const strays = new Map<string, boolean>();
  for (const part of [...tree.takes, ...tree.puts, ...tree.adjustments]) {
    const folder = dirname(placeOf(part));
    if (!strays.has(folder)) strays.set(folder, isStray(folder, tree));
    if (strays.get(folder)) conflicts.set(part, changed(folder, ctx));
  }
  const isSound = (part: Part): boolean => !conflicts.has(part);

  const altered = [
    ...takes.filter((piece) => isSound(piece) && !hasStamp(placeOf(piece), piece.stamp ?? "")),
    ...tree.adjustments.filter((adjustment) => isSound(adjustment) && !isAsPlanned(adjustment, ctx.attempted)),
  ];
  for (const part of altered) conflicts.set(part, changed(placeOf(part), ctx));
  const vacated = new Set(takes.map(placeOf));
  for (const piece of puts.filter(isSound)) {
    const path = placeOf(piece);
    const isBlocked = !vacated.has(path) && exactEntry(path) && !isSameFile(`${hold}/${piece.slot}`, path);
    if (isBlocked) conflicts.set(piece, taken(path, ctx));
  }
  return conflicts;
}

export function obstacleTo(tree: Rearrangement, ctx: FileContext): Conflict | undefined {
  const messages = [...new Set(Array.from(conflictsOf(tree, ctx).values(), ({ message }) => message))];
  if (messages.length > 0) {
    const count = messages.length - MOST_NAMED;
    const more = count > 0 ? [ctx.t("There are more conflicts ({count}).", { count })] : [];
    return { state: "conflict", message: [...messages.slice(0, MOST_NAMED), ...more].join(" ") };
  }
  const lost = exactEntry(holdOf(tree, ctx)) ? undefined : lostPiece(tree);
  return lost === undefined ? undefined : changed(lost, ctx);
}
